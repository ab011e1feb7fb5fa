// The parts of the `chromadb` package that are used, so that nothing here imports it.

/** Chroma Cloud's limit for reads and writes. A server's own, 5,461 records and 40 MiB, are higher. */
export const recordsPerRequest = 300;

export type ChromaMetadata = Record<string, string | number | boolean>;

export interface ChromaRecords {
  ids: string[];
  documents: (string | null)[];
  embeddings: (number[] | null)[];
  metadatas: (object | null)[];
}

// `chromadb` types its filters as closed unions, which no structural copy satisfies.
export type ChromaFilter = never;

export interface ChromaSelection {
  where?: ChromaFilter;
  whereDocument?: ChromaFilter;
  include: ("documents" | "embeddings" | "metadatas")[];
}

export interface ChromaCollection {
  readonly name: string;
  readonly embeddingFunction?: {
    generate(texts: string[]): Promise<number[][]>;
    generateForQueries?(texts: string[]): Promise<number[][]>;
  };
  add(records: {
    ids: string[];
    documents: string[];
    embeddings: number[][];
    metadatas: ChromaMetadata[];
  }): Promise<void>;
  get(selection: ChromaSelection & { ids?: string[]; limit?: number; offset?: number }): Promise<ChromaRecords>;
  query(
    selection: ChromaSelection & { queryEmbeddings: number[][]; nResults: number },
  ): Promise<{ [Field in keyof ChromaRecords]: ChromaRecords[Field][] }>;
  delete(selection: { ids: string[] }): Promise<unknown>;
}

export interface ChromaClient {
  getOrCreateCollection(options: {
    name: string;
    embeddingFunction: null;
    configuration: { hnsw: { space: "cosine" } };
  }): Promise<ChromaCollection>;
  deleteCollection(options: { name: string }): Promise<void>;
}

/** Chroma takes exactly one key in a filter, and at least two terms in a group. */
export function combined(operator: "$and" | "$or", terms: object[]): ChromaFilter | undefined {
  return (terms.length > 1 ? { [operator]: terms } : terms[0]) as ChromaFilter | undefined;
}

export function holding(values: ChromaMetadata): ChromaFilter | undefined {
  return combined(
    "$and",
    Object.entries(values).map(([key, value]) => ({ [key]: value })),
  );
}
