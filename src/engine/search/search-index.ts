import type { Clock, EmbedderRuntime, Reranker } from "../../core/contracts.ts";
import type { IngatError } from "../../core/errors.ts";
import type { Db, Store } from "../../store/store.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";

export interface SearchIndexParts {
  store: Store;
  clock: Clock;
  embedder: EmbedderRuntime | undefined;
  rerank: Reranker | undefined;
  report(error: IngatError): void;
}

/** What the rest of the engine needs of search. Writes join the caller's transaction, which holds the scope's lock. */
export interface SearchIndex {
  /** These rows are new or changed in any way: text, expiry, archiving. Deleted or expired ones leave the index. */
  put(tx: Db, scopePk: number, rows: { events?: EventRow[]; memories?: MemoryRow[] }): Promise<void>;
  /** These rows are being erased: none of their words or vectors may remain in the store. */
  remove(tx: Db, scopePk: number, pks: { events?: number[]; memories?: number[] }): Promise<void>;
  /** After an erasure has committed: drops what this process has cached of these scopes. */
  evict(scopePks: number[]): void;
  /** After a write has committed: embeds the scope's new entries, waiting up to a deadline. Never rejects. */
  embedNew(scopePk: number): Promise<void>;
  /** Embeds whatever still waits, until none does or the embedder fails, which is reported. Returns how many. */
  embedPending(options: { scopePk?: number; signal?: AbortSignal }): Promise<number>;
  countPending(bank: string): Promise<number>;
  /** The current facts nearest to a text, archived ones too, best first. It does not count as a recall. */
  factsLike(scopePk: number, text: string, limit: number): Promise<{ pk: number; similarity: number | undefined }[]>;
  /** Writes the `recalled_at` of what searches have returned since the last time. */
  flushRecalls(): Promise<void>;
  close(): Promise<void>;
}
