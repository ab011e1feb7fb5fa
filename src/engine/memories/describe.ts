import { present } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import type { Change, Revision, StoredMemory } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { isInternal } from "../../core/slot.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsByPk } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { quotesOf, revisionsOf } from "../../store/revisions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import { isReadable } from "../events.ts";

export function describeMemory(row: MemoryRow, scope: Scope): StoredMemory {
  return {
    id: row.id,
    kind: row.kind,
    scope,
    value: JSON.parse(row.value ?? "null"),
    text: row.text,
    topics: JSON.parse(row.topics),
    metadata: JSON.parse(row.metadata),
    time: formatTime(row.said_at),
    createdAt: formatTime(row.created_at),
    updatedAt: formatTime(row.updated_at),
    state: row.value === null ? "deleted" : row.archived ? "archived" : "active",
    ...present({
      subject: row.subject,
      field: row.field,
      happenedOn: row.happened_on,
      expiresAt: formatOptionalTime(row.expires_at),
    }),
  };
}

/** Revisions of one memory, with their quotes cut from the events as they stand now. */
export async function describeRevisions(
  db: Db,
  memory: MemoryRow,
  rows: RevisionRow[],
  now: number,
): Promise<Revision[]> {
  const quotes = await quotesOf(
    db,
    rows.map((row) => row.pk),
  );
  const events = new Map(
    (await eventsByPk(db, [...new Set(quotes.map((quote) => quote.event_pk))])).map((event) => [event.pk, event]),
  );
  const quotesByRevision = groupBy(quotes, (quote) => quote.revision_pk);
  return rows.map((row) => {
    const cited = (quotesByRevision.get(row.pk) ?? []).flatMap(({ event_pk, start, end }) => {
      const event = events.get(event_pk);
      return event
        ? [{ event: event.id, start, end, ...(isReadable(event, now) && { text: event.text.slice(start, end) }) }]
        : [];
    });
    const context = cited.every((quote) => quote.text !== undefined) ? row.context : null;
    return {
      id: row.id,
      memory: memory.id,
      op: row.op,
      fragment: JSON.parse(row.fragment ?? "null"),
      value: JSON.parse(row.value ?? "null"),
      quotes: cited,
      time: formatTime(row.said_at),
      author: JSON.parse(row.author),
      labels: JSON.parse(row.labels),
      current: row.standing === 1,
      createdAt: formatTime(row.created_at),
      ...present({ context, happenedOn: row.happened_on, expiresAt: formatOptionalTime(row.expires_at) }),
    };
  });
}

/** What these revisions did to their memories. */
export async function describeChanges(db: Db, scope: Scope, made: RevisionRow[], now: number): Promise<Change[]> {
  const byMemory = groupBy(made, (row) => row.memory_pk);
  const memories = (await memoriesByPk(db, [...byMemory.keys()])).filter(
    (row) => !isInternal(row) && !hasExpired(row, now),
  );
  const changes = new Map<string, Change>();
  for (const memory of memories) {
    const history = await revisionsOf(db, [memory.pk]);
    for (const revision of await describeRevisions(db, memory, byMemory.get(memory.pk) ?? [], now)) {
      const index = history.findIndex((row) => row.id === revision.id);
      // Withdrawing what was never known is kept, in case it arrives late, but changes nothing.
      if (revision.value === null && (history[index - 1]?.value ?? null) === null) continue;
      const first = history.every((row) => row.value === null || row.ordinal >= (history[index]?.ordinal ?? 0));
      const action = revision.value === null ? "deleted" : first ? "created" : "updated";
      changes.set(revision.id, {
        action,
        memory: describeMemory(memory, scope),
        revision,
        ...present({ previous: history[index - 1]?.id }),
      });
    }
  }
  return made.flatMap((row) => changes.get(row.id) ?? []);
}
