import { setMaxListeners } from "node:events";
import { type ErrorCode, IngatError, messageOf } from "../../core/errors.ts";
import { eraseEntries } from "../../store/search/entries.ts";
import { cosineReader, countWaiting } from "../../store/search/vectors.ts";
import type { SearchIndex, SearchIndexParts } from "../search-index.ts";
import { EmbeddingQueue } from "./embedding-queue.ts";
import { eventEntry, memoryEntry, putEntries } from "./entries.ts";
import { IndexCache } from "./index-cache.ts";
import { ModelHealth } from "./model-health.ts";
import { rank } from "./ranking.ts";
import { reanalyse } from "./reanalyse.ts";
import { Recalls } from "./recalls.ts";
import { VectorSpace } from "./vector-space.ts";

const queryDeadlineMs = 5000;
const loadDeadlineMs = 30_000;
const rerankDeadlineMs = 15_000;

export async function openSearchIndex(parts: SearchIndexParts): Promise<SearchIndex> {
  const { store, clock, embedder, rerank, report } = parts;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const healthOf = (code: ErrorCode, consequence: string) =>
    new ModelHealth(
      closing.signal,
      report,
      (cause) => new IngatError(code, `${consequence} ${messageOf(cause)}`, { cause }),
    );
  const embedding = healthOf("embedder_unavailable", "Search uses keywords only until the embedder answers again.");
  const reranking = healthOf("model_unavailable", "Search does not rerank until the reranker answers again.");

  const space = embedder && new VectorSpace(store, embedder, report);
  await space?.open();
  const queue = embedder && space && new EmbeddingQueue({ ...parts, embedder }, space, embedding, closing.signal);
  const cache = new IndexCache(store);
  const recalls = new Recalls(parts);
  const ranking = { store, clock, cache, space, readCosines: await cosineReader(store) };

  async function embedQuery(text: string): Promise<Float32Array | undefined> {
    if (!embedder || !text.trim()) return undefined;
    const loading = embedder.loadsFirst && embedding.answeredAt === 0;
    const embed = () => embedder.embed([text], { purpose: "query" });
    return (await embedding.attempt(embed, loading ? loadDeadlineMs : queryDeadlineMs))?.[0];
  }

  return {
    async put(tx, scopePk, { events = [], memories = [] }) {
      await putEntries(tx, scopePk, "event", events.map(eventEntry));
      await putEntries(tx, scopePk, "memory", memories.map(memoryEntry));
    },
    putEntries,
    async remove(tx, scopePk, { events = [], memories = [] }) {
      await eraseEntries(tx, scopePk, "event", events);
      await eraseEntries(tx, scopePk, "memory", memories);
    },
    removeEntries: eraseEntries,
    evict(scopePks) {
      for (const scopePk of scopePks) cache.evict(scopePk);
    },
    embedNew: async (scopePk) => queue?.embedNew(scopePk),
    async embedPending(options) {
      await reanalyse(store, { ...options, outdated: true });
      return queue?.embedPending(options) ?? 0;
    },
    countPending: async (bank, scopePk) => (embedder ? countWaiting(store.db, bank, scopePk) : 0),
    embedQuery,
    rank: (query) => rank(ranking, query),
    rerank: rerank && ((query, texts) => reranking.attempt(() => rerank(query, texts), rerankDeadlineMs)),
    async factsLike(scopePk, text, count, { among, cosineOnly } = {}) {
      const filter = { kinds: ["fact"] as const, pks: among };
      const vector = await embedQuery(text);
      const facts = await rank(ranking, { scopes: [scopePk], text, vector, filter, count, archived: true, cosineOnly });
      return facts.map(({ pk, similarity }) => ({ pk, similarity }));
    },
    noteRecalls: (table, pks) => recalls.note(table, pks),
    flushRecalls: () => recalls.flush(),
    async close() {
      closing.abort();
      await queue?.idle();
      await recalls.flush();
      cache.clear();
    },
  };
}
