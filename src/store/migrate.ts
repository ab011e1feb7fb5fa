import { IngatError } from "../core/errors.ts";
import { createFirstFormat } from "./migrations/001.ts";
import { upgradeToSecondFormat } from "./migrations/002.ts";
import { type Ddl, ddlFor } from "./migrations/ddl.ts";
import type { Store } from "./store.ts";

/** The migration at index n makes format n + 1. A released one never changes. */
const migrations: ((ddl: Ddl) => Promise<void>)[] = [createFirstFormat, upgradeToSecondFormat];

export const formatVersion = migrations.length;

export async function migrate(store: Store, { apply }: { apply: boolean }): Promise<void> {
  const found = refuseNewer(await store.formatVersion(store.db));
  if (found === formatVersion) return;
  if (!apply) {
    throw new IngatError(
      "store_version",
      `The store has format ${found}, and this Ingat needs ${formatVersion}. Run \`ingat migrate\`.`,
    );
  }
  await store.transaction(async (tx) => {
    await store.beginMigration(tx);
    // Another process may have migrated while this one waited.
    let version = refuseNewer(await store.formatVersion(tx));
    for (const migration of migrations.slice(version)) {
      await migration(ddlFor(store, tx));
      await tx.insertInto("migrations").values({ version: ++version, applied_at: Date.now() }).execute();
    }
  });
}

function refuseNewer(version: number): number {
  if (version <= formatVersion) return version;
  throw new IngatError(
    "store_version",
    `The store has format ${version}, but this Ingat reads up to ${formatVersion}. Upgrade Ingat.`,
  );
}
