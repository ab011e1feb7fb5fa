import type { Candidate } from "./candidate.ts";
import { type Bits, shareOf } from "./keywords.ts";
import { noEntry, type ScoreBuffers } from "./scope-index.ts";
import { trait } from "./text/traits.ts";
import { noCosine } from "./vectors/rows.ts";
import { reach, weights } from "./weights.ts";

/** What one search's scores are measured against. */
export interface Scales extends Bits {
  cosineOnly: boolean;
  /** The share of the query that occurs anywhere. */
  known: number;
  vectors: number;
  /** The embedder does not know the query's language. */
  foreign: boolean;
  perKeyword: number;
  perCosine: number;
  leastCosine: number;
  meanCosine: number;
  topCosine: number;
  /** The one speaker that the query names, or 0. */
  speaker: number;
  asksWhen: boolean;
  /** How much of an entry's substance counts. */
  substance: number;
}

/** An entry's full score. An entry outside a conversation counts as its own neighbour, so that facts and turns compare. */
export function scoreEntry(
  buffers: ScoreBuffers,
  entry: number,
  scales: Scales,
): Pick<Candidate, "score" | "parts" | "coverage" | "slope"> {
  const { index, cosine, held, marks } = buffers;
  const own = cosine[entry] as number;
  if (scales.cosineOnly) return { score: own, parts: { meaning: own }, coverage: 0, slope: 1 };

  const before = index.previous[entry] as number;
  let heldAround = held[entry] as number;
  let nearest = own;
  for (let step = 0, back = entry, on = entry; step < reach; step++) {
    back = index.previous[back] as number;
    on = index.next[on] as number;
    heldAround |= (held[back] as number) | (held[on] as number);
    if (marks[back] && (cosine[back] as number) > nearest) nearest = cosine[back] as number;
    if (marks[on] && (cosine[on] as number) > nearest) nearest = cosine[on] as number;
  }
  const alone = before === noEntry && index.next[entry] === noEntry;
  const answers = marks[before] !== 0 && ((index.traits[before] as number) & trait.asks) !== 0;
  const coverage = shareOf(held[entry] as number, scales.shares);
  const speaker = index.speaker[entry];
  const meaningWeight = weights.meaning + (alone ? weights.meaningAround : 0);
  const keyword = (buffers.keyword[entry] as number) * scales.perKeyword;
  const wordsAround = weights.wordsAround * (alone ? keyword * scales.known : shareOf(heldAround, scales.shares));
  const lift = (closeness(cosine[before] as number, scales) - closeness(noCosine, scales)) * weights.answer;

  const parts = {
    keyword:
      weights.keyword * keyword +
      weights.coverage * coverage ** 3 +
      ((held[entry] as number) & scales.identifiers ? weights.identifier : 0) +
      (alone ? wordsAround : 0),
    meaning: meaningWeight * closeness(own, scales),
    neighbours: alone ? 0 : wordsAround + weights.meaningAround * closeness(nearest, scales) + (answers ? lift : 0),
    speaker: scales.speaker !== 0 && (speaker === scales.speaker || speaker === 0) ? weights.speaker : 0,
    date:
      (buffers.date[entry] as number) +
      (scales.asksWhen && (index.traits[entry] as number) & trait.tellsWhen ? weights.when : 0),
    substance: (index.substance[entry] as number) * scales.substance,
    weight: 0,
  };
  parts.weight = ((index.weight[entry] as number) - 1) * (parts.keyword + parts.meaning);
  const score =
    parts.keyword + parts.meaning + parts.neighbours + parts.speaker + parts.date + parts.substance + parts.weight;
  return { score, parts, coverage, slope: meaningWeight * scales.perCosine };
}

/** Never negative. An entry that is still to be embedded counts as average. */
function closeness(cosine: number, { leastCosine, meanCosine, topCosine, perCosine }: Scales): number {
  return Math.max(0, (cosine === noCosine ? meanCosine : Math.min(cosine, topCosine)) - leastCosine) * perCosine;
}
