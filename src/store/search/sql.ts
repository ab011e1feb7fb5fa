import type { Store } from "../store.ts";

/** The nth parameter, from 1, of SQL that is written without the builder. */
export function parameter(store: Store, n: number): string {
  return store.kind === "sqlite" ? `?${n}` : `$${n}`;
}

/** Tests a column against a JSON array of integers, so that one prepared statement serves lists of any length. */
export function amongIntegers(store: Store, n: number): string {
  return store.kind === "sqlite"
    ? `in (select value from json_each(?${n}))`
    : `= any(translate($${n}, '[]', '{}')::bigint[])`;
}
