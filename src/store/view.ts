import { type SelectQueryBuilder, sql } from "kysely";
import { slices } from "../core/lists.ts";
import type { Db } from "./store.ts";
import type { ScopeRecord, Tables } from "./tables.ts";

/** One scope at one moment. A query on a view is bound to that scope in SQL, and a read hides what has expired. */
export interface ScopeView {
  db: Db;
  scope: Pick<ScopeRecord, "pk" | "bank" | "key">;
  now: number;
}

const beforeAnyExpiry = Number.MIN_SAFE_INTEGER;

/** For erasure and the sweep, which must reach expired rows too. */
export function withExpired({ db, scope }: Pick<ScopeView, "db" | "scope">): ScopeView {
  return { db, scope, now: beforeAnyExpiry };
}

export function unexpired(now: number, column = "expires_at") {
  return sql<boolean>`(${sql.ref(column)} is null or ${sql.ref(column)} > ${now})`;
}

/** The same for SQL that is written without the builder. `now` names a parameter. */
export const unexpiredSql = (now: string) => `(expires_at is null or expires_at > ${now})`;

/** The same test, for a record that was read `withExpired`. */
export function hasExpired(record: { expiresAt?: number | null; state?: unknown }, now: number): boolean {
  return record.state === "expired" || (record.expiresAt ?? Number.POSITIVE_INFINITY) <= now;
}

export type ExpiringTable = "events" | "sessions" | "memories" | "items";

export function rowsIn<Name extends ExpiringTable>({ db, scope, now }: ScopeView, table: Name) {
  let query = db.selectFrom(table as "events").where("scope_pk", "=", scope.pk);
  if (now !== beforeAnyExpiry) query = query.where(unexpired(now));
  if (now !== beforeAnyExpiry && table === "events") query = query.where("state", "!=", "expired");
  return query as unknown as SelectQueryBuilder<Tables, Name, object>;
}

export async function deleteRows({ db, scope }: ScopeView, table: ExpiringTable, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) {
    await db.deleteFrom(table).where("scope_pk", "=", scope.pk).where("pk", "in", slice).execute();
  }
}

/** How many rows a walk over a whole scope reads at a time. */
export const rowsPerRead = 200;
