import { randomUUID } from "node:crypto";
import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import type { CheckedEvent } from "../../core/event.ts";
import { sameJson } from "../../core/json.ts";
import type { LearnOptions } from "../../core/learn-options.ts";
import { groupBy, unique } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { isAhead } from "../../core/time.ts";
import { eventsById, eventsByPk, insertEvents, type NewEventRecord, scopePksOfEvents } from "../../store/events.ts";
import { lockScope } from "../../store/scopes.ts";
import { saveSession } from "../../store/sessions.ts";
import { type EventRecord, eventTable, type JobRecord } from "../../store/tables.ts";
import { erasedIds } from "../../store/tombstones.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { changeEvents } from "./archive.ts";
import { type ExpiryOptions, earliest, expiryOf } from "./expiry.ts";
import { noticeFixes } from "./fixes.ts";
import { queueLearning } from "./jobs.ts";
import { redactFields, redactJobOptions } from "./redaction.ts";
import { nextSequence, refuseAhead, type ScopeWrite, stamp, writeScope } from "./scope.ts";
import { openSession } from "./sessions.ts";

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
  /** The stored events, whether new or there before. */
  rows: EventRecord[];
  job: JobRecord | undefined;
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
  const learn = typeof options.learn === "object" ? await redactJobOptions(engine, options.learn) : options.learn;
  const recording = await writeScope(ref, (write) =>
    alongside(write, () => appendEvents(write, clean, { ...options, learn })),
  );
  if (recording.job) engine.worker.expect(recording.job);
  return recording;
}

export async function redactEvents<Event extends NewEvent>(engine: Engine, events: Event[]): Promise<Event[]> {
  const clean = [];
  for (const event of events) {
    await pauseIfBusy();
    clean.push(await redactFields(engine, eventTable, event));
  }
  return clean;
}

/** `record` inside the caller's transaction, for events that are already redacted. */
export async function appendEvents(write: ScopeWrite, events: NewEvent[], options: RecordOptions): Promise<Recording> {
  const { now } = write;
  const givenIds = unique(events.flatMap((event) => event.id ?? []));
  const stored = await eventsById(withExpired(write), givenIds);
  const erased = await erasedIds(write, givenIds);
  const origins = await liveOrigins(write, events);
  const known = new Map<string, NewEventRecord>(stored.map((event) => [event.id, event]));
  const expiresAt = expiryOf(options, now, write.bank.config.retention.eventTtl) ?? null;

  /** New events, and old ones that return to a transcript that was cleared. */
  const placed = new Set<NewEventRecord>();
  const admit = (given: NewEvent): Recorded => {
    const origin = given.origin === undefined ? undefined : origins.get(given.origin);
    const event = newEvent(write, given, options.learn !== false, earliest(expiresAt, origin?.expiresAt ?? null));
    const { id } = event;
    if (erased.has(id) || (given.origin !== undefined && !origin)) return { id, status: "erased" };
    const earlier = known.get(id);
    if (earlier) {
      if (hasExpired(earlier, now)) return { id, status: "duplicate" };
      if (options.onConflict !== "skip") refuseOtherContent(earlier, event);
      const cleared = earlier.session !== null && earlier.session === event.session && earlier.position === null;
      if (!cleared || placed.has(earlier)) return { id, status: "duplicate" };
    } else known.set(id, event);
    placed.add(earlier ?? event);
    return { id, status: "recorded" };
  };
  const results: Recorded[] = [];
  for (const portion of portionsOf(events)) {
    await pauseIfBusy();
    results.push(...portion.map(admit));
  }

  const fresh = [...placed].filter((event) => !("pk" in event));
  const first = fresh.length > 0 ? await nextSequence(write, fresh.length) : 0;
  for (const [index, event] of fresh.entries()) event.sequence = first + index;
  await placeInSessions(write, [...placed]);
  const rows: EventRecord[] = [];
  for (const portion of portionsOf(fresh)) {
    const inserted = await insertEvents(write, portion);
    await write.engine.index.put(write.db, write.scope.pk, { events: inserted });
    rows.push(...inserted);
  }
  for (const back of stored.filter((event) => placed.has(event)))
    await changeEvents(write, [back], { position: back.position });
  await noticeFixes(write, rows);
  const job =
    options.learn === false ? undefined : await queueLearning(write, rows, options.learn === true ? {} : options.learn);
  return { events: results, rows: [...stored, ...rows], job };
}

const largestPortion = { events: 200, characters: 500_000 };

/** Cuts a call's events up, so that no one statement holds the event loop for long. */
function* portionsOf<Event extends { text?: string }>(events: Event[]): Generator<Event[]> {
  let [start, characters] = [0, 0];
  for (const [index, { text = "" }] of events.entries()) {
    characters += text.length;
    const end = index + 1;
    if (end < events.length && end - start < largestPortion.events && characters < largestPortion.characters) continue;
    yield events.slice(start, end);
    [start, characters] = [end, 0];
  }
}

/** Locks the scopes that are copied from, or an erasure there could miss a copy that is being made. */
async function liveOrigins({ db, scope: own, now }: ScopeWrite, events: NewEvent[]): Promise<Map<number, EventRecord>> {
  const pks = unique(events.flatMap((event) => event.origin ?? []));
  const origins = new Map<number, EventRecord>();
  for (const pk of await scopePksOfEvents(db, own.bank, pks)) {
    const scope = await lockScope(db, { pk });
    for (const event of scope ? await eventsByPk({ db, scope, now }, pks) : []) origins.set(event.pk, event);
  }
  return origins;
}

function newEvent(write: ScopeWrite, given: NewEvent, learnable: boolean, expiresAt: number | null): NewEventRecord {
  const { scope, now } = write;
  refuseAhead(write, given.time);
  const { id = randomUUID(), type, role, speaker = null, text = "", payload, metadata = {}, session = null } = given;
  return {
    ...{ scopePk: scope.pk, id, type, role, speaker, text, payload, metadata, session, learnable, expiresAt },
    ...{ sequence: 0, position: null, expiredQuotes: null, state: "active", recordedAt: now, recalledAt: now },
    time: given.time?.ms ?? stamp(write),
    // After a write on a clock that was far ahead, the stamp only keeps the order.
    statedTime: !given.time && isAhead(stamp(write), now) ? now : null,
    restored: false,
    utcOffset: given.time?.offset ?? 0,
    originPk: given.origin ?? null,
  };
}

/** Time is not compared, since a client that retries often stamps its events again. */
function refuseOtherContent(stored: NewEventRecord, sent: NewEventRecord): void {
  const differs = (["text", "type", "role", "speaker", "session", "payload", "metadata"] as const).find(
    (field) => !sameJson(stored[field], sent[field]),
  );
  if (!differs) return;
  const message = `Event "${sent.id}" is already recorded with another ${differs}. Nothing in this call was stored.`;
  throw new IngatError("conflict", message);
}

/** Puts each turn at the end of its session, which is made or reopened as needed. */
async function placeInSessions(write: ScopeWrite, events: NewEventRecord[]): Promise<void> {
  for (const [id, turns] of groupBy(events, (event) => event.session)) {
    if (!id) continue;
    const session = await openSession(write, id);
    let { nextPosition } = session;
    for (const turn of turns) {
      turn.position = nextPosition++;
      turn.expiresAt = earliest(turn.expiresAt, session.expiresAt);
    }
    await saveSession(write, session.pk, { nextPosition, updatedAt: write.now, endedAt: null, archiveDue: false });
  }
}
