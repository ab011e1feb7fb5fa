import type { Generated } from "kysely";

// docs/recall.md, "How the index is laid out", shows how these tables and the cache fit together.

/** The embedders that made the stored vectors. */
interface Embedders {
  pk: Generated<number>;
  id: string;
  dimensions: number;
  /** Searches use the `active` one. `next` is being filled by a re-embedding. Null is on its way out. */
  role: "active" | "next" | null;
}

/** What lets a process bring its cache of a scope up to date. */
interface SearchScopes {
  scope_pk: number;
  /** Goes up by one for each entry that is written, embedded or removed. */
  version: number;
  /** A cache older than this version must load the scope afresh. */
  horizon: number;
  /** JSON `[version, entry pk]` pairs of what left the active entries or the archive since the horizon. */
  removed: string;
  /**
   * A random stamp for each of the latest writes, newest first. Versions and row keys are used again after a restore
   * or a failover, and stamps are not: a cache whose stamp is missing here belongs to another history.
   */
  stamps: string;
  /** 1 while some of its entries were made by an older release. */
  outdated: Generated<0 | 1>;
}

/** One searchable thing. Other text makes another entry, so a vector in flight cannot land on the wrong text. */
interface SearchEntries {
  pk: Generated<number>;
  scope_pk: number;
  /** Which table `source_pk` points into. */
  source: string;
  source_pk: number;
  archived: 0 | 1;
  version: number;
  /** The embedder that last embedded it, or 0 while it waits. */
  embedder_pk: number;
  /** Its terms and what filters read, as `recall/record.ts` lays them out. */
  record: Uint8Array;
  text: string;
}

/** The int8 form of all of an entry's vectors, apart from the exact ones so that a scope loads from few pages. */
interface SearchCodes {
  entry_pk: number;
  embedder_pk: number;
  codes: Uint8Array;
}

/** The unit vector of one window of an entry's text: float32 bytes on SQLite, a pgvector value on PostgreSQL. */
interface SearchVectors {
  entry_pk: number;
  embedder_pk: number;
  part: number;
  vector: Uint8Array | string;
}

export interface SearchTables {
  embedders: Embedders;
  search_scopes: SearchScopes;
  search_entries: SearchEntries;
  search_codes: SearchCodes;
  search_vectors: SearchVectors;
}
