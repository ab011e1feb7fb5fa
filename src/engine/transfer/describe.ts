import { present } from "../../core/json.ts";
import type { Scope } from "../../core/scope.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import type { DocumentRow } from "../../store/knowledge/tables.ts";
import type { EventRow, JobRow, MemoryRow, RevisionRow, SessionRow } from "../../store/tables.ts";
import type { eventSources } from "../../store/transfer/read.ts";
import type { Written } from "./format.ts";

// Rows as records. Keys come in a fixed order, so that equal data gives equal lines.

const expiry = (row: { expires_at: number | null }) => present({ expiresAt: formatOptionalTime(row.expires_at) });

const lifetime = (row: { created_at: number; updated_at: number }) => ({
  createdAt: formatTime(row.created_at),
  updatedAt: formatTime(row.updated_at),
});

export function isLive(event: Pick<EventRow, "state" | "expires_at">, now: number): boolean {
  return event.state !== "expired" && !hasExpired(event, now);
}

export function sessionRecord(scope: Scope, row: SessionRow): Written<"session"> {
  return {
    record: "session",
    scope,
    id: row.id,
    state: JSON.parse(row.state),
    metadata: JSON.parse(row.metadata),
    annotations: JSON.parse(row.annotations),
    nextPosition: row.next_position,
    summarizedTo: row.summarized_to,
    archiveDue: row.archive_due === 1,
    ...lifetime(row),
    ...present({ endedAt: formatOptionalTime(row.ended_at) }),
    ...expiry(row),
  };
}

/** Of an expired event, swept or not, only what erasure needs: its id, its session and its place in time. */
export function eventRecord(scope: Scope, row: EventRow, now: number): Written<"event"> {
  const live = isLive(row, now);
  return {
    record: "event",
    scope,
    id: row.id,
    type: row.type,
    role: row.role,
    text: live ? row.text : "",
    ...(live && row.payload !== null && { payload: JSON.parse(row.payload) }),
    metadata: live ? JSON.parse(row.metadata) : {},
    ...present({ session: row.session }),
    ...(live && present({ position: row.position, speaker: row.speaker })),
    time: formatTime(row.time, row.utc_offset),
    sequence: row.sequence,
    learn: row.learnable === 1,
    ...(row.spent !== null && { spent: JSON.parse(row.spent) }),
    state: live ? row.state : "expired",
    recordedAt: formatTime(row.recorded_at),
    recalledAt: formatTime(row.recalled_at),
    ...(live && expiry(row)),
  };
}

type RevisionRecord = Written<"memory">["revisions"][number];

export function revisionRecord(
  row: RevisionRow,
  sources: Awaited<ReturnType<typeof eventSources>>,
  now: number,
): RevisionRecord {
  const restores = row.restores === null ? undefined : JSON.parse(row.restores);
  return {
    id: row.id,
    op: row.op,
    ...(row.fragment !== null && { fragment: JSON.parse(row.fragment) }),
    restates: row.restates === 1,
    ...(restores && {
      restores: { time: formatTime(restores.saidAt), sequence: restores.sequence, ordinal: restores.ordinal },
    }),
    ...(sources.every((event) => isLive(event, now)) && present({ context: row.context })),
    time: formatTime(row.said_at),
    sequence: row.sequence,
    ordinal: row.ordinal,
    ...present({ happenedOn: row.happened_on, job: row.job_id }),
    author: JSON.parse(row.author),
    labels: JSON.parse(row.labels),
    quotes: sources.flatMap(({ id, quote_start, quote_end }) =>
      quote_start === null || quote_end === null ? [] : { event: id, start: quote_start, end: quote_end },
    ),
    seen: sources.flatMap(({ id, quote_start }) => (quote_start === null ? id : [])),
    createdAt: formatTime(row.created_at),
    ...expiry(row),
  };
}

export function memoryRecord(scope: Scope, row: MemoryRow, revisions: RevisionRecord[]): Written<"memory"> {
  return {
    record: "memory",
    scope,
    id: row.id,
    kind: row.kind,
    ...present({ subject: row.subject, field: row.field }),
    value: JSON.parse(row.value ?? "null"),
    topics: JSON.parse(row.topics),
    metadata: JSON.parse(row.metadata),
    annotations: JSON.parse(row.annotations),
    archived: row.archived === 1,
    version: row.version,
    ...present({ historyFrom: formatOptionalTime(row.history_from) }),
    ...lifetime(row),
    recalledAt: formatTime(row.recalled_at),
    ...expiry(row),
    revisions,
  };
}

/** Without the error's message, which can echo an event. */
export function jobRecord(scope: Scope, row: JobRow, events: string[]): Written<"job"> {
  return {
    record: "job",
    scope,
    id: row.id,
    kind: row.kind,
    options: JSON.parse(row.options),
    events,
    ...present({ batch: row.batch, errorCode: row.error_code }),
    held: row.held === 1,
    parked: row.parked === 1,
    attempts: row.attempts,
    createdAt: formatTime(row.created_at),
    dueAt: formatTime(row.due_at),
  };
}

export function documentRecord(collection: string, row: DocumentRow): Written<"document"> {
  return {
    record: "document",
    collection,
    id: row.id,
    ...present({ title: row.title }),
    format: row.format,
    text: row.text,
    metadata: JSON.parse(row.metadata),
    ...lifetime(row),
  };
}
