import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import type { Db, Store } from "../store.ts";
import { parameter } from "./sql.ts";

/** Past this many removals a stale cache reloads instead of catching up. */
const removalsKept = 128;

const stampLength = 6;
/** A cache that is more writes behind than this reloads too. */
const stampsKept = 300;

export const latestStamp = ({ stamps }: ScopeState) => stamps.slice(0, stampLength);

type Removal = [version: number, entryPk: number];

export interface ScopeState {
  scopePk: number;
  version: number;
  horizon: number;
  removed: string;
  stamps: string;
  /** The store's active embedder. */
  embedderPk: number | null;
  embedderId: string | null;
}

/** The keys of the entries that left the active index or the archive after a version. */
export function removedSince({ removed }: ScopeState, version: number): number[] {
  return (JSON.parse(removed) as Removal[]).flatMap(([at, pk]) => (at > version ? pk : []));
}

/** Undefined when nothing was ever indexed in the scope. Every search starts with this one read. */
export async function readScopeState(
  store: Store,
  scope: number | { bank: string; key: string },
): Promise<ScopeState | undefined> {
  const [first, second] = [parameter(store, 1), parameter(store, 2)];
  const byPk = typeof scope === "number";
  const rows = await store.query<ScopeState>(
    `select scope_pk as "scopePk", version, horizon, removed, stamps, e.pk as "embedderPk", e.id as "embedderId"
     from ${store.table("search_scopes")} left join ${store.table("embedders")} e on e.role = 'active'
     where scope_pk = ${byPk ? first : `(select pk from ${store.table("scopes")} where bank = ${first} and key = ${second})`}`,
    byPk ? [scope] : [scope.bank, scope.key],
  );
  return rows[0];
}

/** Reserves `count` versions and returns the first. */
export async function takeVersions(tx: Db, scopePk: number, count: number): Promise<number> {
  const stamp = randomBytes(stampLength).toString("base64").slice(0, stampLength);
  const stamps = sql<string>`excluded.stamps || substr(search_scopes.stamps, 1, ${sql.lit(stampLength * stampsKept)})`;
  const { version } = await tx
    .insertInto("search_scopes")
    .values({ scope_pk: scopePk, version: count, horizon: 0, removed: "[]", stamps: stamp })
    .onConflict((conflict) =>
      conflict.column("scope_pk").doUpdateSet((eb) => ({ version: eb("search_scopes.version", "+", count), stamps })),
    )
    .returning("version")
    .executeTakeFirstOrThrow();
  return version - count + 1;
}

export async function logRemovals(tx: Db, scopePk: number, entryPks: number[]): Promise<void> {
  if (entryPks.length === 0) return;
  const version = await takeVersions(tx, scopePk, 1);
  const state = await tx
    .selectFrom("search_scopes")
    .select(["horizon", "removed"])
    .where("scope_pk", "=", scopePk)
    .executeTakeFirstOrThrow();
  const log: Removal[] = [...JSON.parse(state.removed), ...entryPks.map((pk) => [version, pk])];
  const horizon = log.at(-removalsKept - 1)?.[0] ?? state.horizon;
  await tx
    .updateTable("search_scopes")
    .set({ horizon, removed: JSON.stringify(log.filter(([at]) => at > horizon)) })
    .where("scope_pk", "=", scopePk)
    .execute();
}

/** Makes every process drop what it holds of the scope, rather than only hide part of it. */
export async function outdateCaches(tx: Db, scopePk: number): Promise<void> {
  const horizon = await takeVersions(tx, scopePk, 1);
  await tx.updateTable("search_scopes").set({ horizon, removed: "[]" }).where("scope_pk", "=", scopePk).execute();
}
