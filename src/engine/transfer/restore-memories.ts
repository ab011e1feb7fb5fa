import { isAttribute } from "../../core/kinds.ts";
import { unique } from "../../core/lists.ts";
import { eventsById } from "../../store/events.ts";
import { holderOfMemoryId, memoryById } from "../../store/memories.ts";
import { insertRevision, insertSources, revisionsOf, sourcesOf } from "../../store/revisions.ts";
import { type EventRecord, type MemoryRecord, memoryTable, revisionTable, sourceTable } from "../../store/tables.ts";
import { claimName, erasedIds, wasErased } from "../../store/tombstones.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import { isStored, newMemory, subjectAt } from "../write/claims.ts";
import { refold, refoldQuietly } from "../write/fold.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { fromExport } from "./columns.ts";
import type { Checked, Outcome } from "./format.ts";

type ExportedRevision = Checked<"memory">["revisions"][number];

const eventIdsOf = ({ quotes, seen }: ExportedRevision) => [...quotes.map(({ event }) => event), ...seen];

/** Adds the revisions that are missing, but none that was erased, and folds again. */
export async function restoreMemory(write: ScopeWrite, record: Checked<"memory">, dryRun: boolean): Promise<Outcome> {
  const { now } = write;
  const { id, kind, subject, field } = record;
  if (hasExpired(record, now)) return "expired";
  const holder = await holderOfMemoryId(write.db, write.scope.bank, id);
  const byId = await memoryById(write, id);
  if (holder && !hasExpired(holder, now) && byId?.kind !== kind) {
    return { problem: `The memory id "${id}" belongs to another memory of this bank.` };
  }
  const addressed = subject !== undefined && field !== undefined;
  const found = byId ?? (addressed ? await subjectAt(write, { kind, subject, field }) : undefined);
  const stored = found && isStored(found) ? found : undefined;

  const known = new Set(stored && (await revisionsOf(write, [stored.pk])).map((revision) => revision.id));
  const missing = [...new Map(record.revisions.map((revision) => [revision.id, revision])).values()].filter(
    // History that was swept here stays swept.
    (revision) => !known.has(revision.id) && !(stored && hasExpired(revision, now)),
  );
  const ids = unique(missing.flatMap(eventIdsOf));
  const events = new Map((await eventsById(withExpired(write), ids)).map((event) => [event.id, event]));
  const erased = await erasedIds(write, ids);
  const names = missing.map((revision) => claimName(record, revision));
  const erasedClaims = await erasedIds(write, names);
  // An erasure leaves no tombstone for a claim that the sweep had already taken.
  const wentWhole = await wasErased(write, ["memory", id], record.createdAt);
  const allowed = missing.filter(
    (revision, index) =>
      !erasedClaims.has(names[index]) &&
      !(wentWhole && hasExpired(revision, now)) &&
      !eventIdsOf(revision).some((event) => erased.has(event)),
  );
  const absent = allowed.flatMap(eventIdsOf).find((event) => !events.has(event));
  const says = ({ op, restores }: ExportedRevision) => op !== "clear" && !restores;
  if (!stored && allowed.length < missing.length && !allowed.some(says)) return "erased";
  // A dry run stored none of the events of earlier pages.
  if (dryRun && absent !== undefined) return "added";

  const sourced = allowed.filter((revision) => eventIdsOf(revision).every((event) => events.has(event)));
  const newer = !stored || record.updatedAt > stored.updatedAt;
  if (sourced.length > 0 || (stored && newer && missing.length === 0)) {
    const memory = stored ?? (await newMemory(write, { id, kind, subject, field }));
    for (const revision of sourced) await addRevision(write, memory, revision, events);
    await refold(write, memory, {
      ...(newer && fromExport(memoryTable, { recalledAt: now, ...record })),
      ...(stored && { id: stored.id, subject: stored.subject, field: stored.field }),
      ...(stored && { createdAt: stored.createdAt, historyFrom: stored.historyFrom }),
      version: Math.max(record.version, memory.version + 1, ...sourced.map(({ ordinal }) => ordinal + 1)),
    });
  }
  if (absent === undefined) return sourced.length > 0 ? "added" : "existing";
  return { problem: `A revision of the memory "${id}" came of the event "${absent}", which is missing.` };
}

async function addRevision(
  write: ScopeWrite,
  memory: MemoryRecord,
  line: ExportedRevision,
  events: Map<string, EventRecord>,
) {
  const { restores, quotes, seen } = line;
  const readable = eventIdsOf(line).every((id) => !hasExpired(events.get(id) ?? {}, write.now));
  await insertRevision(
    write,
    {
      ...fromExport(revisionTable, line),
      ...{ memoryPk: memory.pk, ofFact: line.ofFact ?? false, value: null, valueHash: null, holds: false },
      ...(!readable && { context: null }),
      // A rollback's own value is the fold's, and the one in the file may have been erased since.
      ...(restores && { op: "clear", fragment: null }),
      restores: restores ? { saidAt: restores.time, sequence: restores.sequence, ordinal: restores.ordinal } : null,
    },
    [
      ...quotes.map((quote) => ({ ...fromExport(sourceTable, quote), eventPk: events.get(quote.event)?.pk })),
      ...seen.map((event) => ({ eventPk: events.get(event)?.pk })),
    ],
  );
}

export async function restoreBasis(write: ScopeWrite, { memory, links }: Checked<"basis">): Promise<Outcome> {
  const revisionPk = async (memoryId: string, id: string) => {
    const found = await memoryById(write, memoryId);
    return found && (await revisionsOf(write, [found.pk])).find((revision) => revision.id === id)?.pk;
  };
  let outcome: Outcome = "existing";
  for (const { revision, from } of links) {
    const [own, basisPk] = [await revisionPk(memory, revision), await revisionPk(from.memory, from.revision)];
    if (!own || !basisPk || (await sourcesOf(write, [own])).some((source) => source.basisPk === basisPk)) continue;
    await insertSources(write, own, [{ basisPk }]);
    outcome = "added";
  }
  const linked = outcome === "added" && (await memoryById(write, memory));
  if (linked && isAttribute(linked)) await refoldQuietly(write, linked);
  return outcome;
}
