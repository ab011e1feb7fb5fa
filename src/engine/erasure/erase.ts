import { setImmediate as yieldToEvents } from "node:timers/promises";
import { IngatError } from "../../core/errors.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { summaryFields } from "../../core/slot.ts";
import { deleteEvents, type EventKey, eventsByPk } from "../../store/events.ts";
import { releaseJobEvents } from "../../store/jobs.ts";
import { quotesOf } from "../../store/revisions.ts";
import { deleteScope } from "../../store/scopes.ts";
import { deleteSession, findSession, saveSession, sessionEvents } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow } from "../../store/tables.ts";
import { addTombstones } from "../../store/tombstones.ts";
import type { Engine } from "../engine.ts";
import { queueLearning } from "../learning/enqueue.ts";
import { restoreEvents } from "../lifecycle/archive.ts";
import { dropEchoes } from "../lifecycle/expire.ts";
import { withdrawClaims } from "../memories/withdraw.ts";
import { type ScopeWrite, writeOn } from "../scopes.ts";
import { queueFinalSummary } from "../sessions/end.ts";
import { removeItems } from "../values/items.ts";
import { isEmpty, type Plan, planErasure, type Selection } from "./plan.ts";
import { type Receipt, receiptFor } from "./receipt.ts";

export type { Receipt };

/** Picks what to erase, and locks the scopes that it returns. */
export type Select = (tx: Db) => Promise<Selection[]>;

/** Erases what is selected, and all that came of it. Each `Select` has one transaction. */
export async function erase(engine: Engine, selects: Select | Select[], dryRun = false): Promise<Receipt> {
  const plans: Plan[] = [];
  for (const select of [selects].flat()) {
    const done = await engine.store.transaction(async (tx) => {
      const found = (await planErasure(tx, await select(tx))).filter((plan) => !isEmpty(plan));
      for (const plan of dryRun ? [] : found) {
        const ids = plan.events.map((event) => event.id);
        await addTombstones(tx, plan.scope, ids);
        await carryOut(await writeOn(engine, tx, plan.scope), plan);
      }
      return found;
    });
    for (const plan of done) plans.push(plan);
    await yieldToEvents();
  }
  if (!dryRun) {
    await purge(engine, unique(plans.map((plan) => plan.scope.pk)));
    for (const plan of plans) if (plan.refolded.length > 0) await engine.index.embedNew(plan.scope.pk);
  }
  return receiptFor(plans, dryRun);
}

/** Takes events back as if they had never been recorded. Unlike an erasure, it lets their ids be used again. */
export async function retract({ engine, tx, scope }: ScopeWrite, events: EventKey[]): Promise<void> {
  for (const plan of await planErasure(tx, [{ scope, events }]))
    await carryOut(await writeOn(engine, tx, plan.scope), plan);
}

/** Clears what committed deletes leave behind: this process's caches, and the store's files. */
export async function purge({ index, store }: Engine, scopePks: number[]): Promise<void> {
  index.evict(scopePks);
  if (await store.scrub()) return;
  throw new IngatError(
    "erasure_incomplete",
    "The data is erased and can no longer be read, but another process's open transaction keeps its bytes in the store's files. Repeat the call.",
  );
}

/** Text that a model wrote about a whole session, as opposed to a claim cut from a turn or two. */
export const isDigest = ({ kind }: MemoryRow) => kind === "summary" || kind === "procedure";

async function carryOut(write: ScopeWrite, plan: Plan): Promise<void> {
  const { tx, scope, engine } = write;
  if (plan.whole) return deleteScope(tx, scope.pk);

  const events = pksOf(plan.events);
  const touched = [...plan.erased, ...plan.refolded];
  const digests = new Set(pksOf(touched.filter(isDigest)));
  const quotes = await quotesOf(tx, pksOf(plan.revisions.filter((revision) => !digests.has(revision.memory_pk))));
  await dropEchoes(write);
  for (const edit of plan.edits) await edit(write);
  await withdrawClaims(write, plan.revisions);
  await releaseJobEvents(tx, events);
  await engine.index.remove(tx, scope.pk, { events });
  await deleteEvents(tx, events);
  await removeItems(write, plan.values);
  for (const id of plan.sessions) await deleteSession(tx, scope.pk, id);

  // An event that shared a claim with an erased one may still say something alone.
  await queueLearning(write, await eventsByPk(tx, unique(quotes.map((quote) => quote.event_pk))), { flush: "now" });
  for (const summary of touched.filter(({ kind }) => kind === "summary")) {
    await replaceSummary(write, summary, !plan.memories.some(({ pk }) => pk === summary.pk));
  }
}

/** The turns that remain come out of the archive, since no summary stands in for them now. */
async function replaceSummary(write: ScopeWrite, { subject, field }: MemoryRow, again: boolean): Promise<void> {
  const { tx, scope } = write;
  const id = subject ?? "";
  const session = await findSession(tx, scope.pk, id);
  if (session)
    await saveSession(tx, session.pk, field === summaryFields.rolling ? { summarized_to: 0 } : { archive_due: 0 });
  if (field === summaryFields.rolling) return;
  await restoreEvents(write, await sessionEvents(tx, scope.pk, id));
  if (again) await queueFinalSummary(write, id);
}
