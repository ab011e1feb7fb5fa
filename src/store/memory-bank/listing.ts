import { type SelectQueryBuilder, sql } from "kysely";
import type { Scope } from "../../core/scope.ts";
import { withPairs } from "../scopes.ts";
import type { Db } from "../store.ts";

/** A row's place in a list: its time, then its key. */
export type Position = [time: number, pk: number];

export interface Stretch<Column extends string> {
  column: Column;
  descending: boolean;
  after: Position | undefined;
  limit: number;
}

/** The next rows of `table` in a time's order. */
export function stretchOf<Tables, From extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, From, Row>,
  table: string,
  { column, descending, after, limit }: Stretch<string>,
): Promise<Row[]> {
  const [time, pk] = [sql.ref(`${table}.${column.replace("At", "_at")}`), sql.ref(`${table}.pk`)];
  const direction = descending ? "desc" : "asc";
  const rest = after
    ? query.where(sql<boolean>`(${time}, ${pk}) ${sql.raw(descending ? "<" : ">")} (${after[0]}, ${after[1]})`)
    : query;
  return rest.orderBy(time, direction).orderBy(pk, direction).limit(limit).execute() as Promise<Row[]>;
}

/** The keys of the bank's scopes that have all the pairs of all these scopes. */
export function scopesWith(db: Db, bank: string, containing: Scope[]) {
  const ofBank = db.selectFrom("scopes").select("pk").where("bank", "=", bank);
  return containing.reduce((query, pairs) => withPairs(db, query, pairs), ofBank);
}
