import { setImmediate as yieldToEvents } from "node:timers/promises";
import { z } from "zod";
import { throwIfAborted } from "../../core/errors.ts";
import { groupBy, pksOf, slices } from "../../core/lists.ts";
import { durationMs } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsByPk } from "../../store/events.ts";
import {
  agedEvents,
  agedMemories,
  type Due,
  expiredRows,
  idleSessions,
  memoriesWithExpiredHistory,
  sessionsByPk,
} from "../../store/lifecycle.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import { itemsByPk } from "../../store/values/items.ts";
import { loadBank } from "../banks.ts";
import type { BankRef } from "../engine.ts";
import { type ScopeWrite, writeOn } from "../scopes.ts";
import { closeSession } from "../sessions/end.ts";
import { discardSession } from "../sessions/sessions.ts";
import { removeItems } from "../values/items.ts";
import { archiveEvents, archiveMemories } from "./archive.ts";
import { expireEvents, expireHistory, expireMemories, spentRevisions } from "./expire.ts";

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
  return { dryRun, sessionsEnded: await endIdleSessions(round), archived: await archiveAged(round), expired };
}

/** Acts on rows a slice at a time, each under its scope's lock, and only on those that are still due then. */
async function workOn<Row>(
  { engine, signal, dryRun }: Round,
  due: Due[],
  read: (db: Db, pks: number[]) => Promise<Row[]>,
  isDue: (row: Row) => boolean,
  act: (write: ScopeWrite, rows: Row[]) => Promise<unknown>,
): Promise<number> {
  if (dryRun) return due.length;
  let count = 0;
  for (const [pk, keys] of groupBy(due, (row) => row.scope_pk)) {
    for (const slice of slices(pksOf(keys), rowsPerTransaction)) {
      // SQLite answers without leaving the microtask queue.
      await yieldToEvents();
      throwIfAborted(signal);
      count += await engine.store.transaction(async (tx) => {
        const scope = await lockScope(tx, { pk });
        const rows = (await read(tx, slice)).filter(isDue);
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
  const sweep = async <Row extends { expires_at: number | null }>(
    table: Parameters<typeof expiredRows>[1],
    read: (db: Db, pks: number[]) => Promise<Row[]>,
    act: (write: ScopeWrite, rows: Row[]) => Promise<unknown>,
  ) =>
    workOn(
      round,
      await expiredRows(round.engine.store.db, table, round.bank, now),
      read,
      (row) => hasExpired(row, now),
      act,
    );
  return {
    events: await sweep("events", eventsByPk, (write, rows) => expireEvents(write, pksOf(rows))),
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
  const { db } = round.engine.store;
  let count = 0;
  for (const slice of slices(pksOf(await memoriesWithExpiredHistory(db, round.bank, now)), rowsPerTransaction)) {
    await yieldToEvents();
    throwIfAborted(round.signal);
    const histories = groupBy(await revisionsOf(db, slice), (row) => row.memory_pk);
    const due = (await memoriesByPk(db, slice)).filter((memory) => {
      const { length } = spentRevisions(memory, histories.get(memory.pk) ?? [], now);
      count += length;
      return length > 0;
    });
    await workOn(round, due, memoriesByPk, () => true, oneByOne(expireHistory));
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
    (row) => row.ended_at === null && row.updated_at <= since,
    oneByOne(closeSession),
  );
  if (ended > 0 && !round.dryRun) worker.expect({ due_at: clock.now() });
  return ended;
}

async function archiveAged(round: Round): Promise<MaintenanceReport["archived"]> {
  const { store, clock } = round.engine;
  const { archiveAfter = defaultArchiveAfter } = (await loadBank(round)).config.retention;
  if (archiveAfter === false) return { events: 0, memories: 0 };
  const now = clock.now();
  const since = now - durationMs(archiveAfter);
  const isAged = (row: { recalled_at: number }) => row.recalled_at <= since;
  return {
    events: await workOn(
      round,
      await agedEvents(store.db, round.bank, since, now),
      eventsByPk,
      (row) => row.state === "active" && isAged(row),
      archiveEvents,
    ),
    memories: await workOn(
      round,
      await agedMemories(store.db, round.bank, since, now),
      memoriesByPk,
      (row) => !row.archived && isAged(row),
      archiveMemories,
    ),
  };
}
