import { overlap } from "../../core/expired-quotes.ts";
import { present } from "../../core/json.ts";
import { groupBy, unique } from "../../core/lists.ts";
import { withoutRecalled } from "../../core/recalled.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { formatTime } from "../../core/time.ts";
import type { Candidate } from "../../recall/candidate.ts";
import type { Hit } from "../../recall/hit.ts";
import {
  type FoundEvent,
  type FoundMemory,
  type Quote,
  readFoundEvents,
  readFoundMemories,
  readQuotes,
  readSummarySpans,
} from "../../store/search/found.ts";
import type { Store } from "../../store/store.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { outcomesOf } from "./entries.ts";

/** A hit, with what the engine knows about it and callers do not see. */
export interface Found {
  hit: Hit;
  /** Its key in its own table. */
  pk: number;
  /** For an event: where memories quote it, and its order of arrival. */
  quotes: Quote[];
  sequence: number;
  outcomes?: { successes: number; failures: number };
}

export type Ranked = Found & { candidate: Candidate };

export function foundEvent(row: FoundEvent, scope: Scope, quotes: Quote[] = []): Found {
  const hit: Hit = {
    kind: "event",
    id: row.id,
    scope: { ...scope },
    text: withoutRecalled(row.text),
    time: formatTime(row.time, row.utcOffset),
    score: 0,
    metadata: row.metadata,
    type: row.type,
    role: row.role,
  };
  if (row.speaker !== null) hit.speaker = row.speaker;
  if (row.session !== null) hit.session = row.session;
  if (row.state === "archived") hit.archived = true;
  if (quotes.some((quote) => !quote.holds) || row.expiredQuotes?.some((quote) => quote.outdated)) hit.outdated = true;
  return { hit, pk: row.pk, quotes, sequence: row.sequence };
}

function foundMemory(row: FoundMemory, scope: Scope): Found {
  const { kind, subject, field } = row;
  const hit: Hit = {
    kind,
    id: row.id,
    scope: { ...scope },
    text: row.text,
    time: formatTime(row.saidAt),
    score: 0,
    metadata: row.metadata,
    ...present(kind === "summary" ? { session: subject } : { subject, field, happenedOn: row.happenedOn }),
  };
  if (row.archived) hit.archived = true;
  return { hit, pk: row.pk, quotes: [], sequence: 0, outcomes: kind === "procedure" ? outcomesOf(row) : undefined };
}

/** Reads the candidates' rows, so that what was erased or has expired since it was cached is never returned. */
export async function readCandidates({ engine, bank, scope }: ScopeRef, candidates: Candidate[]): Promise<Ranked[]> {
  const { store, clock } = engine;
  const named = { bank, key: scopeKey(scope) };
  const eventPks = candidates.filter(({ kind }) => kind === "event").map(({ pk }) => pk);
  const memoryPks = candidates.filter(({ kind }) => kind !== "event").map(({ pk }) => pk);
  const [events, quotes, memories] = await Promise.all([
    readFoundEvents(store, named, eventPks, clock.now()).then(byPk),
    readQuotes(store, eventPks).then((rows) => groupBy(rows, (quote) => quote.eventPk)),
    readFoundMemories(store, named, memoryPks, clock.now()).then(byPk),
  ]);
  const summaryPks = candidates.filter(({ kind }) => kind === "summary").map(({ pk }) => pk);
  const outdated = summaryPks.length > 0 ? await outdatedSummaries(store, summaryPks) : [];
  return candidates.flatMap((candidate) => {
    const { kind, pk, score, similarity } = candidate;
    const event = kind === "event" ? events.get(pk) : undefined;
    const memory = kind === "event" ? undefined : memories.get(pk);
    const found = event ? foundEvent(event, scope, quotes.get(pk)) : memory && foundMemory(memory, scope);
    if (!found) return [];
    found.hit.score = score;
    if (memory && outdated.includes(pk)) found.hit.outdated = true;
    if (similarity !== undefined) found.hit.similarity = similarity;
    return Object.assign(found, { candidate });
  });
}

/** A summary stands in for its turns, so it is outdated when words that it quotes are. */
async function outdatedSummaries(store: Store, pks: number[]): Promise<number[]> {
  const spans = await readSummarySpans(store.db, pks);
  const quotes = await readQuotes(store, unique(spans.map(({ eventPk }) => eventPk)));
  const isOutdated = (span: (typeof spans)[number]) =>
    quotes.some((quote) => !quote.holds && quote.eventPk === span.eventPk && overlap(quote, span)) ||
    span.expiredQuotes?.some((quote) => quote.outdated && overlap(quote, span));
  return spans.filter(isOutdated).map(({ memoryPk }) => memoryPk);
}

function byPk<Row extends { pk: number }>(rows: Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.pk, row]));
}

export function noteRecalled({ index }: Engine, found: Found[]): void {
  const stored = found.filter(({ hit }) => hit.kind !== "document");
  const pks = (events: boolean) => stored.filter(({ hit }) => (hit.kind === "event") === events).map(({ pk }) => pk);
  index.noteRecalls("events", pks(true));
  index.noteRecalls("memories", pks(false));
}
