import type { Candidate } from "./candidate.ts";
import { type Bits, shareOf } from "./keywords.ts";
import type { Sheet } from "./sheet.ts";
import { noSlot } from "./shelf.ts";
import { trait } from "./text/traits.ts";
import { noCosine } from "./vectors/rows.ts";
import { reach, weights } from "./weights.ts";

/** What one search's scores are measured against. */
export interface Scales extends Bits {
  cosineOnly: boolean;
  /** The share of the query that occurs anywhere. */
  known: number;
  vectors: number;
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

/** An entry's full score. One with no turns around it stands in for them itself, so that all kinds compare. */
export function scoreSlot(
  sheet: Sheet,
  slot: number,
  scales: Scales,
): Pick<Candidate, "score" | "parts" | "coverage" | "slope"> {
  const { shelf, cosine, held, marks } = sheet;
  const own = cosine[slot] as number;
  if (scales.cosineOnly) return { score: own, parts: { meaning: own }, coverage: 0, slope: 1 };

  const before = shelf.previous[slot] as number;
  let heldAround = held[slot] as number;
  let nearest = own;
  for (let step = 0, back = slot, on = slot; step < reach; step++) {
    back = shelf.previous[back] as number;
    on = shelf.next[on] as number;
    heldAround |= (held[back] as number) | (held[on] as number);
    if (marks[back] && (cosine[back] as number) > nearest) nearest = cosine[back] as number;
    if (marks[on] && (cosine[on] as number) > nearest) nearest = cosine[on] as number;
  }
  const alone = before === noSlot && shelf.next[slot] === noSlot;
  const answers = marks[before] !== 0 && ((shelf.traits[before] as number) & trait.asks) !== 0;
  const coverage = shareOf(held[slot] as number, scales.shares);
  const speaker = shelf.speaker[slot];
  const meaningWeight = weights.meaning + (alone ? weights.meaningAround : 0);
  const keyword = (sheet.keyword[slot] as number) * scales.perKeyword;
  const wordsAround = weights.wordsAround * (alone ? keyword * scales.known : shareOf(heldAround, scales.shares));
  const lift = (closeness(cosine[before] as number, scales) - closeness(noCosine, scales)) * weights.answer;

  const parts = {
    keyword:
      weights.keyword * keyword +
      weights.coverage * coverage ** 3 +
      ((held[slot] as number) & scales.identifiers ? weights.identifier : 0) +
      (alone ? wordsAround : 0),
    meaning: meaningWeight * closeness(own, scales),
    neighbours: alone ? 0 : wordsAround + weights.meaningAround * closeness(nearest, scales) + (answers ? lift : 0),
    speaker: scales.speaker !== 0 && (speaker === scales.speaker || speaker === 0) ? weights.speaker : 0,
    date:
      (sheet.date[slot] as number) +
      (scales.asksWhen && (shelf.traits[slot] as number) & trait.tellsWhen ? weights.when : 0),
    substance: (shelf.substance[slot] as number) * scales.substance,
    weight: 0,
  };
  parts.weight = ((shelf.weight[slot] as number) - 1) * (parts.keyword + parts.meaning);
  const score =
    parts.keyword + parts.meaning + parts.neighbours + parts.speaker + parts.date + parts.substance + parts.weight;
  return { score, parts, coverage, slope: meaningWeight * scales.perCosine };
}

/** Never negative. An entry that is still to be embedded counts as average. */
function closeness(cosine: number, { leastCosine, meanCosine, topCosine, perCosine }: Scales): number {
  return Math.max(0, (cosine === noCosine ? meanCosine : Math.min(cosine, topCosine)) - leastCosine) * perCosine;
}
