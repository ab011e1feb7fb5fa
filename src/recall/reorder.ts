import type { Hit } from "./hit.ts";
import type { Candidate } from "./rank.ts";

interface Scored {
  hit: Hit;
  pk: number;
  candidate: Candidate;
  /** For an event, the memories that quote it. */
  quotes: { memoryPk: number; holds: 0 | 1 }[];
}

const outdatedFactor = 0.6;
const repeatFactor = 0.4;

const bestFirst = (a: Scored, b: Scored) => b.hit.score - a.hit.score;

function lower({ hit, candidate }: Scored, reason: string, factor: number): void {
  hit.score -= Math.abs(hit.score) * (1 - factor);
  candidate.factors[reason] = factor;
}

/** Lowers outdated turns, then the weaker of a memory and its source turn. Both can still be found. */
export function demote<Item extends Scored>(found: Item[]): Item[] {
  for (const item of found) if (item.hit.outdated) lower(item, "outdated", outdatedFactor);
  const told = new Set<number>();
  for (const item of found.sort(bestFirst)) {
    const isEvent = item.hit.kind === "event";
    if (item.hit.kind === "document") continue;
    const memories = isEvent ? item.quotes.filter((quote) => quote.holds).map((quote) => quote.memoryPk) : [item.pk];
    if (memories.some((pk) => told.has(pk))) lower(item, "repeat", repeatFactor);
    else for (const pk of memories) told.add(pk);
  }
  return found.sort(bestFirst);
}

/** Gives each hit half of its own score and half of the reranker's, which covers the first few. */
export function blendReranked(found: Scored[], scores: number[]): void {
  const own = zeroToOne(found.map(({ hit }) => hit.score));
  const theirs = zeroToOne(scores);
  found.forEach(({ hit, candidate }, i) => {
    // The reranker settles a tie, such as two hits that it puts the other way round.
    hit.score = 0.499 * (own[i] as number) + 0.501 * (theirs[i] ?? 0);
    candidate.reranker = scores[i];
  });
}

function zeroToOne(values: number[]): number[] {
  const least = Math.min(...values);
  const range = Math.max(...values) - least || 1;
  return values.map((value) => (value - least) / range);
}
