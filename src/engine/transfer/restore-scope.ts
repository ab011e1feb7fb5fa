import { digest } from "../../core/ids.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { scopeKey } from "../../core/scope.ts";
import { eventsById, insertEvents, type NewEventRow } from "../../store/events.ts";
import { addJobEvents, insertJob, jobsById } from "../../store/jobs.ts";
import { updateEvents } from "../../store/lifecycle.ts";
import { lockScope, updateScope } from "../../store/scopes.ts";
import { findSession, insertSession, saveSession } from "../../store/sessions.ts";
import { erasedIds } from "../../store/tombstones.ts";
import { knowsJob, takenPositions } from "../../store/transfer/write.ts";
import { itemAt } from "../../store/values/items.ts";
import type { ScopeWrite } from "../scopes.ts";
import { openSession } from "../sessions/sessions.ts";
import { writeItem } from "../values/items.ts";
import { isLive } from "./describe.ts";
import type { Checked, Outcome } from "./format.ts";
import { idTaken } from "./import-events.ts";

export const flagOf = (value: boolean) => (value ? 1 : 0);

export const isPast = ({ expiresAt }: { expiresAt?: number }, now: number) =>
  expiresAt !== undefined && expiresAt <= now;

/** Whatever arrives later must be numbered after what was restored. */
async function reachSequence({ tx, scope }: ScopeWrite, sequence: number): Promise<void> {
  if (sequence <= scope.sequence) return;
  scope.sequence = sequence;
  await updateScope(tx, scope.pk, { sequence });
}

export async function restoreScope(write: ScopeWrite, record: Checked<"scope">): Promise<Outcome> {
  const { tx, scope } = write;
  if (scope.sequence === 0) await updateScope(tx, scope.pk, { created_at: record.createdAt });
  await reachSequence(write, record.sequence);
  return "existing";
}

/** Of a session or an item that both hold, the one changed last stands. */
export async function restoreSession({ tx, scope, now }: ScopeWrite, record: Checked<"session">): Promise<Outcome> {
  if (isPast(record, now)) return "expired";
  const stored = await findSession(tx, scope.pk, record.id);
  if (stored && stored.updated_at >= record.updatedAt) return "existing";
  const row = {
    state: JSON.stringify(record.state),
    metadata: JSON.stringify(record.metadata),
    annotations: JSON.stringify(record.annotations),
    next_position: Math.max(record.nextPosition, stored?.next_position ?? 0),
    summarized_to: record.summarizedTo,
    archive_due: flagOf(record.archiveDue),
    created_at: record.createdAt,
    updated_at: record.updatedAt,
    ended_at: record.endedAt ?? null,
    expires_at: record.expiresAt ?? null,
  } as const;
  await (stored ? saveSession(tx, stored.pk, row) : insertSession(tx, { ...row, scope_pk: scope.pk, id: record.id }));
  return "added";
}

export async function restoreItem(write: ScopeWrite, record: Checked<"item">): Promise<Outcome> {
  if (isPast(record, write.now)) return "expired";
  const stored = await itemAt(write.tx, write.scope.pk, record);
  if (stored && stored.updated_at >= record.updatedAt) return "existing";
  await writeItem(write, { ...record, expiresAt: record.expiresAt ?? null });
  return "added";
}

export async function restoreEvents(write: ScopeWrite, records: Checked<"event">[]): Promise<Outcome[]> {
  const { engine, tx, scope, now } = write;
  const ids = records.map(({ id }) => id);
  const erased = await erasedIds(tx, scope, ids);
  const held = new Map<string, NewEventRow>((await eventsById(tx, scope.pk, ids)).map((row) => [row.id, row]));
  const fresh: NewEventRow[] = [];
  const outcomes = records.map((record): Outcome => {
    if (erased.has(record.id)) return "erased";
    const row = eventRow(write, record);
    const twin = held.get(row.id);
    if (twin)
      return twin.text === row.text || [twin.state, row.state].includes("expired") ? "existing" : idTaken(row.id);
    held.set(row.id, row);
    fresh.push(row);
    return row.state === "expired" ? "expired" : "added";
  });
  await keepPositionsApart(write, fresh);
  await reachSequence(write, Math.max(0, ...fresh.map(({ sequence }) => sequence)));
  const rows = await insertEvents(tx, fresh);
  await engine.index.put(tx, scope.pk, { events: rows.filter((row) => isLive(row, now)) });
  return outcomes;
}

/** An event that has expired since the export keeps only its id, as after the sweep. */
function eventRow({ scope, now }: ScopeWrite, record: Checked<"event">): NewEventRow {
  const live = record.state === "expired" || isPast(record, now) ? undefined : record;
  return {
    scope_pk: scope.pk,
    id: record.id,
    sequence: record.sequence,
    type: record.type,
    role: record.role,
    speaker: live?.speaker ?? null,
    text: live?.text ?? "",
    payload: JSON.stringify(live?.payload) ?? null,
    metadata: JSON.stringify(live?.metadata ?? {}),
    session: record.session ?? null,
    position: live?.position ?? null,
    time: record.time.ms,
    utc_offset: record.time.offset,
    origin_pk: null,
    learnable: flagOf(record.learn),
    spent: JSON.stringify(record.spent) ?? null,
    state: live?.state ?? "expired",
    recorded_at: record.recordedAt,
    recalled_at: record.recalledAt,
    expires_at: live?.expiresAt ?? null,
  };
}

/** A session that has gone on here may have used a turn's position. That turn goes to its end. */
async function keepPositionsApart(write: ScopeWrite, rows: NewEventRow[]): Promise<void> {
  const placed = rows.filter((row) => row.position !== null);
  for (const [id, turns] of groupBy(placed, (row) => row.session)) {
    if (!id) continue;
    const session = await openSession(write, id);
    const positions = turns.map(({ position }) => position ?? 0);
    const taken = await takenPositions(write.tx, write.scope.pk, id, positions);
    let next = Math.max(session.next_position, ...positions.map((position) => position + 1));
    for (const turn of turns) {
      if (taken.has(turn.position ?? 0)) turn.position = next++;
      taken.add(turn.position ?? 0);
    }
    if (next > session.next_position) await saveSession(write.tx, session.pk, { next_position: next });
  }
}

/** A job that is queued here, or has left a revision, is not queued again. */
export async function restoreJob(
  { tx, scope, now }: ScopeWrite,
  job: Checked<"job">,
  dryRun: boolean,
): Promise<Outcome> {
  // Job ids are unique in a store, and the export may be of another of its banks.
  const otherId = digest(job.id, scope.bank, scope.key);
  if (await knowsJob(tx, scope.pk, [job.id, otherId])) return "existing";
  const id = (await jobsById(tx, [job.id])).length > 0 ? otherId : job.id;
  const events = (await eventsById(tx, scope.pk, unique(job.events))).filter((row) => isLive(row, now));
  if (events.length === 0 && job.events.length > 0) return dryRun ? "added" : "erased";
  const { pk } = await insertJob(tx, {
    id,
    scope_pk: scope.pk,
    kind: job.kind,
    batch: job.batch ?? null,
    options: JSON.stringify(job.options),
    size: events.length,
    held: flagOf(job.held),
    parked: flagOf(job.parked),
    due_at: job.dueAt,
    attempts: job.attempts,
    error_code: job.errorCode ?? null,
    error: job.errorCode ? "It failed before it was exported." : null,
    created_at: job.createdAt,
  });
  await addJobEvents(tx, pk, pksOf(events));
  return "added";
}

export async function restoreCopy({ tx, scope }: ScopeWrite, { event, from }: Checked<"copy">): Promise<Outcome> {
  const [copy] = await eventsById(tx, scope.pk, [event]);
  if (!copy || copy.origin_pk !== null) return "existing";
  const source = await lockScope(tx, { bank: scope.bank, key: scopeKey(from.scope) });
  const [origin] = source ? await eventsById(tx, source.pk, [from.event]) : [];
  if (!origin) return "erased";
  await updateEvents(tx, [copy.pk], { origin_pk: origin.pk });
  return "added";
}
