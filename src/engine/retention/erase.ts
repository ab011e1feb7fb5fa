import type { StoredEvent } from "../../core/event.ts";
import { kinds, summaryFields } from "../../core/kinds.ts";
import { byPk, pksOf, unique } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { eventsByPk } from "../../store/events.ts";
import { itemsByPk } from "../../store/items.ts";
import { releaseJobEvents } from "../../store/jobs.ts";
import { blankContexts, quotesOf, revisionsByPk } from "../../store/revisions.ts";
import { deleteScope } from "../../store/scopes.ts";
import { deleteSession, findSession, saveSession, sessionEvents, turnsOf } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { addTombstones, claimName, type ErasedName, itemName } from "../../store/tombstones.ts";
import { scopeTransaction } from "../../store/turns.ts";
import { deleteRows, withExpired } from "../../store/view.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { describeEvent } from "../events.ts";
import { queueFinalSummary } from "../sessions/end.ts";
import { existingSession } from "../sessions/sessions.ts";
import { removeItems } from "../values/items.ts";
import { setEventsArchived } from "../write/archive.ts";
import { noteEventsGone, noteScopeErased } from "../write/changes.ts";
import { withdrawClaims } from "../write/fold.ts";
import { queueLearning } from "../write/jobs.ts";
import { clearJobTraces, purge, type ScopeWrite, writeOn, writeScope } from "../write/scope.ts";
import { isEmpty, type Plan, planErasure, type Selection } from "./plan.ts";
import { type DryRun, type Receipt, receiptFor } from "./receipt.ts";

/** Picks what to erase, and locks the scopes that it returns. */
export interface Select {
  /** The scope that it locks first, when that is known. */
  scope?: { bank: string; key: string };
  select(tx: Db): Promise<Selection[]>;
}

/** Erases what is selected, and all that came of it. Each `Select` has one transaction. */
export async function erase(engine: Engine, selects: Select | Select[], dryRun: DryRun = false): Promise<Receipt> {
  const plans: Plan[] = [];
  for (const { scope, select } of [selects].flat()) {
    const work = async (tx: Db) => {
      const found = (await planErasure(tx, await select(tx))).filter((plan) => !isEmpty(plan));
      for (const plan of dryRun ? [] : found) {
        const write = await writeOn(engine, tx, plan.scope);
        await leaveTombstones(write, plan);
        await carryOut(write, plan);
      }
      return found;
    };
    const done = await (scope ? scopeTransaction(engine.store, scope, work) : engine.store.transaction(work));
    for (const plan of done) plans.push(plan);
    await pauseIfBusy();
  }
  if (!dryRun) {
    await purge(engine, unique(plans.map((plan) => plan.scope.pk)));
    for (const plan of plans) if (plan.refolded.length > 0) await engine.index.embedNew(plan.scope.pk);
  }
  return receiptFor(plans, dryRun);
}

/** Undoes a session's newest turn, with what was learned from it. Unlike an erasure, it lets the id be used again. */
export async function popTurn(ref: ScopeRef, id: string): Promise<StoredEvent | null> {
  if (!(await existingSession(ref, id))) return null;
  return writeScope(ref, async (write) => {
    const { engine, db, scope } = write;
    const session = await findSession(write, id);
    const [turn] = await turnsOf(write, id, { newestFirst: true, limit: 1 });
    if (!session || !turn) return null;
    await saveSession(write, session.pk, { updatedAt: write.now });
    for (const plan of await planErasure(db, [{ scope, events: [turn], undo: true }]))
      await carryOut(await writeOn(engine, db, plan.scope), plan);
    return describeEvent(turn, ref.scope);
  });
}

async function leaveTombstones(write: ScopeWrite, plan: Plan): Promise<void> {
  const memories = byPk([...plan.erased, ...plan.refolded]);
  const claims = (await revisionsByPk(write, pksOf(plan.revisions))).flatMap((revision) => {
    const memory = memories.get(revision.memoryPk);
    return memory ? [claimName(memory, revision)] : [];
  });
  await addTombstones(write, [...plan.events.map((event) => event.id), ...claims]);
  const reusable = [
    ...plan.erased.map(({ id }): ErasedName => ["memory", id]),
    ...plan.sessions.map((id): ErasedName => ["session", id]),
    ...(await itemsByPk(withExpired(write), plan.values)).map(itemName),
  ];
  await addTombstones(write, reusable, write.now);
}

async function carryOut(write: ScopeWrite, plan: Plan): Promise<void> {
  const { db, scope, engine } = write;
  if (plan.whole) {
    await noteScopeErased(write, plan.erased);
    return deleteScope(db, scope.pk);
  }

  const events = pksOf(plan.events);
  const touched = [...plan.erased, ...plan.refolded];
  const ofSessions = new Set(pksOf(touched.filter(({ kind }) => kinds[kind].fromSession)));
  const quotes = await quotesOf(write, pksOf(plan.revisions.filter((revision) => !ofSessions.has(revision.memoryPk))));
  await clearJobTraces(write);
  for (const edit of plan.edits) await edit(write);
  await withdrawClaims(write, plan.revisions);
  await blankContexts(write, events);
  await releaseJobEvents(write, events);
  await engine.index.remove(db, scope.pk, { events });
  await deleteRows(write, "events", events);
  await noteEventsGone(write, "erased", events.length);
  await removeItems(write, plan.values);
  for (const id of plan.sessions) await deleteSession(write, id);

  // An event that shared a claim with an erased one may still say something alone.
  await queueLearning(
    write,
    await eventsByPk(
      write,
      quotes.map((quote) => quote.eventPk),
    ),
    { flush: "now" },
  );
  for (const summary of touched.filter(({ kind }) => kind === "summary")) {
    await replaceSummary(write, summary, !plan.memories.some(({ pk }) => pk === summary.pk));
  }
}

/** The turns that remain come out of the archive, since no summary stands in for them now. */
async function replaceSummary(write: ScopeWrite, { subject, field }: MemoryRecord, again: boolean): Promise<void> {
  const id = subject ?? "";
  const session = await findSession(write, id);
  if (session)
    await saveSession(write, session.pk, field === summaryFields.rolling ? { summarizedTo: 0 } : { archiveDue: false });
  if (field === summaryFields.rolling) return;
  await setEventsArchived(write, await sessionEvents(write, id), false);
  if (again) await queueFinalSummary(write, id);
}
