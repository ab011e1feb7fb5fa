import { z } from "zod";
import { readCursor, toPage } from "../core/cursor.ts";
import { IngatError } from "../core/errors.ts";
import type { StoredEvent } from "../core/event.ts";
import { hasEntries, type JsonObject, present } from "../core/json.ts";
import type { SourceEvent } from "../core/proposal.ts";
import type { Scope } from "../core/scope.ts";
import type { Page } from "../core/shapes.ts";
import { formatOptionalTime, formatTime, type ZonedTime } from "../core/time.ts";
import { type EventQuery, eventsById, newestEvents } from "../store/events.ts";
import type { EventRecord } from "../store/tables.ts";
import type { ScopeRef } from "./engine.ts";
import { viewOf } from "./write/scope.ts";

export function describeEvent(event: EventRecord, scope: Scope): StoredEvent {
  const { id, type, role, text, payload, metadata, speaker, session, position } = event;
  return {
    id,
    scope,
    type,
    role,
    text,
    ...(payload !== undefined && { payload }),
    metadata,
    time: formatTime(event.statedTime ?? event.time, event.utcOffset),
    recordedAt: formatTime(event.recordedAt),
    archived: event.state === "archived",
    ...present({ speaker, session, position, expiresAt: formatOptionalTime(event.expiresAt) }),
  };
}

/** An event as a model's prompts see it. */
export function asSource({
  pk,
  statedTime,
  type,
  role,
  text,
  time,
  utcOffset,
  speaker,
  session,
  payload,
}: EventRecord): SourceEvent {
  return {
    key: pk,
    type,
    role,
    text,
    time: { ms: Math.min(time, statedTime ?? time), offset: utcOffset },
    ...present({ speaker, session, payload }),
  };
}

/** The one that was said last. */
export function lastSaid(events: EventRecord[]): EventRecord {
  return events.reduce((a, b) => (inOrderSaid(b, a) > 0 ? b : a));
}

export const inOrderSaid = (a: EventRecord, b: EventRecord) => a.time - b.time || a.sequence - b.sequence;

export async function getEvent(ref: ScopeRef, id: string): Promise<StoredEvent> {
  const [event] = await eventsById(await viewOf(ref), [id]);
  if (!event) throw new IngatError("not_found", `There is no event "${id}" in this scope.`);
  return describeEvent(event, ref.scope);
}

export interface EventListOptions extends Pick<EventQuery, "types" | "session" | "limit"> {
  since?: ZonedTime;
  until?: ZonedTime;
  metadata?: JsonObject;
  archived?: boolean;
  cursor?: string;
}

const positionShape = z.object({ time: z.int(), sequence: z.int() });

/** Newest first. */
export async function listEvents(ref: ScopeRef, options: EventListOptions): Promise<Page<StoredEvent>> {
  const { types, session, metadata, limit, since, until } = options;
  let before = readCursor(options.cursor, positionShape);
  const view = await viewOf(ref);
  const batch = metadata ? Math.max(limit + 1, 500) : limit + 1;
  const state = options.archived ? "archived" : "active";
  const events: EventRecord[] = [];
  while (events.length <= limit) {
    const filter = { types, session, since: since?.ms, until: until?.ms, before };
    const found = await newestEvents(view, { ...filter, state, limit: batch });
    events.push(...found.filter((event) => !metadata || hasEntries(event.metadata, metadata)));
    if (found.length < batch) break;
    before = found.at(-1);
  }
  return toPage(
    events,
    limit,
    (event) => describeEvent(event, ref.scope),
    ({ time, sequence }) => ({ time, sequence }),
  );
}
