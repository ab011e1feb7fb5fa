import { dayMs } from "../core/time.ts";
import { byScore, type Candidate } from "./candidate.ts";
import { type Filter, markEntries, visibility } from "./filter.ts";
import { scoreKeywords } from "./keywords.ts";
import { entryOf } from "./postings.ts";
import { type EntryKind, entryKinds, kindBits } from "./record.ts";
import { blankBuffers, noEntry, type ScopeIndex, type ScoreBuffers } from "./scope-index.ts";
import { type Scales, scoreEntry } from "./score.ts";
import type { AnalysedQuery } from "./text/analyse.ts";
import { trait } from "./text/traits.ts";
import { noCosine } from "./vectors/rows.ts";
import { foreignTrust, turnShare, weights } from "./weights.ts";

export interface RankRequest {
  query: AnalysedQuery;
  vector: Float32Array | undefined;
  filter: Filter;
  minSimilarity?: number;
  cosineOnly: boolean;
  /** Whether the embedder was trained on English alone. */
  englishOnly: boolean;
  now: number;
  count: number;
  time?: AskedTime;
  /** Only entries whose own text holds a word of the query. */
  ownWords?: boolean;
  /** For a context: this many of the best facts and of the nearest statements, beyond `count`. */
  also?: { facts: number; statements: number };
}

export interface AskedTime {
  /** Each from one moment up to another. */
  periods: { from: number; to: number }[];
  /** The time is what the query asks about. Only the `rest` of its words are then keywords. */
  central: boolean;
  rest: string[];
  /** The facts and turns that speak of those periods, the nearest to now first. */
  happening: { kind: "fact" | "event"; pk: number }[];
}

/** More than an int8 cosine can be off by. */
const cosineError = 0.02;
/** How many get the full score, beyond those asked for. */
const shortlistExtra = 70;
const mostRules = 3;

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
  const least = (request.minSimilarity ?? noCosine) - cosineError;
  const top = (count: number, fill: (buffers: ScoreBuffers, firstNumber: number, best: TopScores) => void) => {
    const best = new TopScores(count);
    for (const [at, buffers] of scopes.entries()) fill(buffers, at * 2 ** 32, best);
    return best.numbers();
  };
  const scored = (number: number) => {
    const [scope, entry] = [Math.floor(number / 2 ** 32), number % 2 ** 32];
    const buffers = scopes[scope] as ScoreBuffers;
    return {
      number,
      scope,
      entry,
      buffers,
      entryPk: buffers.index.entryPk[entry] as number,
      ...scoreEntry(buffers, entry, scales),
    };
  };
  const { count, also, vector } = request;
  const shortlisted = top(count + shortlistExtra, (buffers, first, best) =>
    shortlist(buffers, first, scales, least, best),
  );
  const ranked = shortlisted.map(scored).sort(byScore).slice(0, count);
  const rules = also ? top(mostRules, nearestRules) : [];
  if (also) {
    const more = new Set([
      ...rules,
      ...top(also.facts, (buffers, first, best) => shortlist(buffers, first, scales, least, best, kindBits.fact)),
      ...(vector
        ? top(also.statements, (buffers, first, best) => nearestStatements(buffers, first, vector, best))
        : []),
    ]);
    for (const { number } of ranked) more.delete(number);
    ranked.push(...Array.from(more, scored).sort(byScore));
  }
  return ranked.map(({ number, scope, entry, buffers, entryPk, score, parts, coverage, slope }): Candidate => {
    const { index, cosine, statement, date } = buffers;
    const kind = entryKinds[31 - Math.clz32(index.kindBit[entry] as number)] as EntryKind;
    const before = index.previous[entry] as number;
    const words = index.words[entry] as number;
    const nearest = also && vector ? (statement[entry] as number) : noCosine;
    const statements = (nearest !== noCosine && vector && index.statements?.cosinesOf(vector, entry)) || [];
    return {
      scope,
      entryPk,
      kind,
      pk: index.sourcePk[entry] as number,
      score,
      parts,
      coverage,
      similarity: cosine[entry] === noCosine ? undefined : cosine[entry],
      slope,
      leastSimilarity: leastSimilarity(kind, scales),
      timely: (date[entry] as number) >= weights.askedTime,
      answers: buffers.held[before] !== 0 && ((index.traits[before] as number) & trait.asks) !== 0,
      instructs: rules.includes(number),
      words,
      windows: ((kind === "summary" || words > 100) && vector && index.vectors?.cosinesOf(vector, entry)) || [],
      statements: statements.length === 0 && nearest !== noCosine ? [nearest] : statements,
    };
  });
}

/**
 * The cosine that an unrelated query reaches by chance grows with the number of texts, of which few are memories. It
 * also grows when all texts are alike, by a shared header or by an embedder whose cosines are all high.
 */
function leastSimilarity(kind: EntryKind, { vectors, meanCosine, foreign }: Scales): number {
  if (foreign) return Number.POSITIVE_INFINITY;
  const byNumber = Math.min(0.19 + 0.023 * Math.log(vectors), kind === "event" || kind === "document" ? 0.38 : 0.29);
  return Math.max(0.25, byNumber, vectors < 20 || meanCosine < 0.5 ? 0 : meanCosine + 0.2 * (1 - meanCosine));
}

/** Fills the keyword and date buffers, and finds what scores are measured against. */
function measure(scopes: ScoreBuffers[], { query, cosineOnly, englishOnly, time, ownWords, now }: RankRequest): Scales {
  const speakers = query.words.map(
    ({ speaker, weight }) => new Set(weight < 1 ? [] : scopes.flatMap(({ index }) => index.speakersWith(speaker))),
  );
  const names = query.words.filter((_, i) => speakers[i]?.size);
  const named = new Set(speakers.flatMap((each) => [...each]));
  const words = cosineOnly ? [] : query.words.filter(({ word }) => !time?.central || time.rest.includes(word));
  const { shares, identifiers } = scoreKeywords(
    scopes,
    words,
    ownWords ? words : names.length < query.words.length ? names : [],
  );
  for (const buffers of cosineOnly || ownWords ? [] : scopes) markDates(buffers, query);
  const marks = (asked: AskedTime) => scopes.map((buffers) => markPeriods(buffers, asked)).includes(true);
  if (time && !marks(time) && time.central) {
    // People miscount days, so an empty day that is not just past gives way to those beside it.
    const periods = time.periods.flatMap(({ from, to }) =>
      to < now - 2 * dayMs ? { from: from - dayMs, to: to + dayMs } : [],
    );
    marks({ ...time, periods });
  }

  const totals = { topKeyword: 0, top: noCosine, least: 1, sum: 0, count: 0 };
  for (const buffers of scopes) addTotals(buffers, totals);
  const mean = totals.count > 0 ? totals.sum / totals.count : 0;
  const foreign = englishOnly && !query.english;
  const trust = foreign ? foreignTrust : 1;
  return {
    cosineOnly,
    shares,
    identifiers,
    known: shares.reduce((sum, share) => sum + share, 0),
    vectors: totals.count,
    foreign,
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

/** Returns whether any entry lies in the periods. */
function markPeriods({ index, date }: ScoreBuffers, { periods, central, happening }: AskedTime): boolean {
  let any = false;
  const places = new Map(happening.map(({ kind, pk }, i) => [kind === "fact" ? pk : -pk, i]));
  const extra = central ? weights.askedTime : 0;
  for (let entry = 1; entry < index.size; entry++) {
    const [kind, time] = [index.kindBit[entry], index.time[entry] as number];
    const sign = kind === kindBits.fact ? 1 : kind === kindBits.event ? -1 : 0;
    const place = places.size > 0 ? places.get(sign * (index.sourcePk[entry] as number)) : undefined;
    let points = place === undefined ? 0 : extra + weights.happensThen * (1 + 1 / (1 + place));
    for (const { from, to } of periods)
      if (time >= from && time < to && kind !== kindBits.document) points ||= extra + weights.saidThen;
    date[entry] = (date[entry] as number) + points;
    any ||= points > 0 && kind !== 0;
  }
  return any;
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
  kinds = -1,
): void {
  const { marks, keyword, cosine, date } = buffers;
  const { substance, speaker, kindBit } = buffers.index;
  const { meanCosine, speaker: named, substance: perSubstance } = scales;
  const perKeyword = (weights.keyword + weights.wordsAround) * scales.perKeyword;
  const perCosine = (weights.meaning + weights.meaningAround / 2) * scales.perCosine;
  const { eligible } = visibility;
  const otherSpeaker = named === 0 ? 0 : weights.speaker;
  let floor = best.floor;
  for (let entry = marks.length - 1; entry > noEntry; entry--) {
    if (((kindBit[entry] as number) & kinds) === 0) continue;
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

/** Finds the turns with the nearest statements, and the facts with the nearest cues. */
function nearestStatements(buffers: ScoreBuffers, firstNumber: number, vector: Float32Array, best: TopScores): void {
  const { index, marks, cosine, statement } = buffers;
  index.statements?.scan(vector, statement.fill(noCosine));
  for (let entry = marks.length - 1; entry > noEntry; entry--) {
    const whole = cosine[entry] as number;
    // A turn of one statement has no second vector for it.
    if (statement[entry] === noCosine && (index.traits[entry] as number) & trait.states) statement[entry] = whole;
    const score = (statement[entry] as number) + turnShare * whole;
    if (score > best.floor && score > 0 && marks[entry] === visibility.eligible) best.add(firstNumber + entry, score);
  }
}

/** With no model there are no standing facts, and a rule shares no word with the requests that it governs. */
function nearestRules({ index, marks, cosine }: ScoreBuffers, firstNumber: number, best: TopScores): void {
  for (let entry = marks.length - 1; entry > noEntry; entry--) {
    if (((index.traits[entry] as number) & trait.instructs) === 0 || marks[entry] !== visibility.eligible) continue;
    if ((cosine[entry] as number) > best.floor) best.add(firstNumber + entry, cosine[entry] as number);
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
