import { unique } from "../../core/lists.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsById } from "../../store/events.ts";
import { type MemoryChange, memoryById } from "../../store/memories.ts";
import { insertRevision, revisionsOf } from "../../store/revisions.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import { erasedIds } from "../../store/tombstones.ts";
import { linkBasis, revisionPk } from "../../store/transfer/write.ts";
import { refold } from "../memories/refold.ts";
import { memoryInSlot, newMemory } from "../memories/slots.ts";
import type { ScopeWrite } from "../scopes.ts";
import { isLive } from "./describe.ts";
import type { Checked, Outcome } from "./format.ts";
import { flagOf, isPast } from "./restore-scope.ts";

type Revision = Checked<"memory">["revisions"][number];

const eventIdsOf = ({ quotes, seen }: Revision) => [...quotes.map(({ event }) => event), ...seen];

/** Adds the revisions that are missing, but none that came of an erased event, and folds again. */
export async function restoreMemory(write: ScopeWrite, record: Checked<"memory">, dryRun: boolean): Promise<Outcome> {
  const { tx, scope, now } = write;
  const { id, kind, subject, field } = record;
  if (isPast(record, now)) return "expired";
  const holder = await memoryById(tx, scope.bank, id);
  const byId = holder && !hasExpired(holder, now) ? holder : undefined;
  if (byId && (byId.scope_pk !== scope.pk || byId.kind !== kind)) {
    return { problem: `The memory id "${id}" belongs to another memory of this bank.` };
  }
  const slot = subject === undefined || field === undefined ? undefined : { kind, subject, field };
  const stored = byId ?? (slot && (await memoryInSlot(write, slot)));

  const known = new Set(stored && (await revisionsOf(tx, [stored.pk])).map((revision) => revision.id));
  const missing = [...new Map(record.revisions.map((revision) => [revision.id, revision])).values()].filter(
    // History that was swept here stays swept.
    (revision) => !known.has(revision.id) && !(stored && isPast(revision, now)),
  );
  const ids = unique(missing.flatMap(eventIdsOf));
  const events = new Map((await eventsById(tx, scope.pk, ids)).map((row) => [row.id, row]));
  const erased = await erasedIds(tx, scope, ids);
  const allowed = missing.filter((revision) => !eventIdsOf(revision).some((event) => erased.has(event)));
  const absent = allowed.flatMap(eventIdsOf).find((event) => !events.has(event));
  const says = ({ op, restores }: Revision) => op !== "clear" && !restores;
  if (!stored && allowed.length < missing.length && !allowed.some(says)) return "erased";
  // A dry run stored none of the events of earlier pages.
  if (dryRun && absent !== undefined) return "added";

  const sourced = allowed.filter((revision) => eventIdsOf(revision).every((event) => events.has(event)));
  const newer = !stored || record.updatedAt > stored.updated_at;
  if (sourced.length > 0 || (stored && newer && missing.length === 0)) {
    const memory = stored ?? (await newMemory(write, { id, kind, subject, field }));
    for (const revision of sourced) await addRevision(write, memory, revision, events);
    await refold(write, memory, {
      version: Math.max(record.version, memory.version + 1, ...sourced.map(({ ordinal }) => ordinal + 1)),
      ...(newer && detailsOf(record, now)),
      ...(!stored && { created_at: record.createdAt, history_from: record.historyFrom ?? null }),
    });
  }
  if (absent === undefined) return sourced.length > 0 ? "added" : "existing";
  return { problem: `A revision of the memory "${id}" came of the event "${absent}", which is missing.` };
}

function detailsOf(record: Checked<"memory">, now: number): MemoryChange {
  return {
    topics: JSON.stringify(record.topics),
    metadata: JSON.stringify(record.metadata),
    annotations: JSON.stringify(record.annotations),
    archived: flagOf(record.archived),
    updated_at: record.updatedAt,
    recalled_at: record.recalledAt ?? now,
    expires_at: record.expiresAt ?? null,
  };
}

async function addRevision(
  { tx, now }: ScopeWrite,
  memory: MemoryRow,
  revision: Revision,
  events: Map<string, EventRow>,
): Promise<void> {
  const { restores, quotes, seen } = revision;
  const eventOf = (id: string) => events.get(id) as EventRow;
  const place = restores && { saidAt: restores.time, sequence: restores.sequence, ordinal: restores.ordinal };
  await insertRevision(
    tx,
    {
      memory_pk: memory.pk,
      id: revision.id,
      // A rollback's own value is the fold's, and the one in the file may have been erased since.
      op: restores ? "clear" : revision.op,
      fragment: restores ? null : (JSON.stringify(revision.fragment) ?? null),
      restates: flagOf(revision.restates),
      restores: JSON.stringify(place) ?? null,
      standing: 0,
      context: eventIdsOf(revision).every((id) => isLive(eventOf(id), now)) ? (revision.context ?? null) : null,
      said_at: revision.time,
      sequence: revision.sequence,
      ordinal: revision.ordinal,
      happened_on: revision.happenedOn ?? null,
      author: JSON.stringify(revision.author),
      labels: JSON.stringify(revision.labels),
      job_id: revision.job ?? null,
      created_at: revision.createdAt,
      expires_at: revision.expiresAt ?? null,
    },
    [
      ...quotes.map(({ event, start, end }) => ({ event_pk: eventOf(event).pk, quote_start: start, quote_end: end })),
      ...seen.map((event) => ({ event_pk: eventOf(event).pk })),
    ],
  );
}

export async function restoreBasis({ tx, scope }: ScopeWrite, { memory, links }: Checked<"basis">): Promise<Outcome> {
  let outcome: Outcome = "existing";
  for (const { revision, from } of links) {
    const own = await revisionPk(tx, scope, memory, revision);
    const basis = await revisionPk(tx, scope, from.memory, from.revision);
    if (own !== undefined && basis !== undefined && (await linkBasis(tx, own, basis))) outcome = "added";
  }
  return outcome;
}
