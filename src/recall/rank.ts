import { Best } from "./best.ts";
import { byScore, type Candidate } from "./candidate.ts";
import { type Filter, markSlots, standing } from "./filter.ts";
import { scoreKeywords } from "./keywords.ts";
import { slotOf } from "./postings.ts";
import { type EntryKind, entryKinds } from "./record.ts";
import { type Scales, scoreSlot } from "./score.ts";
import { blankSheets, type Sheet } from "./sheet.ts";
import { noSlot, type Shelf } from "./shelf.ts";
import type { AnalysedQuery } from "./text/analyse.ts";
import { noCosine } from "./vectors/rows.ts";
import { foreignTrust, weights } from "./weights.ts";

export interface RankRequest {
  query: AnalysedQuery;
  vector: Float32Array | undefined;
  filter: Filter;
  minSimilarity: number | undefined;
  cosineOnly: boolean;
  /** Whether the embedder was trained on English alone. */
  englishOnly: boolean;
  now: number;
  count: number;
}

/** More than an int8 cosine can be off by. */
const cosineError = 0.02;
/** How many get the full score, beyond those asked for. */
const shortlistExtra = 70;

/** A cheap score over every entry makes a shortlist, and the full score orders that. */
export function rankShelves(shelves: readonly Shelf[], request: RankRequest): Candidate[] {
  const sheets = blankSheets(shelves);
  for (const { shelf, marks, cosine } of sheets) {
    markSlots(shelf, request.filter, request.now, marks);
    cosine.fill(noCosine);
    if (shelf.givenCosines) cosine.set(shelf.givenCosines);
    if (request.vector) shelf.vectors?.scan(request.vector, cosine);
  }
  const scales = measure(sheets, request);
  const best = new Best(request.count + shortlistExtra);
  const least = (request.minSimilarity ?? noCosine) - cosineError;
  for (const [index, sheet] of sheets.entries()) shortlist(sheet, index * 2 ** 32, scales, least, best);

  const candidates = best.numbers().map((number): Candidate => {
    const [index, slot] = [Math.floor(number / 2 ** 32), number % 2 ** 32];
    const sheet = sheets[index] as Sheet;
    const { score, parts, coverage, slope } = scoreSlot(sheet, slot, scales);
    return {
      shelf: index,
      entryPk: sheet.shelf.entryPk[slot] as number,
      kind: entryKinds[31 - Math.clz32(sheet.shelf.kindBit[slot] as number)] as EntryKind,
      pk: sheet.shelf.sourcePk[slot] as number,
      score,
      parts,
      coverage,
      similarity: sheet.cosine[slot] === noCosine ? undefined : sheet.cosine[slot],
      slope,
      among: scales.vectors,
    };
  });
  return candidates.sort(byScore).slice(0, request.count);
}

/** Fills the sheets' keyword and date columns, and finds what scores are measured against. */
function measure(sheets: Sheet[], { query, cosineOnly, englishOnly }: RankRequest): Scales {
  const speakers = query.words.map(
    ({ speaker }) => new Set(sheets.flatMap(({ shelf }) => shelf.speakersWith(speaker))),
  );
  const names = query.words.filter((_, i) => speakers[i]?.size);
  const named = new Set(speakers.flatMap((each) => [...each]));
  const words = cosineOnly ? [] : query.words;
  const { shares, identifiers } = scoreKeywords(sheets, words, names.length < query.words.length ? names : []);
  for (const sheet of cosineOnly ? [] : sheets) markDates(sheet, query);

  const totals = { topKeyword: 0, top: noCosine, least: 1, sum: 0, count: 0 };
  for (const sheet of sheets) addTotals(sheet, totals);
  const mean = totals.count > 0 ? totals.sum / totals.count : 0;
  const trust = englishOnly && !query.english ? foreignTrust : 1;
  return {
    cosineOnly,
    shares,
    identifiers,
    known: shares.reduce((sum, share) => sum + share, 0),
    vectors: totals.count,
    perKeyword: totals.topKeyword > 0 ? 1 / totals.topKeyword : 0,
    perCosine: totals.count > 0 ? trust / cosineRange(totals.least, mean, totals.top) : 0,
    leastCosine: totals.least,
    meanCosine: mean,
    topCosine: Math.max(totals.top, mean),
    speaker: named.size === 1 && !cosineOnly ? ([...named][0] as number) : 0,
    asksWhen: query.asksWhen,
    // Someone who types a bare word wants the text that holds it, however slight.
    substance: cosineOnly ? 0 : query.bare ? 0.25 : 1,
  };
}

/**
 * The distance from the mean to the best, whatever the embedder's usual range. It is widened when nothing stands
 * out, so that small differences stay small, and when one text lies far below, so that its words can still lift it.
 */
function cosineRange(least: number, mean: number, top: number): number {
  return Math.max(top - mean, 0.25 * (1 - mean), (top - least) / 1.8, 1e-3);
}

function markDates({ shelf: { postings }, date }: Sheet, query: AnalysedQuery): void {
  for (const { facet, unit } of query.dates) {
    for (const posting of postings.of(facet)) {
      const slot = slotOf(posting);
      date[slot] = (date[slot] as number) + weights[unit];
    }
  }
}

function addTotals(
  { marks, keyword, cosine }: Sheet,
  totals: { topKeyword: number; top: number; least: number; sum: number; count: number },
): void {
  let { topKeyword, top, least, sum, count } = totals;
  for (let slot = 1; slot < marks.length; slot++) {
    const mark = marks[slot];
    if (mark === standing.gone) continue;
    const own = cosine[slot] as number;
    if (mark === standing.eligible) {
      if ((keyword[slot] as number) > topKeyword) topKeyword = keyword[slot] as number;
      if (own > top) top = own;
    }
    if (own === noCosine) continue;
    if (own < least) least = own;
    sum += own;
    count++;
  }
  Object.assign(totals, { topKeyword, top, least, sum, count });
}

/** Scores each entry as if the turns around it were just like it. */
function shortlist(sheet: Sheet, firstNumber: number, scales: Scales, leastCosine: number, best: Best): void {
  const { marks, keyword, cosine, date } = sheet;
  const { substance, speaker } = sheet.shelf;
  const { meanCosine, speaker: named, substance: perSubstance } = scales;
  const perKeyword = (weights.keyword + weights.wordsAround) * scales.perKeyword;
  const perCosine = (weights.meaning + weights.meaningAround / 2) * scales.perCosine;
  const { eligible } = standing;
  const otherSpeaker = named === 0 ? 0 : weights.speaker;
  let floor = best.floor;
  for (let slot = marks.length - 1; slot > noSlot; slot--) {
    const own = cosine[slot] as number;
    const lexical = (keyword[slot] as number) * perKeyword + (date[slot] as number);
    let score =
      lexical + (own === noCosine ? meanCosine : own) * perCosine + (substance[slot] as number) * perSubstance;
    if (score <= floor || marks[slot] !== eligible) continue;
    if (own === noCosine ? lexical === 0 : own < leastCosine) continue;
    if (speaker[slot] !== named && speaker[slot] !== 0) score -= otherSpeaker;
    if (score <= floor) continue;
    best.add(firstNumber + slot, score);
    floor = best.floor;
  }
}
