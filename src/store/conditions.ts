import { sql } from "kysely";

/** An expired row is never returned, swept or not. */
export function unexpired(now: number, column = "expires_at") {
  return sql<boolean>`(${sql.ref(column)} is null or ${sql.ref(column)} > ${now})`;
}

export function hasExpired(row: { expires_at: number | null }, now: number): boolean {
  return row.expires_at !== null && row.expires_at <= now;
}
