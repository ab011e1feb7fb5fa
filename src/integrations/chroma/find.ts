import type { JsonObject } from "../../core/json.ts";
import type { FoundPassage, PassageQuery } from "../../knowledge/backend.ts";
import { type ChromaCollection, type ChromaFilter, type ChromaRecords, combined, recordsPerRequest } from "./client.ts";

const mostWords = 8;
const passagesPerWord = 10;

/** The nearest passages, and for each of the query's longest words the nearest that hold it. */
export async function findPassages(
  collection: ChromaCollection,
  { words, count }: PassageQuery,
  vector: ArrayLike<number> | undefined,
  where: ChromaFilter | undefined,
): Promise<FoundPassage[]> {
  const queryEmbeddings = vector && [Array.from(vector)];

  /** Chroma Cloud refuses a request for more records than its quota. */
  const fetch = (limit: number, holdingAll: string[]) =>
    request(limit, holdingAll).catch((error) => {
      if (limit <= recordsPerRequest || error?.name !== "ChromaQuotaExceededError") throw error;
      return request(recordsPerRequest, holdingAll);
    });

  async function request(limit: number, holdingAll: string[]): Promise<ChromaRecords> {
    const whereDocument = combined(
      "$and",
      holdingAll.map((word) => ({ $regex: pattern(word) })),
    );
    const selection = { where, whereDocument };
    if (!queryEmbeddings) return collection.get({ ...selection, limit, include: ["documents", "metadatas"] });
    const { ids, documents, embeddings, metadatas } = await collection.query({
      ...selection,
      queryEmbeddings,
      nResults: limit,
      include: ["documents", "metadatas", "embeddings"],
    });
    return { ids: ids.flat(), documents: documents.flat(), embeddings: embeddings.flat(), metadatas: metadatas.flat() };
  }

  const chosen = words.toSorted((a, b) => b.length - a.length).slice(0, mostWords);
  const batches = await Promise.all([
    ...(vector || chosen.length > 0 ? [fetch(count, vector ? [] : chosen)] : []),
    ...chosen.map((word) => fetch(vector ? passagesPerWord : count, [word])),
  ]);
  const found = new Map<string, FoundPassage>();
  for (const { ids, documents, embeddings, metadatas } of batches) {
    ids.forEach((key, i) => {
      const [text, embedding] = [documents[i], embeddings[i]];
      if (!text || found.has(key)) return;
      const metadata = (metadatas[i] ?? {}) as JsonObject;
      found.set(key, { key, text, metadata, cosine: vector && embedding ? cosine(vector, embedding) : undefined });
    });
  }
  return [...found.values()];
}

/** Chroma has no stemmer, so a long word is sought without its ending. The ranking then stems properly. */
function pattern(word: string): string {
  const stem = /^\p{sc=Latin}{6,}$/u.test(word) ? word.slice(0, Math.max(5, word.length - 3)) : word;
  return `(?i)${stem.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`;
}

/** Worked out here, since a collection's own distance may be L2 or an inner product. */
function cosine(a: ArrayLike<number>, b: number[]): number {
  let product = 0;
  let squaresA = 0;
  let squaresB = 0;
  b.forEach((y, i) => {
    const x = a[i] ?? 0;
    product += x * y;
    squaresA += x * x;
    squaresB += y * y;
  });
  return Math.min(1, product / Math.sqrt(squaresA * squaresB)) || 0;
}
