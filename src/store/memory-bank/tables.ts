import type { Selectable } from "kysely";

/** An operation holds references and counts, never text. Its result is read afresh, so an erasure reaches it. */
interface Operations {
  id: string;
  bank: string;
  /** Null when it is not about one scope. */
  scope_pk: number | null;
  /** For one that is not about one scope: a hash of the scope that its caller's key was limited to. */
  owner: string | null;
  /** The resource that it is named under, relative to its bank. */
  parent: string;
  outcome: string;
  created_at: number;
}

/** A session's id is unique in its scope. One made through this API also claims its id in the bank. */
interface SessionIds {
  bank: string;
  id: string;
  session_pk: number;
}

/** A delete that can be rolled back until `due_at`. `revision_pk` is the claim that made it. */
interface Deletes {
  revision_pk: number;
  due_at: number;
}

export interface MemoryBankTables {
  memory_bank_deletes: Deletes;
  memory_bank_operations: Operations;
  memory_bank_session_ids: SessionIds;
}

export type OperationRow = Selectable<Operations>;
