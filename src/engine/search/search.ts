import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { hasEntries } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { blendReranked, byScore, type Candidate, demote } from "../../recall/candidate.ts";
import type { Filter } from "../../recall/filter.ts";
import type { Hit, HitKind } from "../../recall/hit.ts";
import { matchedWords } from "../../recall/text/analyse.ts";
import { requireBank } from "../banks.ts";
import type { BankRef } from "../engine.ts";
import { openSources } from "./collections.ts";
import { noteRecalled, type Ranked, readCandidates } from "./found.ts";

export interface SearchRequest extends Omit<Filter, "kinds" | "pks"> {
  query: string;
  alsoRead: Scope[];
  collections: string[];
  limit: number;
  kinds: readonly HitKind[];
  minSimilarity?: number;
  archived?: boolean;
  /** Left out, it reranks when there is a reranker. */
  rerank?: boolean;
}

/** With no scope, only collections are searched. */
type SearchRef = BankRef & { scope?: Scope };

const reranked = 30;
/** A reranker reads only the start of a text anyway. */
const rerankedLength = 2000;

export async function search(ref: SearchRef, request: SearchRequest & { explain?: boolean }): Promise<Hit[]> {
  const found = (await findRanked(ref, request)).slice(0, request.limit);
  noteRecalled(ref.engine, found);
  return found.map(({ hit, candidate }) => {
    if (!request.explain) return hit;
    const parts = Object.fromEntries(Object.entries(candidate.parts).filter(([, points]) => points !== 0));
    return { ...hit, explanation: { parts, words: matchedWords(request.query, withSpeaker(hit)) } };
  });
}

/** The best hits, best first. There are more than `limit` when there can be, for a caller that drops some. */
export async function findRanked(ref: SearchRef, request: SearchRequest): Promise<Ranked[]> {
  const { engine, bank } = ref;
  const { query, limit, minSimilarity, archived, metadata } = request;
  if (request.rerank && !engine.index.rerank) {
    throw new IngatError("invalid_input", "`rerank` needs a reranker. Pass `reranker` when opening the memory.");
  }
  const rerank = request.rerank === false ? undefined : engine.index.rerank;
  const scopes = distinctScopes(ref.scope ? [ref.scope, ...request.alsoRead] : []);
  const vector = await engine.index.embedQuery(query);
  throwIfAborted(ref.signal);
  // Twice the limit leaves enough once each memory and its source turn count as one.
  const count = Math.max(2 * limit, rerank ? reranked : 0);
  const collections = request.kinds.includes("document") ? request.collections : [];
  const sources = await openSources(ref, collections, { query, vector, count, metadata });
  const candidates = await engine.index.rank({
    scopes: [...scopes.map((scope) => ({ bank, key: scopeKey(scope) })), ...sources.scopes],
    external: sources.external,
    text: query,
    vector,
    filter: request,
    count,
    minSimilarity,
    archived,
  });
  if (candidates.length === 0) await requireBank(ref);

  const isDocument = ({ kind }: Candidate) => kind === "document";
  const byScope = groupBy(
    candidates.filter((candidate) => !isDocument(candidate)),
    ({ scope }) => scopes[scope],
  );
  const stored = await Promise.all(
    Array.from(byScope, ([scope, own]) => (scope ? readCandidates({ ...ref, scope }, own) : [])),
  );
  const documents = await sources.read(candidates.filter(isDocument));
  let found = [...stored.flat(), ...documents].sort((a, b) => byScore(a.candidate, b.candidate));
  if (metadata) found = found.filter(({ hit }) => hasEntries(hit.metadata, metadata));
  if (rerank && found.length > 1) {
    const texts = found.slice(0, reranked).map(({ hit }) => withSpeaker(hit).slice(0, rerankedLength).toWellFormed());
    const scores = await rerank(query, texts);
    if (scores) blendReranked(found, scores);
  }
  return demote(found);
}

export function distinctScopes(scopes: Scope[]): Scope[] {
  return scopes.length < 2 ? scopes : [...new Map(scopes.map((scope) => [scopeKey(scope), scope])).values()];
}

function withSpeaker({ speaker, text }: Hit): string {
  return speaker ? `${speaker}: ${text}` : text;
}
