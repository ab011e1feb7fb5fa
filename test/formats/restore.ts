import { copyFileSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import pg from "pg";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** A new store that holds a fixture, not yet opened. */
export async function storeFrom(name, { kind, fresh }) {
  const store = fresh();
  if (kind === "sqlite") {
    copyFileSync(fixture(`${name}-sqlite.db`), store.location.store);
    return store;
  }
  // Opening any store installs pgvector, which a dump of one schema leaves out.
  await fresh().open();
  const client = new pg.Client(store.location.store);
  await client.connect();
  const dump = readFileSync(fixture(`${name}-postgres.sql`), "utf8");
  await client.query(dump.replaceAll("format_fixture", store.location.postgresSchema));
  await client.end();
  return store;
}
