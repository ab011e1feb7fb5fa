import type { Clock } from "../../core/contracts.ts";
import { memoryKinds } from "../../core/kinds.ts";
import { groupBy } from "../../core/lists.ts";
import { byScore, type Candidate, setSimilarity } from "../../recall/candidate.ts";
import { rankIndexes } from "../../recall/rank.ts";
import { encodeRecord, viewOf } from "../../recall/record.ts";
import { ScopeIndex } from "../../recall/scope-index.ts";
import { analyseQuery } from "../../recall/text/analyse.ts";
import { noCosine } from "../../recall/vectors/rows.ts";
import type { ReadCosines } from "../../store/search/vectors.ts";
import { readScopeState } from "../../store/search/versions.ts";
import type { Store } from "../../store/store.ts";
import type { ExternalEntry, IndexQuery } from "../search-index.ts";
import type { IndexCache } from "./index-cache.ts";
import type { VectorSpace } from "./vector-space.ts";

export interface RankingParts {
  store: Store;
  clock: Clock;
  cache: IndexCache;
  space: VectorSpace | undefined;
  readCosines: ReadCosines;
}

/** The int8 scan may misplace near ties, so this many beyond the count get an exact cosine too. */
const spare = 3;

export async function rank(parts: RankingParts, query: IndexQuery): Promise<Candidate[]> {
  const { store, cache } = parts;
  const all = await Promise.all(query.scopes.map((scope) => readScopeState(store, scope)));
  const states = all.filter((state) => state !== undefined);
  const external = query.external?.length ? [externalIndex(query.external)] : [];
  if (states.length + external.length === 0 || query.count === 0) return [];
  const embedder = states[0] && (await parts.space?.forReading(states[0]));
  const vector = embedder && query.vector;
  const request = {
    ...query,
    query: analyseQuery(query.text, query.background),
    vector,
    cosineOnly: vector !== undefined && query.cosineOnly === true,
    englishOnly: embedder?.id.includes("all-MiniLM") === true,
    now: parts.clock.now(),
    count: query.count + (vector ? spare : 0),
  };

  const onlyMemories = query.filter.kinds.every((kind) => (memoryKinds as readonly string[]).includes(kind));
  const archives = states.map((state) => ({ ...state, archived: true, source: onlyMemories ? "memory" : undefined }));
  const wanted = [...(query.archived === "only" ? [] : states), ...(query.archived ? archives : [])];
  let ranked = await cache.use(wanted, embedder, (indexes) => rankIndexes([...indexes, ...external], request));
  for (const candidate of ranked) {
    candidate.scope = candidate.entryPk < 0 ? -1 : all.indexOf(states[candidate.scope % states.length]);
  }
  // A context reads many candidates and keeps no score, so near cosines do for it.
  if (query.also && query.minSimilarity === undefined) return ranked;
  if (embedder && vector) ranked = await withExactCosines(ranked, (pks) => parts.readCosines(embedder.pk, vector, pks));
  // A float32 cosine of 1 can come out as 0.9999999.
  const least = (query.minSimilarity ?? noCosine) - 1e-6;
  return ranked.filter(({ similarity }) => similarity === undefined || similarity >= least).slice(0, query.count);
}

async function withExactCosines(
  ranked: Candidate[],
  read: (entryPks: number[]) => ReturnType<ReadCosines>,
): Promise<Candidate[]> {
  const windows = groupBy(await read(ranked.map(({ entryPk }) => entryPk)), ({ pk }) => pk);
  for (const candidate of ranked) {
    const own = windows.get(candidate.entryPk);
    if (!own || candidate.similarity === undefined) continue;
    setSimilarity(
      candidate,
      Math.min(
        1,
        own.reduce((best, { cosine }) => Math.max(best, cosine), -1),
      ),
    );
  }
  return ranked.sort(byScore);
}

function externalIndex(external: ExternalEntry[]): ScopeIndex {
  const index = new ScopeIndex(undefined);
  for (const [i, { entry }] of external.entries()) index.add(-1 - i, viewOf(encodeRecord(entry)), 0);
  index.givenCosines = [noCosine, ...external.map(({ cosine = noCosine }) => cosine)];
  return index;
}
