import type { Generated, Selectable } from "kysely";

/** The key-value store. Nothing is derived from these rows but their search entries. */
interface Items {
  pk: Generated<number>;
  scope_pk: number;
  /** A digest of the namespace and the key, which together can be too long for an index. */
  address: string;
  /** The labels, as a JSON array. */
  namespace: string;
  key: string;
  /** JSON. */
  value: string;
  /** What a query is matched against. Empty keeps the item out of the search index. */
  text: string;
  created_at: number;
  updated_at: number;
  expires_at: number | null;
}

export type ItemRow = Selectable<Items>;

export interface ValueTables {
  items: Items;
}
