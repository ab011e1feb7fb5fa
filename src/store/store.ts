import type { Kysely } from "kysely";
import { slices } from "../core/lists.ts";
import type { Tables } from "./tables.ts";

/** The database, or a transaction on it. */
export type Db = Kysely<Tables>;

export interface Store {
  readonly kind: "sqlite" | "postgres";
  /** Never use this inside `transaction`: on SQLite it would wait for that very transaction. */
  readonly db: Db;
  /** A table's quoted and qualified name, for raw SQL. */
  table(name: string): string;
  /** Runs compiled SQL with no builder, for the hottest reads. */
  query<Row>(sql: string, parameters: readonly unknown[]): Promise<Row[]>;
  /** A write transaction. After a deadlock `work` runs again, so it must change nothing outside `tx`. */
  transaction<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  /** Several reads that see one moment. On SQLite it keeps this process's other calls waiting. */
  snapshot<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  /** Removes deleted data from the store's files, where it can. False when another process prevents it. */
  scrub(): Promise<boolean>;
  /** The stored format's version: 0 for an empty store. It needs no right to change the schema. */
  formatVersion(db: Db): Promise<number>;
  /** Makes other migrators wait for this transaction. */
  beginMigration(tx: Db): Promise<void>;
  close(): Promise<void>;
}

/** Both stores limit a statement's parameters, so long lists go in slices. */
export async function inSlices<T, Row>(items: readonly T[], run: (slice: T[]) => Promise<Row[]>, size?: number) {
  const rows: Row[][] = [];
  for (const slice of slices(items, size)) rows.push(await run(slice));
  return rows.flat();
}
