import type { Clock } from "../../core/contracts.ts";
import { memoryKinds } from "../../core/memory.ts";
import { byScore, type Candidate, rankShelves, withSimilarity } from "../../recall/rank.ts";
import type { Shelf } from "../../recall/shelf.ts";
import { analyseQuery } from "../../recall/text/analyse.ts";
import type { ReadCosines } from "../../store/search/vectors.ts";
import { readScopeState } from "../../store/search/versions.ts";
import type { Store } from "../../store/store.ts";
import type { IndexQuery } from "./search-index.ts";
import type { ShelfCache } from "./shelf-cache.ts";
import type { VectorSpace } from "./vector-space.ts";

export interface RankingParts {
  store: Store;
  clock: Clock;
  cache: ShelfCache;
  space: VectorSpace | undefined;
  readCosines: ReadCosines;
}

/** The int8 scan may misplace near ties, so this many beyond the count get an exact cosine too. */
const spare = 10;

export async function rank(parts: RankingParts, query: IndexQuery): Promise<Candidate[]> {
  const { store, cache } = parts;
  const all = await Promise.all(query.scopes.map((scope) => readScopeState(store, scope)));
  const states = all.filter((state) => state !== undefined);
  if (!states[0] || query.count === 0) return [];
  const embedder = await parts.space?.forReading(states[0].embedderPk);
  const vector = embedder && query.vector;
  const request = {
    query: analyseQuery(query.text),
    vector,
    filter: query.filter,
    minSimilarity: query.minSimilarity,
    cosineOnly: vector !== undefined && query.cosineOnly === true,
    now: parts.clock.now(),
    count: query.count + (vector ? spare : 0),
  };

  const archives: Shelf[] = [];
  let ranked: Candidate[];
  try {
    const onlyMemories = query.filter.kinds.every((kind) => (memoryKinds as readonly string[]).includes(kind));
    for (const { scopePk } of query.archived ? states : []) {
      archives.push(await cache.loadArchive(scopePk, embedder, onlyMemories ? "memory" : undefined));
    }
    ranked = await cache.use(states, embedder, (shelves) => rankShelves([...shelves, ...archives], request));
  } finally {
    for (const archive of archives) archive.vectors?.release();
  }
  for (const candidate of ranked) candidate.shelf = all.indexOf(states[candidate.shelf % states.length]);
  if (!embedder || !vector) return ranked;

  const exact = new Map<number, { cosine: number; part: number }>();
  const parted = new Map<number, number>();
  const pks = ranked.map((candidate) => candidate.entryPk);
  for (const window of await parts.readCosines(embedder.pk, vector, pks)) {
    parted.set(window.pk, (parted.get(window.pk) ?? 0) + 1);
    if (window.cosine > (exact.get(window.pk)?.cosine ?? -2)) exact.set(window.pk, window);
  }
  const { minSimilarity = -2 } = query;
  return ranked
    .map((candidate) => {
      const nearest = exact.get(candidate.entryPk);
      if (!nearest || candidate.similarity === undefined) return candidate;
      const focus = (nearest.part + 0.5) / (parted.get(candidate.entryPk) ?? 1);
      return withSimilarity(candidate, Math.min(1, nearest.cosine), focus);
    })
    .filter(({ similarity }) => similarity === undefined || similarity >= minSimilarity - 1e-6)
    .sort(byScore)
    .slice(0, query.count);
}
