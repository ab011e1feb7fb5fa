import { byScore, type Candidate } from "./candidate.ts";
import { type Filter, markEntries, visibility } from "./filter.ts";
import { scoreKeywords } from "./keywords.ts";
import { entryOf } from "./postings.ts";
import { type EntryKind, entryKinds } from "./record.ts";
import { blankBuffers, noEntry, type ScopeIndex, type ScoreBuffers } from "./scope-index.ts";
import { type Scales, scoreEntry } from "./score.ts";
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
export function rankIndexes(indexes: readonly ScopeIndex[], request: RankRequest): Candidate[] {
  const scopes = blankBuffers(indexes);
  for (const { index, marks, cosine } of scopes) {
    markEntries(index, request.filter, request.now, marks);
    cosine.fill(noCosine);
    if (index.givenCosines) cosine.set(index.givenCosines);
    if (request.vector) index.vectors?.scan(request.vector, cosine);
  }
  const scales = measure(scopes, request);
  const best = new TopScores(request.count + shortlistExtra);
  const least = (request.minSimilarity ?? noCosine) - cosineError;
  for (const [at, buffers] of scopes.entries()) shortlist(buffers, at * 2 ** 32, scales, least, best);

  const candidates = best.numbers().map((number): Candidate => {
    const [at, entry] = [Math.floor(number / 2 ** 32), number % 2 ** 32];
    const buffers = scopes[at] as ScoreBuffers;
    const { score, parts, coverage, slope } = scoreEntry(buffers, entry, scales);
    return {
      scope: at,
      entryPk: buffers.index.entryPk[entry] as number,
      kind: entryKinds[31 - Math.clz32(buffers.index.kindBit[entry] as number)] as EntryKind,
      pk: buffers.index.sourcePk[entry] as number,
      score,
      parts,
      coverage,
      similarity: buffers.cosine[entry] === noCosine ? undefined : buffers.cosine[entry],
      slope,
      among: scales.vectors,
    };
  });
  return candidates.sort(byScore).slice(0, request.count);
}

/** Fills the keyword and date buffers, and finds what scores are measured against. */
function measure(scopes: ScoreBuffers[], { query, cosineOnly, englishOnly }: RankRequest): Scales {
  const speakers = query.words.map(
    ({ speaker }) => new Set(scopes.flatMap(({ index }) => index.speakersWith(speaker))),
  );
  const names = query.words.filter((_, i) => speakers[i]?.size);
  const named = new Set(speakers.flatMap((each) => [...each]));
  const words = cosineOnly ? [] : query.words;
  const { shares, identifiers } = scoreKeywords(scopes, words, names.length < query.words.length ? names : []);
  for (const buffers of cosineOnly ? [] : scopes) markDates(buffers, query);

  const totals = { topKeyword: 0, top: noCosine, least: 1, sum: 0, count: 0 };
  for (const buffers of scopes) addTotals(buffers, totals);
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

function markDates({ index: { postings }, date }: ScoreBuffers, query: AnalysedQuery): void {
  for (const { facet, unit } of query.dates) {
    for (const posting of postings.of(facet)) {
      const entry = entryOf(posting);
      date[entry] = (date[entry] as number) + weights[unit];
    }
  }
}

function addTotals(
  { marks, keyword, cosine }: ScoreBuffers,
  totals: { topKeyword: number; top: number; least: number; sum: number; count: number },
): void {
  let { topKeyword, top, least, sum, count } = totals;
  for (let entry = 1; entry < marks.length; entry++) {
    const mark = marks[entry];
    if (mark === visibility.gone) continue;
    const own = cosine[entry] as number;
    if (mark === visibility.eligible) {
      if ((keyword[entry] as number) > topKeyword) topKeyword = keyword[entry] as number;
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
function shortlist(
  buffers: ScoreBuffers,
  firstNumber: number,
  scales: Scales,
  leastCosine: number,
  best: TopScores,
): void {
  const { marks, keyword, cosine, date } = buffers;
  const { substance, speaker } = buffers.index;
  const { meanCosine, speaker: named, substance: perSubstance } = scales;
  const perKeyword = (weights.keyword + weights.wordsAround) * scales.perKeyword;
  const perCosine = (weights.meaning + weights.meaningAround / 2) * scales.perCosine;
  const { eligible } = visibility;
  const otherSpeaker = named === 0 ? 0 : weights.speaker;
  let floor = best.floor;
  for (let entry = marks.length - 1; entry > noEntry; entry--) {
    const own = cosine[entry] as number;
    const lexical = (keyword[entry] as number) * perKeyword + (date[entry] as number);
    let score =
      lexical + (own === noCosine ? meanCosine : own) * perCosine + (substance[entry] as number) * perSubstance;
    if (score <= floor || marks[entry] !== eligible) continue;
    if (own === noCosine ? lexical === 0 : own < leastCosine) continue;
    if (speaker[entry] !== named && speaker[entry] !== 0) score -= otherSpeaker;
    if (score <= floor) continue;
    best.add(firstNumber + entry, score);
    floor = best.floor;
  }
}

/** A min-heap of the highest scores seen, each with a number. Of equal scores the earlier stays. */
class TopScores {
  /** Only a higher score gets in. */
  floor = Number.NEGATIVE_INFINITY;
  readonly #scores: Float64Array;
  readonly #numbers: Float64Array;

  constructor(count: number) {
    this.#scores = new Float64Array(count).fill(Number.NEGATIVE_INFINITY);
    this.#numbers = new Float64Array(count).fill(-1);
  }

  /** For a score above `floor`. */
  add(number: number, score: number): void {
    const scores = this.#scores;
    const numbers = this.#numbers;
    let at = 0;
    for (let child = 1; child < scores.length; child = 2 * at + 1) {
      if (child + 1 < scores.length && (scores[child + 1] as number) < (scores[child] as number)) child++;
      if ((scores[child] as number) >= score) break;
      scores[at] = scores[child] as number;
      numbers[at] = numbers[child] as number;
      at = child;
    }
    scores[at] = score;
    numbers[at] = number;
    this.floor = scores[0] as number;
  }

  /** In no order. */
  numbers(): number[] {
    return Array.from(this.#numbers).filter((number) => number >= 0);
  }
}
