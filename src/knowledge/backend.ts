import { z } from "zod";
import type { JsonObject } from "../core/json.ts";

export interface PassageQuery {
  text: string;
  /** Its words, without the stop words. */
  words: string[];
  /** Absent while the embedder is down. */
  vector: Float32Array | undefined;
  count: number;
  /** Only passages whose document has these values. */
  metadata: JsonObject;
}

export interface FoundPassage {
  key: string;
  text: string;
  metadata: JsonObject;
  cosine: number | undefined;
}

export interface DocumentPassages {
  id: string;
  metadata: JsonObject;
  passages: { key: string; text: string }[];
}

/** Finds candidates, by meaning and by word. The engine ranks them. */
export type FindPassages = (query: PassageQuery) => Promise<FoundPassage[]>;

/** Indexes collections outside the store, which still holds their documents. A `location` names one collection. */
export interface KnowledgeBackend {
  readonly name: string;
  /** The user's own collections, which are only read. */
  readonly existing: ReadonlyMap<string, FindPassages>;
  /** Adds the passages that are missing. `embed` is called only for text that the document did not have. */
  add(location: string, document: DocumentPassages, embed: (texts: string[]) => Promise<Float32Array[]>): Promise<void>;
  /** Deletes the document's other passages. */
  prune(location: string, document: DocumentPassages): Promise<void>;
  drop(location: string): Promise<void>;
  find(location: string, query: PassageQuery): Promise<FoundPassage[]>;
}

export const knowledgeBackendShape = z.custom<KnowledgeBackend>(
  (value) => (value as Partial<KnowledgeBackend> | null)?.existing instanceof Map,
  'expected chroma(client), from "ingat/chroma"',
);
