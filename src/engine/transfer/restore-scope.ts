import { digest } from "../../core/ids.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { scopeKey } from "../../core/scope.ts";
import { eventsById, insertEvents, type NewEventRecord, updateEvents } from "../../store/events.ts";
import { itemAt } from "../../store/items.ts";
import { addJobEvents, insertJob, jobsById } from "../../store/jobs.ts";
import { revisionsOfJobs } from "../../store/revisions.ts";
import { lockScope, updateScope } from "../../store/scopes.ts";
import { findSession, insertSession, saveSession, takenPositions } from "../../store/sessions.ts";
import { eventTable, itemTable, jobTable, scopeTable, sessionTable } from "../../store/tables.ts";
import { erasedIds, itemName, wasErased } from "../../store/tombstones.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import { writeItem } from "../values/items.ts";
import { emptiedEvent } from "../write/expiry.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { openSession } from "../write/sessions.ts";
import { fromExport } from "./columns.ts";
import type { Checked, Outcome } from "./format.ts";
import { idTaken } from "./import-events.ts";

/** Whatever arrives later must be numbered after what was restored. */
async function reachSequence(write: ScopeWrite, sequence: number): Promise<void> {
  if (sequence > write.scope.sequence) await updateScope(write, { sequence });
}

export async function restoreScope(write: ScopeWrite, record: Checked<"scope">): Promise<Outcome> {
  if (write.scope.sequence === 0) await updateScope(write, fromExport(scopeTable, record));
  await reachSequence(write, record.sequence);
  return "existing";
}

/** Of a session or an item that both hold, the one changed last stands. */
export async function restoreSession(write: ScopeWrite, record: Checked<"session">): Promise<Outcome> {
  if (hasExpired(record, write.now)) return "expired";
  const stored = await findSession(withExpired(write), record.id);
  if (stored && stored.updatedAt >= record.updatedAt) return "existing";
  if (await wasErased(write, ["session", record.id], record.updatedAt)) return "erased";
  const nextPosition = Math.max(record.nextPosition, stored?.nextPosition ?? 0);
  const session = { ...fromExport(sessionTable, record), nextPosition };
  await (stored ? saveSession(write, stored.pk, session) : insertSession(write, session));
  return "added";
}

export async function restoreItem(write: ScopeWrite, record: Checked<"item">): Promise<Outcome> {
  if (hasExpired(record, write.now)) return "expired";
  const stored = await itemAt(withExpired(write), record);
  if (stored && stored.updatedAt >= record.updatedAt) return "existing";
  if (await wasErased(write, itemName(record), record.updatedAt)) return "erased";
  await writeItem(write, fromExport(itemTable, record));
  return "added";
}

export async function restoreEvents(write: ScopeWrite, records: Checked<"event">[]): Promise<Outcome[]> {
  const { engine, db, scope, now } = write;
  const ids = records.map(({ id }) => id);
  const erased = await erasedIds(write, ids);
  const held = new Map<string, NewEventRecord>((await eventsById(withExpired(write), ids)).map((row) => [row.id, row]));
  const fresh: NewEventRecord[] = [];
  const outcomes = records.map((record): Outcome => {
    if (erased.has(record.id)) return "erased";
    const event = {
      ...fromExport(eventTable, record),
      ...{ scopePk: scope.pk, time: record.time.ms, utcOffset: record.time.offset, statedTime: null, originPk: null },
      // An event that has expired since the export keeps only its id, as after the sweep.
      ...(hasExpired(record, now) && emptiedEvent),
    };
    const earlier = held.get(event.id);
    if (earlier)
      return earlier.text === event.text || [earlier.state, event.state].includes("expired")
        ? "existing"
        : idTaken(event.id);
    held.set(event.id, event);
    fresh.push(event);
    return event.state === "expired" ? "expired" : "added";
  });
  await keepPositionsApart(write, fresh);
  await reachSequence(write, Math.max(0, ...fresh.map(({ sequence }) => sequence)));
  await engine.index.put(db, scope.pk, { events: await insertEvents(write, fresh) });
  return outcomes;
}

/** A session that has gone on here may have used a turn's position. That turn goes to its end. */
async function keepPositionsApart(write: ScopeWrite, rows: NewEventRecord[]): Promise<void> {
  const placed = rows.filter((row) => row.position !== null);
  for (const [id, turns] of groupBy(placed, (row) => row.session)) {
    if (!id) continue;
    const session = await openSession(write, id);
    const positions = turns.map(({ position }) => position ?? 0);
    const taken = await takenPositions(write, id, positions);
    let next = Math.max(session.nextPosition, ...positions.map((position) => position + 1));
    for (const turn of turns) {
      if (taken.has(turn.position ?? 0)) turn.position = next++;
      taken.add(turn.position ?? 0);
    }
    if (next > session.nextPosition) await saveSession(write, session.pk, { nextPosition: next });
  }
}

/** A job that is queued here, or has left a revision, is not queued again. */
export async function restoreJob(write: ScopeWrite, job: Checked<"job">, dryRun: boolean): Promise<Outcome> {
  const { db, scope } = write;
  // Job ids are unique in a store, and the export may be of another of its banks.
  const otherId = digest(job.id, scope.bank, scope.key);
  const queued = await jobsById(db, [job.id, otherId]);
  const done = await revisionsOfJobs(write, [job.id, otherId]);
  if (done.length > 0 || queued.some(({ scopePk }) => scopePk === scope.pk)) return "existing";
  const events = await eventsById(write, unique(job.events));
  if (events.length === 0 && job.events.length > 0) return dryRun ? "added" : "erased";
  const { pk } = await insertJob(write, {
    ...fromExport(jobTable, job),
    id: queued.some(({ id }) => id === job.id) ? otherId : job.id,
    size: events.length,
    error: job.errorCode ? "It failed before it was exported." : null,
  });
  await addJobEvents(write, pk, pksOf(events));
  return "added";
}

export async function restoreCopy(write: ScopeWrite, { event, from }: Checked<"copy">): Promise<Outcome> {
  const { db } = write;
  const [copy] = await eventsById(withExpired(write), [event]);
  if (!copy || copy.originPk !== null) return "existing";
  const scope = await lockScope(db, { bank: write.scope.bank, key: scopeKey(from.scope) });
  const [origin] = scope ? await eventsById(withExpired({ db, scope }), [from.event]) : [];
  if (!origin) return "erased";
  await updateEvents(write, [copy.pk], { originPk: origin.pk });
  return "added";
}
