import { IngatError } from "../core/errors.ts";
import { migrate } from "./migrate.ts";
import type { PostgresPool } from "./postgres/pool.ts";
import type { Store } from "./store.ts";

export interface StoreOptions {
  /** A SQLite file, `":memory:"`, a `postgres://` URL or your own `pg.Pool`. Default: `INGAT_STORE`, else `./ingat.db`. */
  store?: string | PostgresPool;
  /** The PostgreSQL schema that holds Ingat's tables. Default `ingat`. */
  postgresSchema?: string;
  /** False never changes the tables, for a role that may not. Run `ingat migrate` instead. */
  migrate?: boolean;
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const store = await connect(options);
  try {
    await migrate(store, { apply: options.migrate ?? true });
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function connect({
  store = process.env.INGAT_STORE || "./ingat.db",
  postgresSchema = "ingat",
}: StoreOptions): Promise<Store> {
  if (typeof store === "string" ? /^postgres(ql)?:\/\//i.test(store) : typeof store?.connect === "function") {
    const { openPostgres } = await import("./postgres/open.ts");
    return openPostgres(store, postgresSchema);
  }
  if (typeof store !== "string" || store === "" || /^[a-z][a-z0-9+.-]+:\/\//i.test(store)) {
    throw new IngatError("invalid_input", 'The store must be a file path, ":memory:", a postgres:// URL or a pg.Pool.');
  }
  // SQLite would read it as a URI, and so open another file than the one made private for it.
  if (/^file:/i.test(store)) throw new IngatError("invalid_input", 'Give the store\'s path without "file:".');
  const { openSqlite } = await import("./sqlite/open.ts");
  return openSqlite(store);
}
