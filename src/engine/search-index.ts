import type { Clock, EmbedderRuntime, Reranker } from "../core/contracts.ts";
import type { IngatError } from "../core/errors.ts";
import type { Candidate } from "../recall/candidate.ts";
import type { Filter } from "../recall/filter.ts";
import type { RankRequest } from "../recall/rank.ts";
import type { Entry } from "../recall/record.ts";
import type { Db, Store } from "../store/store.ts";
import type { EventRecord, MemoryRecord } from "../store/tables.ts";

export interface SearchIndexParts {
  store: Store;
  clock: Clock;
  embedder: EmbedderRuntime | undefined;
  rerank: Reranker | undefined;
  report(error: IngatError): void;
}

/** The table that an entry's `pk` points into. */
export type Source = "event" | "memory" | "document" | "item";

/** A row of `scopes`, by its pk or by its bank and key. */
export type ScopeName = number | { bank: string; key: string };

export interface ExternalEntry {
  entry: Entry;
  cosine?: number;
}

export interface IndexQuery extends Pick<RankRequest, "time" | "ownWords" | "also"> {
  /** They share one ranking. A candidate's `scope` is a place in this list. */
  scopes: ScopeName[];
  text: string;
  background?: { text: string; weight: number };
  /** From `embedQuery`. Without it, keywords alone rank. */
  vector: Float32Array | undefined;
  filter: Filter;
  count: number;
  /** Leaves out what has a lower cosine. It does not apply to what has no cosine. */
  minSimilarity?: number;
  /** Entries from another system that join this one ranking, with the cosines it gave. Their `scope` is -1. */
  external?: ExternalEntry[];
  /** Also reads the archive, or nothing else. */
  archived?: boolean | "only";
  /** Ranks by cosine alone, so that `score` is `similarity`. Without a `vector` it has no effect. */
  cosineOnly?: boolean;
}

/** What the rest of the engine needs of search. Writes join the caller's transaction, which holds the scope's lock. */
export interface SearchIndex {
  /** These rows are new or changed in any way: text, expiry, archiving. Deleted or expired ones leave the index. */
  put(tx: Db, scopePk: number, rows: { events?: EventRecord[]; memories?: MemoryRecord[] }): Promise<void>;
  /** `put` for any source. An entry whose text is unchanged keeps its vectors; one with no text leaves the index. */
  putEntries(tx: Db, scopePk: number, source: Source, entries: Entry[]): Promise<void>;
  /** These rows are being erased: none of their words or vectors may remain in the store. */
  remove(tx: Db, scopePk: number, pks: { events?: number[]; memories?: number[] }): Promise<void>;
  /** `remove` for any source. Deleting the `scopes` row removes all of a scope's entries. */
  removeEntries(tx: Db, scopePk: number, source: Source, pks: number[]): Promise<void>;
  /** After an erasure has committed: drops what this process has cached of these scopes. */
  evict(scopePks: number[]): void;
  /** After a write has committed: embeds the scope's new entries, waiting up to a deadline. Never rejects. */
  embedNew(scopePk: number): Promise<void>;
  /** Embeds whatever still waits, until none does or the embedder fails, which is reported. Returns how many. */
  embedPending(options: { scopePk?: number; signal?: AbortSignal }): Promise<number>;
  countPending(bank: string, scopePk?: number): Promise<number>;
  /** The query's unit vector. Undefined with no embedder, or while it is failing, which is reported once. */
  embedQuery(text: string): Promise<Float32Array | undefined>;
  /** The best entries, best first, with exact cosines. Read their rows by `pk`, and skip any that is gone. */
  rank(query: IndexQuery): Promise<Candidate[]>;
  /** The reranker's scores. Undefined while it is failing, which is reported once. Absent when there is none. */
  rerank: ((query: string, texts: string[]) => Promise<number[] | undefined>) | undefined;
  /**
   * The current facts nearest to a text, archived ones too, best first. It does not count as a recall.
   * `among` limits it to these memories, and `cosineOnly` leaves keywords out while there are vectors.
   */
  factsLike(
    scopePk: number,
    text: string,
    limit: number,
    options?: { among?: ReadonlySet<number>; cosineOnly?: boolean },
  ): Promise<{ pk: number; similarity: number | undefined }[]>;
  /** Remembers, without writing, that these rows were just returned to a caller. */
  noteRecalls(table: "events" | "memories", pks: number[]): void;
  /** Writes the `recalledAt` of what searches have returned since the last time. */
  flushRecalls(): Promise<void>;
  close(): Promise<void>;
}
