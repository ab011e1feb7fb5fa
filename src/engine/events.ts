import { z } from "zod";
import { readCursor, toPage } from "../core/cursor.ts";
import { IngatError } from "../core/errors.ts";
import type { EventType, StoredEvent } from "../core/event.ts";
import { hasEntries, type JsonObject, present } from "../core/json.ts";
import type { SourceEvent } from "../core/proposal.ts";
import type { Scope } from "../core/scope.ts";
import type { Page } from "../core/shapes.ts";
import { formatOptionalTime, formatTime, type ZonedTime } from "../core/time.ts";
import { hasExpired } from "../store/conditions.ts";
import { eventsById, newestEvents } from "../store/events.ts";
import type { EventRow } from "../store/tables.ts";
import type { ScopeRef } from "./engine.ts";
import { existingScope } from "./scopes.ts";

export function isReadable(row: EventRow, now: number): boolean {
  return row.state !== "expired" && !hasExpired(row, now);
}

export function describeEvent(row: EventRow, scope: Scope): StoredEvent {
  return {
    id: row.id,
    scope,
    type: row.type,
    role: row.role,
    text: row.text,
    ...(row.payload !== null && { payload: JSON.parse(row.payload) }),
    metadata: JSON.parse(row.metadata),
    time: formatTime(row.time, row.utc_offset),
    recordedAt: formatTime(row.recorded_at),
    archived: row.state === "archived",
    ...present({
      speaker: row.speaker,
      session: row.session,
      position: row.position,
      expiresAt: formatOptionalTime(row.expires_at),
    }),
  };
}

export function asSource(row: EventRow): SourceEvent {
  return {
    key: row.pk,
    type: row.type,
    role: row.role,
    text: row.text,
    time: { ms: row.time, offset: row.utc_offset },
    ...present({ speaker: row.speaker, session: row.session, payload: row.payload && JSON.parse(row.payload) }),
  };
}

export async function getEvent(ref: ScopeRef, id: string): Promise<StoredEvent> {
  const scope = await existingScope(ref);
  const [row] = scope ? await eventsById(ref.engine.store.db, scope.pk, [id]) : [];
  if (!row || !isReadable(row, ref.engine.clock.now()))
    throw new IngatError("not_found", `There is no event "${id}" in this scope.`);
  return describeEvent(row, ref.scope);
}

export interface EventListOptions {
  types?: EventType[];
  session?: string;
  since?: ZonedTime;
  until?: ZonedTime;
  metadata?: JsonObject;
  archived?: boolean;
  limit: number;
  cursor?: string;
}

const positionShape = z.object({ time: z.int(), sequence: z.int() });

/** Newest first. */
export async function listEvents(ref: ScopeRef, options: EventListOptions): Promise<Page<StoredEvent>> {
  const { types, session, metadata, limit } = options;
  let before = readCursor(options.cursor, positionShape);
  const scope = await existingScope(ref);
  if (!scope) return { items: [] };
  const batch = metadata ? Math.max(limit + 1, 500) : limit + 1;
  const filter = {
    state: options.archived ? "archived" : "active",
    types,
    session,
    since: options.since?.ms,
    until: options.until?.ms,
    limit: batch,
  } as const;
  const rows: EventRow[] = [];
  while (rows.length <= limit) {
    const found = await newestEvents(ref.engine.store.db, scope.pk, ref.engine.clock.now(), { ...filter, before });
    rows.push(...found.filter((row) => !metadata || hasEntries(JSON.parse(row.metadata), metadata)));
    if (found.length < batch) break;
    before = found.at(-1);
  }
  return toPage(
    rows,
    limit,
    (row) => describeEvent(row, ref.scope),
    ({ time, sequence }) => ({ time, sequence }),
  );
}
