import { randomUUID } from "node:crypto";
import { z } from "zod";
import { IngatError } from "../core/errors.ts";
import type { CheckedEvent } from "../core/event.ts";
import { canonicalJson } from "../core/json.ts";
import type { LearnOptions } from "../core/learn-options.ts";
import { groupBy } from "../core/lists.ts";
import { storable } from "../core/text.ts";
import { eventsById, insertEvents, type NewEventRow } from "../store/events.ts";
import { reservePositions } from "../store/sessions.ts";
import type { EventRow, JobRow } from "../store/tables.ts";
import { erasedIds } from "../store/tombstones.ts";
import type { Engine, ScopeRef } from "./engine.ts";
import { type ExpiryOptions, expiryOf } from "./expiry.ts";
import { queueLearning } from "./learning/enqueue.ts";
import { redacted } from "./redaction.ts";
import { nextSequence, type ScopeWrite, writeScope } from "./scopes.ts";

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

/** Stores events, their index entries and their learning job in one transaction. */
export async function record(ref: ScopeRef, events: NewEvent[], options: RecordOptions = {}): Promise<Recording> {
  const { engine } = ref;
  const clean = await redactEvents(engine, events);
  const { learn } = options;
  const cleanLearn = typeof learn === "object" ? { ...learn, metadata: await redacted(engine, learn.metadata) } : learn;
  const recording = await writeScope(ref, (write) => appendEvents(write, clean, { ...options, learn: cleanLearn }));
  if (recording.job) engine.worker.expect(recording.job);
  return recording;
}

export async function redactEvents(engine: Engine, events: NewEvent[]): Promise<NewEvent[]> {
  if (!engine.redact) return events;
  const clean = [];
  for (const event of events) {
    const text = storable(await redacted(engine, event.text ?? ""));
    clean.push({
      ...event,
      text,
      payload: await redacted(engine, event.payload),
      metadata: await redacted(engine, event.metadata),
    });
  }
  return clean;
}

/** `record` inside the caller's transaction, for events that are already redacted. */
export async function appendEvents(write: ScopeWrite, events: NewEvent[], options: RecordOptions): Promise<Recording> {
  const { tx, scope, now } = write;
  const givenIds = [...new Set(events.flatMap((event) => event.id ?? []))];
  const stored = await eventsById(tx, scope.pk, givenIds);
  const erased = await erasedIds(tx, scope, givenIds);
  const known = new Map<string, NewEventRow>(stored.map((row) => [row.id, row]));
  const expiresAt = expiryOf(options, now, write.bank.config.retention.eventTtl) ?? null;

  const fresh: NewEventRow[] = [];
  const results = events.map((event): Recorded => {
    const row = { ...toRow(event, write), learnable: options.learn === false ? 0 : 1, expires_at: expiresAt } as const;
    if (erased.has(row.id)) return { id: row.id, status: "erased" };
    const twin = known.get(row.id);
    if (twin && options.onConflict !== "skip") refuseOtherContent(twin, row);
    if (twin) return { id: row.id, status: "duplicate" };
    known.set(row.id, row);
    fresh.push(row);
    return { id: row.id, status: "recorded" };
  });

  await place(write, fresh);
  const rows = await insertEvents(tx, fresh);
  if (rows.length > 0) await write.engine.index.put(tx, scope.pk, { events: rows });
  const job =
    options.learn === false ? undefined : await queueLearning(write, rows, options.learn === true ? {} : options.learn);
  return { events: results, rows: [...stored, ...rows], job };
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
    state: "active",
    recorded_at: now,
    recalled_at: now,
  } as const;
}

/** Time is not compared, since a client that retries often stamps its events again. */
function refuseOtherContent(stored: NewEventRow, sent: NewEventRow): void {
  if (stored.state === "expired") return;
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

/** Gives each new event its order of arrival, and its position in its session. */
async function place(write: ScopeWrite, rows: NewEventRow[]): Promise<void> {
  if (rows.length === 0) return;
  let sequence = await nextSequence(write, rows.length);
  for (const row of rows) row.sequence = sequence++;
  for (const [session, turns] of groupBy(rows, (row) => row.session)) {
    if (!session) continue;
    let position = await reservePositions(write.tx, write.scope.pk, session, turns.length, write.now);
    for (const turn of turns) turn.position = position++;
  }
}
