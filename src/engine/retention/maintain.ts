import { z } from "zod";
import { throwIfAborted } from "../../core/errors.ts";
import { groupBy, pksOf, slices } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { durationMs } from "../../core/time.ts";
import { eventsByPk } from "../../store/events.ts";
import { itemsByPk } from "../../store/items.ts";
import {
  agedEvents,
  agedMemories,
  type Due,
  expiredRows,
  idleSessions,
  memoriesWithExpiredHistory,
} from "../../store/maintenance.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import { sessionsByPk } from "../../store/sessions.ts";
import { type ExpiringTable, hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import { loadBank } from "../banks.ts";
import { expireChanges } from "../changes.ts";
import type { BankRef } from "../engine.ts";
import { finishDeletes } from "../kinds/deletes.ts";
import { expireMemories } from "../kinds/entity.ts";
import { closeSession } from "../sessions/end.ts";
import { removeItems } from "../values/items.ts";
import { setEventsArchived, setMemoriesArchived } from "../write/archive.ts";
import { expireEvents } from "../write/expiry.ts";
import { type ScopeWrite, viewOn, writeOn } from "../write/scope.ts";
import { discardSession } from "../write/sessions.ts";
import { droppableRevisions, expireHistory } from "./expired-history.ts";

export const maintenanceResult = z.object({
  /** True when nothing was changed, and this is what would be. */
  dryRun: z.boolean(),
  /** Idle sessions. Their summaries are queued. */
  sessionsEnded: z.int(),
  archived: z.object({ events: z.int(), memories: z.int() }),
  expired: z.object({ events: z.int(), memories: z.int(), revisions: z.int(), sessions: z.int(), values: z.int() }),
});

/** What one round of maintenance did. */
export type MaintenanceReport = z.infer<typeof maintenanceResult>;

interface Round extends BankRef {
  dryRun?: boolean;
}

const defaultArchiveAfter = "180d";
const rowsPerTransaction = 200;

/** Sweeps what has expired, ends idle sessions and archives what has aged. It can be stopped and run again at any point. */
export async function maintain(ref: BankRef, { dryRun = false } = {}): Promise<MaintenanceReport> {
  const round = { ...ref, dryRun };
  await loadBank(ref);
  await ref.engine.index.flushRecalls();
  const expired = await sweepExpired(round);
  if (!dryRun) {
    await expireChanges(ref);
    await finishDeletes(ref);
  }
  return { dryRun, sessionsEnded: await endIdleSessions(round), archived: await archiveAged(round), expired };
}

/** Acts on rows a slice at a time, each under its scope's lock, and only on those that are still due then. */
async function workOn<Row>(
  { engine, signal, dryRun }: Round,
  due: Due[],
  read: (view: ScopeView, pks: number[]) => Promise<Row[]>,
  isDue: (row: Row) => boolean,
  act: (write: ScopeWrite, rows: Row[]) => Promise<unknown>,
): Promise<number> {
  if (dryRun) return due.length;
  let count = 0;
  for (const [pk, keys] of groupBy(due, (row) => row.scopePk)) {
    for (const slice of slices(pksOf(keys), rowsPerTransaction)) {
      await pauseIfBusy();
      throwIfAborted(signal);
      count += await engine.store.transaction(async (tx) => {
        const scope = await lockScope(tx, { pk });
        const rows = (scope ? await read(withExpired({ db: tx, scope }), slice) : []).filter(isDue);
        if (scope && rows.length > 0) await act(await writeOn(engine, tx, scope), rows);
        return rows.length;
      });
    }
  }
  return count;
}

const oneByOne =
  <Row>(act: (write: ScopeWrite, row: Row) => Promise<unknown>) =>
  async (write: ScopeWrite, rows: Row[]) => {
    for (const row of rows) await act(write, row);
  };

async function sweepExpired(round: Round): Promise<MaintenanceReport["expired"]> {
  const now = round.engine.clock.now();
  const sweep = async <Row extends { expiresAt: number | null }>(
    table: ExpiringTable,
    read: (view: ScopeView, pks: number[]) => Promise<Row[]>,
    act: (write: ScopeWrite, rows: Row[]) => Promise<unknown>,
  ) =>
    workOn(
      round,
      await expiredRows(round.engine.store.db, table, round.bank, now),
      read,
      // Another process may have swept it meanwhile, which leaves an event with no expiry.
      ({ expiresAt }) => hasExpired({ expiresAt }, now),
      act,
    );
  return {
    events: await sweep("events", eventsByPk, expireEvents),
    memories: await sweep("memories", memoriesByPk, expireMemories),
    revisions: await sweepHistory(round, now),
    sessions: await sweep(
      "sessions",
      sessionsByPk,
      oneByOne((write, { id }) => discardSession(write, id)),
    ),
    values: await sweep("items", itemsByPk, (write, rows) => removeItems(write, pksOf(rows))),
  };
}

/** Revisions that a value still needs come up in every round, so they are sifted out before any lock is taken. */
async function sweepHistory(round: Round, now: number): Promise<number> {
  const { engine, bank } = round;
  let count = 0;
  for (const [pk, keys] of groupBy(
    await memoriesWithExpiredHistory(engine.store.db, bank, now),
    (row) => row.scopePk,
  )) {
    const view = viewOn(engine, { pk, bank, key: "" });
    for (const slice of slices(pksOf(keys), rowsPerTransaction)) {
      await pauseIfBusy();
      throwIfAborted(round.signal);
      const histories = groupBy(await revisionsOf(view, slice), (row) => row.memoryPk);
      const due = (await memoriesByPk(view, slice)).filter((memory) => {
        const { length } = droppableRevisions(memory, histories.get(memory.pk) ?? [], now);
        count += length;
        return length > 0;
      });
      await workOn(round, due, memoriesByPk, () => true, oneByOne(expireHistory));
    }
  }
  return count;
}

export async function endIdleSessions(round: Round): Promise<number> {
  const { store, clock, worker } = round.engine;
  const { endSessionsAfter } = (await loadBank(round)).config.retention;
  if (endSessionsAfter === undefined) return 0;
  const since = clock.now() - durationMs(endSessionsAfter);
  const idle = await idleSessions(store.db, round.bank, since, clock.now());
  const ended = await workOn(
    round,
    idle,
    sessionsByPk,
    (row) => row.endedAt === null && row.updatedAt <= since,
    oneByOne(closeSession),
  );
  if (ended > 0 && !round.dryRun) worker.expect({ dueAt: clock.now() });
  return ended;
}

async function archiveAged(round: Round): Promise<MaintenanceReport["archived"]> {
  const { store, clock } = round.engine;
  const { archiveAfter = defaultArchiveAfter } = (await loadBank(round)).config.retention;
  if (archiveAfter === false) return { events: 0, memories: 0 };
  const now = clock.now();
  const since = now - durationMs(archiveAfter);
  const isAged = (row: { recalledAt: number }) => row.recalledAt <= since;
  return {
    events: await workOn(
      round,
      await agedEvents(store.db, round.bank, since, now),
      eventsByPk,
      (row) => row.state === "active" && isAged(row),
      (write, rows) => setEventsArchived(write, rows, true),
    ),
    memories: await workOn(
      round,
      await agedMemories(store.db, round.bank, since, now),
      memoriesByPk,
      (row) => !row.archived && isAged(row),
      (write, rows) => setMemoriesArchived(write, rows, true),
    ),
  };
}
