import type { Found } from "./hit.ts";
import type { EntryKind } from "./record.ts";

/** What a score is the sum of. docs/recall.md says what each part means. */
export type Parts = Record<string, number>;

export interface Candidate {
  /** Its scope's place in the list that was ranked. */
  scope: number;
  entryPk: number;
  kind: EntryKind;
  /** Its key in its own table. */
  pk: number;
  score: number;
  parts: Parts;
  /** The share of the query's words, weighted by rarity, that its own text holds. */
  coverage: number;
  /** Its own cosine with the query, when both have a vector. */
  similarity: number | undefined;
  /** How much `parts.meaning` moves with `similarity`. */
  slope: number;
  /** A cosine that an unrelated query is unlikely to reach here. */
  leastSimilarity: number;
  /** It was said, or happens, in the time that the query asks about. */
  timely: boolean;
  /** It follows a question that holds a word of the query. */
  answers: boolean;
  /** It is one of the few nearest turns in which the user gave a lasting instruction. Only a context has these. */
  instructs: boolean;
  words: number;
  /** The cosine of each window of a long text, or of each point of a summary. */
  windows: number[];
  /** The cosine of each of its statements, or of its cues. Only a context has these. */
  statements: number[];
}

/** Of two that tie, the newer comes first. */
export const byScore = (a: Pick<Candidate, "score" | "entryPk">, b: typeof a) =>
  b.score - a.score || b.entryPk - a.entryPk;

function addPart(candidate: Candidate, name: string, points: number): void {
  candidate.parts[name] = (candidate.parts[name] ?? 0) + points;
  candidate.score += points;
}

/** Puts a candidate's exact cosine in place of the int8 one. */
export function setSimilarity(candidate: Candidate, similarity: number): void {
  addPart(candidate, "meaning", candidate.slope * (similarity - (candidate.similarity ?? similarity)));
  candidate.similarity = similarity;
}

export type Ranked = Found & { candidate: Candidate };

export const nearestWindow = ({ windows }: Candidate) => Math.max(0, windows.indexOf(Math.max(...windows)));

const outdatedLoss = 0.25;
const rerankerWeight = 1.05;
const repeatLoss = 0.5;

const bestFirst = (a: Ranked, b: Ranked) => b.hit.score - a.hit.score;

function lower({ hit, candidate }: Ranked, reason: string, share: number): void {
  addPart(candidate, reason, -share * candidate.score);
  hit.score = candidate.score;
}

/** Lowers outdated turns, then the weaker of a memory and its source turn. Both can still be found. */
export function demote(found: Ranked[]): Ranked[] {
  for (const item of found) if (item.hit.outdated) lower(item, "outdated", outdatedLoss);
  const told = new Set<number>();
  for (const item of found.sort(bestFirst)) {
    const isEvent = item.hit.kind === "event";
    if (item.hit.kind === "document") continue;
    const memories = isEvent ? item.quotes.filter((quote) => quote.holds).map((quote) => quote.memoryPk) : [item.pk];
    if (memories.some((pk) => told.has(pk))) lower(item, "repeat", repeatLoss);
    else for (const pk of memories) told.add(pk);
  }
  return found.sort(bestFirst);
}

/** Adds the reranker's scores of the first few hits, scaled to count a little more than their own differences. */
export function blendReranked(found: Ranked[], scores: number[]): void {
  const own = found.slice(0, scores.length).map(({ hit }) => hit.score);
  const points = rerankerWeight * (Math.max(...own) - Math.min(...own) + 0.01);
  const least = Math.min(...scores);
  const range = Math.max(...scores) - least || 1;
  scores.forEach((score, i) => {
    const { hit, candidate } = found[i] as Ranked;
    addPart(candidate, "reranker", (points * (score - least)) / range);
    hit.score = candidate.score;
  });
}
