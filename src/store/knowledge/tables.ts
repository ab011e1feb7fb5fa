import type { Generated, Selectable } from "kysely";

/** Its name is in its scope's key. */
interface Collections {
  scope_pk: number;
  /** Null for the built-in index. */
  backend: string | null;
  /** What the backend calls it. */
  location: string | null;
  /** The id of the embedder whose vectors the backend holds. */
  embedder: string | null;
}

interface Documents {
  pk: Generated<number>;
  scope_pk: number;
  id: string;
  title: string | null;
  format: "text" | "markdown" | "html";
  text: string;
  metadata: string;
  created_at: number;
  updated_at: number;
}

interface Chunks {
  pk: Generated<number>;
  document_pk: number;
  /** A hash of its document's id and all that is indexed, so an unchanged chunk keeps its row and its vectors. */
  key: string;
  heading: string;
  text: string;
}

export interface KnowledgeTables {
  collections: Collections;
  documents: Documents;
  chunks: Chunks;
}

export type CollectionRow = Collections & { name: string };
export type DocumentRow = Selectable<Documents>;
export type ChunkRow = Selectable<Chunks>;
