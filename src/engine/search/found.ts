import { overlap } from "../../core/expired-quotes.ts";
import { present } from "../../core/json.ts";
import { byPk, groupBy, unique } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { formatTime } from "../../core/time.ts";
import type { Candidate, Ranked } from "../../recall/candidate.ts";
import type { Found, Hit } from "../../recall/hit.ts";
import { Echoes, type FormerClaim } from "../../recall/outdated.ts";
import { pointsOf } from "../../recall/passages.ts";
import { shownText } from "../../recall/query.ts";
import { matchedWords } from "../../recall/text/analyse.ts";
import {
  type FoundEvent,
  type FoundMemory,
  type NamedScope,
  type Quote,
  readFormerClaims,
  readFoundEvents,
  readFoundMemories,
  readOnceQuoted,
  readQuotes,
  readSummarySpans,
} from "../../store/search/found.ts";
import type { Store } from "../../store/store.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { correctedFacts } from "./corrected.ts";
import { outcomesOf, timeOf } from "./entries.ts";

/** Older claims than these still mark the turns that they quoted, but not the texts that repeat them. */
const mostFormerClaims = 200;

/** Reads one scope's rows as hits: it marks what is no longer true, and leaves out what the user asked to have forgotten. */
export class HitReader {
  readonly scope: Scope;
  readonly named: NamedScope;
  readonly #engine: Engine;
  #echoes: Promise<Echoes> | undefined;
  #corrected: Promise<Set<number>> | undefined;

  constructor({ engine, bank, scope }: ScopeRef) {
    this.#engine = engine;
    this.scope = scope;
    this.named = { bank, key: scopeKey(scope), now: engine.clock.now() };
  }

  /** Reads the candidates' rows, so that what was erased or has expired since it was cached is never returned. */
  async candidates(candidates: Candidate[], query: string): Promise<Ranked[]> {
    const { store } = this.#engine;
    const pksOf = (events: boolean) =>
      candidates.filter(({ kind }) => (kind === "event") === events).map(({ pk }) => pk);
    const [events, rows] = await Promise.all([
      this.eventsByPk(pksOf(true)).then(byPk),
      readFoundMemories(store, this.named, pksOf(false)),
    ]);
    const points = await this.#points(rows.filter(({ kind }) => kind === "summary"));
    const memories = byPk(await this.memories(rows));
    return candidates.flatMap((candidate) => {
      const { kind, pk, score, similarity } = candidate;
      const found = (kind === "event" ? events : memories).get(pk);
      if (!found) return [];
      if (found.hit.kind === "summary") {
        found.points = bestPoints(points.get(pk) ?? [], candidate, query);
        const [best] = found.points;
        if (!best) return [];
        Object.assign(found.hit, { text: best.text }, best.outdated && { outdated: true });
      }
      found.hit.score = score;
      if (similarity !== undefined) found.hit.similarity = similarity;
      return Object.assign(found, { candidate });
    });
  }

  async eventsByPk(pks: number[]): Promise<Found[]> {
    return this.events(await readFoundEvents(this.#engine.store, this.named, pks));
  }

  async events(rows: FoundEvent[]): Promise<Found[]> {
    if (rows.length === 0) return [];
    const [quotes, echoes] = await Promise.all([this.#quotesOf(rows.map(({ pk }) => pk)), this.#readEchoes()]);
    const byEvent = groupBy(quotes, (quote) => quote.eventPk);
    return rows.flatMap((row) => foundEvent(row, this.scope, byEvent.get(row.pk) ?? [], echoes) ?? []);
  }

  /** A summary's points, without those that tell of what was to be forgotten. */
  async shownPoints(summary: Summary): Promise<string[]> {
    return ((await this.#points([summary])).get(summary.pk) ?? []).map(({ text }) => text);
  }

  async memories(rows: FoundMemory[]): Promise<Found[]> {
    const correctable = rows.some(({ kind, standing }) => kind === "fact" && !standing);
    const corrected = correctable ? await this.#readCorrected() : undefined;
    return rows.map((row) => {
      const found = this.memory(row);
      if (corrected?.has(row.pk)) found.hit.outdated = true;
      return found;
    });
  }

  memory(row: FoundMemory): Found {
    const { kind, subject, field, happenedOn, endsOn } = row;
    const hit: Hit = {
      kind,
      id: row.id,
      scope: { ...this.scope },
      text: row.text,
      time: formatTime(row.saidAt),
      score: 0,
      metadata: row.metadata,
      ...present(kind === "summary" ? { session: subject } : { subject, field, happenedOn, endsOn }),
    };
    if (row.standing) hit.standing = true;
    if (row.archived) hit.archived = true;
    return { hit, pk: row.pk, quotes: [], sequence: 0, outcomes: kind === "procedure" ? outcomesOf(row) : undefined };
  }

  #readCorrected(): Promise<Set<number>> {
    this.#corrected ??= correctedFacts(this.#engine.store, this.named);
    return this.#corrected;
  }

  async #quotesOf(eventPks: number[]): Promise<Quote[]> {
    const quotes = await readQuotes(this.#engine.store, eventPks);
    const corrected = quotes.length > 0 ? await this.#readCorrected() : undefined;
    return quotes.map((quote) => (corrected?.has(quote.memoryPk) ? { ...quote, holds: 0 } : quote));
  }

  #readEchoes(): Promise<Echoes> {
    this.#echoes ??= formerClaims(this.#engine.store, this.named).then((claims) => new Echoes(claims));
    return this.#echoes;
  }

  /** A point stands in for the words that it quotes, so it is outdated or forgotten when they are. */
  async #points(summaries: Summary[]): Promise<Map<number, Point[]>> {
    if (summaries.length === 0) return new Map();
    const { store } = this.#engine;
    const spans = await readSummarySpans(
      store.db,
      summaries.map(({ pk }) => pk),
    );
    const [quotes, echoes] = await Promise.all([
      this.#quotesOf(unique(spans.map(({ eventPk }) => eventPk))),
      this.#readEchoes(),
    ]);
    const former = quotes.filter(({ holds }) => !holds);
    return new Map(
      summaries.map(({ pk, text: all, saidAt }) => {
        const texts = pointsOf(all);
        const points = texts.flatMap((text, place) => {
          // A summary of format 1 does not say which point a quote supports.
          const own = spans.filter(({ memoryPk, point }) => memoryPk === pk && (point === place || texts.length === 1));
          const quoted = former.filter((quote) =>
            own.some((span) => span.eventPk === quote.eventPk && overlap(quote, span)),
          );
          const expired = own.flatMap(
            (span) => span.expiredQuotes?.filter((quote) => quote.outdated && overlap(quote, span)) ?? [],
          );
          const claims = [...quoted, ...expired, ...echoes.in(text, saidAt, true).map(({ claim }) => claim)];
          return claims.some(({ forgotten }) => forgotten) ? [] : { text, place, outdated: claims.length > 0 };
        });
        return [pk, points];
      }),
    );
  }
}

async function formerClaims(store: Store, scope: NamedScope): Promise<FormerClaim[]> {
  const [stored, turns] = await Promise.all([
    readFormerClaims(store, scope, mostFormerClaims),
    readOnceQuoted(store, scope, 5 * mostFormerClaims),
  ]);
  // Of a claim that has expired, only the words that it quoted are left. The last turn to quote one asked to forget it.
  const asked = Math.max(
    ...turns.filter((turn) => turn.expiredQuotes?.some(({ forgotten }) => forgotten)).map(({ time }) => time),
  );
  const expired = turns.flatMap(({ pk, text, time, session, position, sequence, expiredQuotes }) =>
    (expiredQuotes ?? [])
      .filter(({ outdated, forgotten }) => outdated || forgotten)
      .map(({ start, end, forgotten = false }) => ({
        text: text.slice(start, end),
        current: "",
        until: forgotten ? asked : time,
        correctedBy: null,
        forgotten,
        turn: { pk, session, place: position ?? sequence },
      })),
  );
  const claims = stored.map(({ eventPk, session, place, forgotten, ...rest }) => ({
    ...rest,
    forgotten: forgotten === 1,
    turn: eventPk === null ? undefined : { pk: eventPk, session, place: place ?? 0 },
  }));
  return [...claims, ...expired];
}

type Summary = Pick<FoundMemory, "pk" | "text" | "saidAt">;
type Point = { text: string; place: number; outdated: boolean };

/** The point that best matches the query, and any others that match as well. */
function bestPoints(points: Point[], { windows, leastSimilarity, timely }: Candidate, query: string): Point[] {
  const scored = points.map((point) => {
    const [words, cosine] = [matchedWords(query, point.text).length, windows[point.place] ?? 0];
    return { point, score: words / 4 + cosine, matches: timely || words > 0 || cosine >= leastSimilarity };
  });
  return scored.sort((a, b) => b.score - a.score).flatMap(({ point, matches }, i) => (matches || i === 0 ? point : []));
}

/** Undefined for a turn that says or answers something that was to be forgotten. */
function foundEvent(row: FoundEvent, scope: Scope, stored: Quote[], echoes: Echoes): Found | undefined {
  const text = shownText(row.text);
  const inShown = <Span extends { start: number; end: number }>(span: Span): Span => {
    if (text.length === row.text.length) return span;
    const start = shownText(row.text.slice(0, span.start)).length;
    return { ...span, start, end: start + span.end - span.start };
  };
  const quotes = stored.map(inShown);
  const generated = row.role !== "user";
  const current = (span: { start: number; end: number }) => quotes.some((quote) => quote.holds && overlap(quote, span));
  const repeats = echoes.in(text, row.time, generated).filter((span) => span.claim.forgotten || !current(span));
  const answered =
    row.role === "assistant" && !row.speaker ? echoes.answeredAt(row.session, row.position ?? row.sequence) : [];
  const claims = [...echoes.quoting(row.pk), ...repeats.map(({ claim }) => claim), ...answered];
  if ([...claims, ...quotes, ...(row.expiredQuotes ?? [])].some(({ forgotten }) => forgotten)) return undefined;

  const hit: Hit = {
    kind: "event",
    id: row.id,
    scope: { ...scope },
    text,
    time: formatTime(timeOf(row), row.utcOffset),
    score: 0,
    metadata: row.metadata,
    type: row.type,
    role: row.role,
  };
  if (row.speaker !== null) hit.speaker = row.speaker;
  if (row.session !== null) hit.session = row.session;
  if (row.state === "archived") hit.archived = true;
  const found: Found = { hit, pk: row.pk, quotes, sequence: row.sequence };
  const expired = (row.expiredQuotes ?? []).filter(({ outdated }) => outdated).map(inShown);
  const spans = [...quotes.filter(({ holds }) => !holds), ...expired, ...repeats];
  if (spans.length + answered.length === 0) return found;
  hit.outdated = true;
  // The rest of a reply builds on what it repeats.
  const stale = generated ? [{ start: 0, end: text.length }] : spans;
  return {
    ...found,
    stale: { spans: stale, correctedBy: unique(claims.flatMap(({ correctedBy }) => correctedBy ?? [])) },
  };
}

export function noteRecalled({ index }: Engine, found: Found[]): void {
  const stored = found.filter(({ hit }) => hit.kind !== "document");
  const pks = (events: boolean) => stored.filter(({ hit }) => (hit.kind === "event") === events).map(({ pk }) => pk);
  index.noteRecalls("events", pks(true));
  index.noteRecalls("memories", pks(false));
}
