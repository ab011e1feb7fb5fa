import type { Flag } from "../columns.ts";

/** A row outlives its bank and its revocation: a store that has had a key never opens again by accident. */
export interface KeyRow {
  id: string;
  /** SHA-256 of the key, which is stored nowhere. */
  hash: string;
  name: string | null;
  bank: string | null;
  /** The scope limit's canonical JSON. */
  scope: string | null;
  read_only: Flag;
  created_at: number;
  revoked_at: number | null;
}

export interface KeyTables {
  api_keys: KeyRow;
}
