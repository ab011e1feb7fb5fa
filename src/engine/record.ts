import { randomUUID } from "node:crypto";
import { z } from "zod";
import { IngatError } from "../core/errors.ts";
import type { CheckedEvent } from "../core/event.ts";
import { canonicalJson } from "../core/json.ts";
import type { LearnOptions } from "../core/learn-options.ts";
import { groupBy, unique } from "../core/lists.ts";
import { eventsById, eventsByPk, insertEvents, type NewEventRow } from "../store/events.ts";
import { lockScope } from "../store/scopes.ts";
import { saveSession } from "../store/sessions.ts";
import type { EventRow, JobRow } from "../store/tables.ts";
import { erasedIds } from "../store/tombstones.ts";
import type { Engine, ScopeRef } from "./engine.ts";
import { isReadable } from "./events.ts";
import { type ExpiryOptions, expiryOf } from "./expiry.ts";
import { queueLearning } from "./learning/enqueue.ts";
import { changeEvents } from "./lifecycle/archive.ts";
import { redacted } from "./redaction.ts";
import { nextSequence, type ScopeWrite, writeScope } from "./scopes.ts";
import { earliest, openSession } from "./sessions/sessions.ts";

export const recordedResult = z.object({
  id: z.string(),
  /** `duplicate` and `erased` stored nothing: the id was there already, or has been erased. */
  status: z.enum(["recorded", "duplicate", "erased"]),
});
export type Recorded = z.infer<typeof recordedResult>;

export interface RecordOptions extends ExpiryOptions {
  learn?: boolean | LearnOptions;
  onConflict?: "error" | "skip";
}

/** `origin` is the key of an event that this one copies. */
export type NewEvent = CheckedEvent & { origin?: number };

export interface Recording {
  events: Recorded[];
  /** The stored rows of the events, whether new or there before. */
  rows: EventRow[];
  job: JobRow | undefined;
}

/** Stores events, their index entries and their learning job in one transaction, which `alongside` can join. */
export async function record(
  ref: ScopeRef,
  events: NewEvent[],
  options: RecordOptions = {},
  alongside: (write: ScopeWrite, append: () => Promise<Recording>) => Promise<Recording> = (_, append) => append(),
): Promise<Recording> {
  const { engine } = ref;
  const clean = await redactEvents(engine, events);
  const learn = typeof options.learn === "object" ? await redactLearning(engine, options.learn) : options.learn;
  const recording = await writeScope(ref, (write) =>
    alongside(write, () => appendEvents(write, clean, { ...options, learn })),
  );
  if (recording.job) engine.worker.expect(recording.job);
  return recording;
}

async function redactLearning(engine: Engine, learn: LearnOptions): Promise<LearnOptions> {
  return { ...learn, metadata: await redacted(engine, learn.metadata), labels: await redacted(engine, learn.labels) };
}

export async function redactEvents<Event extends NewEvent>(engine: Engine, events: Event[]): Promise<Event[]> {
  if (!engine.redact) return events;
  const clean = [];
  for (const event of events) {
    clean.push({
      ...event,
      text: await redacted(engine, event.text),
      speaker: await redacted(engine, event.speaker),
      payload: await redacted(engine, event.payload),
      metadata: await redacted(engine, event.metadata),
    });
  }
  return clean;
}

/** `record` inside the caller's transaction, for events that are already redacted. */
export async function appendEvents(write: ScopeWrite, events: NewEvent[], options: RecordOptions): Promise<Recording> {
  const { tx, scope, now } = write;
  const givenIds = unique(events.flatMap((event) => event.id ?? []));
  const stored = await eventsById(tx, scope.pk, givenIds);
  const erased = await erasedIds(tx, scope, givenIds);
  const origins = await liveOrigins(write, events);
  const known = new Map<string, NewEventRow>(stored.map((row) => [row.id, row]));
  const expiresAt = expiryOf(options, now, write.bank.config.retention.eventTtl) ?? null;

  /** New events, and old ones that return to a transcript that was cleared. */
  const placed = new Set<NewEventRow>();
  const results = events.map((event): Recorded => {
    const origin = event.origin === undefined ? undefined : origins.get(event.origin);
    const expires_at = earliest(expiresAt, origin?.expires_at ?? null);
    const row = { ...toRow(event, write), learnable: options.learn === false ? 0 : 1, expires_at } as const;
    if (erased.has(row.id) || (event.origin !== undefined && !origin)) return { id: row.id, status: "erased" };
    const twin = known.get(row.id);
    if (twin) {
      if (!isReadable(twin as EventRow, now)) return { id: row.id, status: "duplicate" };
      if (options.onConflict !== "skip") refuseOtherContent(twin, row);
      const cleared = twin.session !== null && twin.session === row.session && twin.position === null;
      if (!cleared || placed.has(twin)) return { id: row.id, status: "duplicate" };
    } else known.set(row.id, row);
    placed.add(twin ?? row);
    return { id: row.id, status: "recorded" };
  });

  const fresh = [...placed].filter((row) => row.pk === undefined);
  await number(write, fresh);
  await place(write, [...placed]);
  const rows = await insertEvents(tx, fresh);
  if (rows.length > 0) await write.engine.index.put(tx, scope.pk, { events: rows });
  for (const back of stored.filter((row) => placed.has(row)))
    await changeEvents(write, [back], { position: back.position });
  const job =
    options.learn === false ? undefined : await queueLearning(write, rows, options.learn === true ? {} : options.learn);
  return { events: results, rows: [...stored, ...rows], job };
}

/** Locks the scopes that are copied from, or an erasure there could miss a copy that is being made. */
async function liveOrigins({ tx, now }: ScopeWrite, events: NewEvent[]): Promise<Map<number, EventRow>> {
  const pks = unique(events.flatMap((event) => event.origin ?? []));
  for (const pk of unique((await eventsByPk(tx, pks)).map((row) => row.scope_pk))) await lockScope(tx, { pk });
  return new Map((await eventsByPk(tx, pks)).filter((row) => isReadable(row, now)).map((row) => [row.pk, row]));
}

function toRow(event: NewEvent, { scope, now }: ScopeWrite) {
  return {
    scope_pk: scope.pk,
    id: event.id ?? randomUUID(),
    sequence: 0,
    type: event.type,
    role: event.role,
    speaker: event.speaker ?? null,
    text: event.text ?? "",
    payload: event.payload === undefined ? null : JSON.stringify(event.payload),
    metadata: JSON.stringify(event.metadata ?? {}),
    session: event.session ?? null,
    position: null,
    time: event.time?.ms ?? now,
    utc_offset: event.time?.offset ?? 0,
    origin_pk: event.origin ?? null,
    spent: null,
    state: "active",
    recorded_at: now,
    recalled_at: now,
  } as const;
}

/** Time is not compared, since a client that retries often stamps its events again. */
function refuseOtherContent(stored: NewEventRow, sent: NewEventRow): void {
  const differs =
    (["text", "type", "role", "speaker", "session"] as const).find((field) => stored[field] !== sent[field]) ??
    (["payload", "metadata"] as const).find((field) => !sameJson(stored[field], sent[field]));
  if (differs)
    throw new IngatError(
      "conflict",
      `Event "${sent.id}" is already recorded with another ${differs}. Nothing in this call was stored.`,
    );
}

function sameJson(a: string | null | undefined, b: string | null | undefined): boolean {
  return a === b || canonicalJson(JSON.parse(a ?? "null")) === canonicalJson(JSON.parse(b ?? "null"));
}

/** Gives each new event its order of arrival. */
async function number(write: ScopeWrite, rows: NewEventRow[]): Promise<void> {
  if (rows.length === 0) return;
  let sequence = await nextSequence(write, rows.length);
  for (const row of rows) row.sequence = sequence++;
}

/** Puts each turn at the end of its session, which is made or reopened as needed. */
async function place(write: ScopeWrite, rows: NewEventRow[]): Promise<void> {
  for (const [id, turns] of groupBy(rows, (row) => row.session)) {
    if (!id) continue;
    const session = await openSession(write, id);
    let next_position = session.next_position;
    for (const turn of turns) {
      turn.position = next_position++;
      turn.expires_at = earliest(turn.expires_at ?? null, session.expires_at);
    }
    await saveSession(write.tx, session.pk, { next_position, updated_at: write.now, ended_at: null, archive_due: 0 });
  }
}
