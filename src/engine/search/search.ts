import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { hasEntries } from "../../core/json.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import type { Filter } from "../../recall/filter.ts";
import type { Hit, HitKind } from "../../recall/hit.ts";
import { blendReranked, demote } from "../../recall/reorder.ts";
import { matchedWords } from "../../recall/text/analyse.ts";
import { requireBank } from "../banks.ts";
import type { ScopeRef } from "../engine.ts";
import { noteRecalled, type Ranked, readCandidates } from "./found.ts";

export interface SearchRequest extends Omit<Filter, "kinds" | "pks"> {
  query: string;
  alsoRead: Scope[];
  limit: number;
  kinds: readonly HitKind[];
  minSimilarity?: number;
  archived?: boolean;
  /** Left out, it reranks when there is a reranker. */
  rerank?: boolean;
}

const reranked = 30;
/** A reranker reads only the start of a text anyway. */
const rerankedLength = 2000;

export async function search(ref: ScopeRef, request: SearchRequest & { explain?: boolean }): Promise<Hit[]> {
  const found = (await findRanked(ref, request)).slice(0, request.limit);
  noteRecalled(ref.engine, found);
  return found.map(({ hit, candidate: { keyword, meaning, factors, reranker } }) => {
    if (!request.explain) return hit;
    const words = matchedWords(request.query, hit.speaker ? `${hit.speaker}: ${hit.text}` : hit.text);
    return { ...hit, explanation: { keyword, meaning, words, factors, ...(reranker !== undefined && { reranker }) } };
  });
}

/** The best hits, best first. There are more than `limit` when there can be, for a caller that drops some. */
export async function findRanked(ref: ScopeRef, request: SearchRequest): Promise<Ranked[]> {
  const { engine, bank } = ref;
  const { query, limit, minSimilarity, archived, metadata } = request;
  if (request.rerank && !engine.index.rerank) {
    throw new IngatError("invalid_input", "`rerank` needs a reranker. Pass `reranker` when opening the memory.");
  }
  const rerank = request.rerank === false ? undefined : engine.index.rerank;
  const byKey = new Map([ref.scope, ...request.alsoRead].map((scope) => [scopeKey(scope), scope]));
  const vector = await engine.index.embedQuery(query);
  throwIfAborted(ref.signal);
  const candidates = await engine.index.rank({
    scopes: Array.from(byKey.keys(), (key) => ({ bank, key })),
    text: query,
    vector,
    filter: request,
    // Twice the limit leaves enough once each memory and its source turn count as one.
    count: Math.max(2 * limit, rerank ? reranked : 0),
    minSimilarity,
    archived,
  });
  if (candidates.length === 0) await requireBank(ref);

  let found = await readCandidates(engine, [...byKey.values()], candidates);
  if (metadata) found = found.filter(({ hit }) => hasEntries(hit.metadata, metadata));
  if (rerank && found.length > 1) {
    const texts = found.slice(0, reranked).map(({ hit }) => rerankedText(hit));
    const scores = await rerank(query, texts);
    if (scores) blendReranked(found, scores);
  }
  return demote(found);
}

function rerankedText({ speaker, text }: Hit): string {
  return (speaker ? `${speaker}: ${text}` : text).slice(0, rerankedLength).toWellFormed();
}
