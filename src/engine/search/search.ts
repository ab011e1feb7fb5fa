import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { hasEntries } from "../../core/json.ts";
import { groupBy, slices } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { blendReranked, byScore, type Candidate, demote, type Ranked } from "../../recall/candidate.ts";
import type { Filter } from "../../recall/filter.ts";
import type { Hit, HitKind } from "../../recall/hit.ts";
import type { Query } from "../../recall/query.ts";
import type { AskedTime, RankRequest } from "../../recall/rank.ts";
import { matchedWords } from "../../recall/text/analyse.ts";
import { scopeOf, scopesContaining } from "../../store/scopes.ts";
import { requireBank } from "../banks.ts";
import type { BankRef, Engine } from "../engine.ts";
import { askedTime } from "./asked-time.ts";
import { openSources } from "./collections.ts";
import { fixHits } from "./fixes.ts";
import { HitReader, noteRecalled } from "./found.ts";

export interface SearchRequest extends Omit<Filter, "kinds" | "pks">, Pick<RankRequest, "also"> {
  query: string | Query;
  /** The newest messages as they were written, in which to look for an error that has a fix. */
  verbatim?: string;
  alsoRead: Scope[];
  collections: string[];
  limit: number;
  kinds: readonly HitKind[];
  minSimilarity?: number;
  archived?: boolean | "only";
  keywordsOnly?: boolean;
  /** Left out, it reranks when there is a reranker. */
  rerank?: boolean;
  explain?: boolean;
}

/** With no scope, only `alsoRead` and collections are searched. */
type SearchRef = BankRef & { scope?: Scope };

/** What is worked out of a query once, however many times it is ranked. */
export interface Prepared {
  readers: HitReader[];
  query: Query;
  vector: Float32Array | undefined;
  time: AskedTime | undefined;
}

const reranked = 30;
/** A reranker reads only the start of a text anyway. */
const rerankedLength = 2000;
const scopesAtOnce = 64;

export async function search(ref: SearchRef, request: SearchRequest, given?: Prepared): Promise<Hit[]> {
  const prepared = given ?? (await prepare(ref, request));
  const found = (await findRanked(ref, request, prepared)).slice(0, request.limit);
  // Looking through the records is not using them.
  if (!request.keywordsOnly) noteRecalled(ref.engine, found);
  return found.map(({ hit, candidate }) => {
    if (!request.explain) return hit;
    const parts = Object.fromEntries(Object.entries(candidate.parts).filter(([, points]) => points !== 0));
    return { ...hit, explanation: { parts, words: matchedWords(prepared.query.text, withSpeaker(hit)) } };
  });
}

/** Searches every scope that has these pairs. Many are ranked a group at a time, and the winners' scopes again as one. */
export async function searchScopes(
  ref: BankRef,
  containing: Scope,
  request: Omit<SearchRequest, "alsoRead">,
): Promise<Hit[]> {
  let scopes: Scope[] = (await scopesContaining(ref.engine.store.db, ref.bank, containing)).map(scopeOf);
  const prepared = await prepare(ref, { ...request, alsoRead: [] });
  const within = async (alsoRead: Scope[]) => {
    const readers = alsoRead.map((scope) => new HitReader({ ...ref, scope }));
    return {
      ...prepared,
      readers,
      time: request.keywordsOnly ? undefined : await askedTime(ref.engine, prepared.query, readers, 0),
    };
  };
  if (scopes.length > scopesAtOnce) {
    let winners: Scope[] = [];
    for (const group of slices(scopes, scopesAtOnce)) {
      const alsoRead = [...winners, ...group];
      const found = await findRanked(ref, { ...request, alsoRead, rerank: false }, await within(alsoRead));
      winners = distinctScopes(found.map(({ hit }) => hit.scope));
    }
    scopes = winners;
  }
  return search(ref, { ...request, alsoRead: scopes }, await within(scopes));
}

export async function prepare(
  ref: SearchRef,
  request: Pick<SearchRequest, "query" | "alsoRead" | "keywordsOnly">,
  known: { readers?: HitReader[]; utcOffset?: number } = {},
): Promise<Prepared> {
  const { engine } = ref;
  const query = typeof request.query === "string" ? { text: request.query } : request.query;
  const readers = known.readers ?? readersOf(ref, request.alsoRead);
  if (request.keywordsOnly) return { readers, query, vector: undefined, time: undefined };
  const [vector, time] = await Promise.all([embed(engine, query), askedTime(engine, query, readers, known.utcOffset)]);
  throwIfAborted(ref.signal);
  return { readers, query, vector, time };
}

export function readersOf(ref: SearchRef, alsoRead: Scope[]): HitReader[] {
  return distinctScopes([...(ref.scope ? [ref.scope] : []), ...alsoRead]).map(
    (scope) => new HitReader({ ...ref, scope }),
  );
}

/** The request and its background are embedded apart, or the longer would drown the other. */
async function embed({ index }: Engine, { text, background }: Query): Promise<Float32Array | undefined> {
  const [own, behind] = await Promise.all([index.embedQuery(text), background && index.embedQuery(background.text)]);
  if (!own || !background || !behind) return own;
  const weight = background.weight === 1 ? 1.5 : background.weight;
  const sum = own.map((value, i) => value + weight * (behind[i] as number));
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}

/** The best hits, best first. There are more than `limit` when there can be, for a caller that drops some. */
export async function findRanked(ref: SearchRef, request: SearchRequest, prepared?: Prepared): Promise<Ranked[]> {
  const { engine } = ref;
  const { limit, minSimilarity, archived, metadata, also, verbatim } = request;
  if (request.rerank && !engine.index.rerank) {
    throw new IngatError("invalid_input", "`rerank` needs a reranker. Pass `reranker` when opening the memory.");
  }
  const rerank = request.rerank === false || request.keywordsOnly ? undefined : engine.index.rerank;
  const { readers, query, vector, time } = prepared ?? (await prepare(ref, request));
  // Twice the limit leaves enough once each memory and its source turn count as one.
  const count = Math.max(2 * limit, rerank ? reranked : 0);
  const collections = request.kinds.includes("document") ? request.collections : [];
  const sources = await openSources(ref, collections, { query: query.text, vector, count, metadata });
  let candidates = await engine.index.rank({
    ...query,
    scopes: [...readers.map(({ named }) => named), ...sources.scopes],
    external: sources.external,
    vector,
    time,
    filter: request,
    count,
    also,
    minSimilarity,
    archived,
    ownWords: request.keywordsOnly,
  });
  if (candidates.length === 0) await requireBank(ref);
  if (also) candidates = withFewLongTexts(candidates, limit);

  const byReader = groupBy(candidates, ({ kind, scope }: Candidate) =>
    kind === "document" ? undefined : readers[scope],
  );
  const read = await Promise.all(
    Array.from(byReader, ([reader, own]) => reader?.candidates(own, query.text) ?? sources.read(own)),
  );
  let found = read.flat().sort((a, b) => byScore(a.candidate, b.candidate));
  const wantsFixes = verbatim && request.kinds.includes("procedure") && archived !== "only";
  const fixes = wantsFixes ? await fixHits(ref, readers, verbatim, request) : [];
  const matches = ({ hit }: Ranked) => !metadata || hasEntries(hit.metadata, metadata);
  if (metadata) found = found.filter(matches);
  if (rerank && found.length > 1) {
    const texts = found.slice(0, reranked).map(({ hit }) => withSpeaker(hit).slice(0, rerankedLength).toWellFormed());
    const scores = await rerank(
      query.background?.weight === 1 ? `${query.text}\n${query.background.text}` : query.text,
      texts,
    );
    if (scores) blendReranked(found, scores);
  }
  return [...fixes.filter(matches), ...demote(found)];
}

/** A context has room for few excerpts, and a long text is slow to read. Past the best three, only so many words are read. */
function withFewLongTexts(candidates: Candidate[], limit: number): Candidate[] {
  let [count, read] = [0, 0];
  return candidates.filter(({ words }) => {
    if (words < 700) return true;
    read += words;
    return ++count <= 3 || (count <= 12 + limit / 10 && read < 2000 * limit);
  });
}

export function distinctScopes(scopes: Scope[]): Scope[] {
  return scopes.length < 2 ? scopes : [...new Map(scopes.map((scope) => [scopeKey(scope), scope])).values()];
}

function withSpeaker({ speaker, text }: Hit): string {
  return speaker ? `${speaker}: ${text}` : text;
}
