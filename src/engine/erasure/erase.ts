import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { scopeResult } from "../../core/shapes.ts";
import { isInternal } from "../../core/slot.ts";
import { deleteEvents, type EventKey, eventsByPk } from "../../store/events.ts";
import { blankJobErrors, releaseJobEvents } from "../../store/jobs.ts";
import { deleteRejections } from "../../store/rejections.ts";
import { quotesOf } from "../../store/revisions.ts";
import { deleteScope, updateScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow } from "../../store/tables.ts";
import { addTombstones } from "../../store/tombstones.ts";
import type { Engine } from "../engine.ts";
import { queueLearning } from "../learning/enqueue.ts";
import { withdrawClaims } from "../memories/withdraw.ts";
import { type ScopeWrite, scopeOf, writeOn } from "../scopes.ts";
import { type Plan, planErasure, type Selection } from "./plan.ts";

const counts = { events: z.int(), memories: z.int(), revisions: z.int() };

export const receiptResult = z.object({
  /** True when nothing was erased, and this is what would be. */
  dryRun: z.boolean(),
  ...counts,
  scopes: z.array(
    z.object({
      scope: scopeResult,
      ...counts,
      /** The ids of the memories that are gone. */
      erased: z.array(z.string()),
      /** The ids of the memories that lost a claim and were folded again. */
      refolded: z.array(z.string()),
    }),
  ),
});

/** What an erasure took. It holds counts and ids, never the erased text. */
export type Receipt = z.infer<typeof receiptResult>;

/** Erases what `select` picks, and all that came of it, in one transaction. `select` locks the scopes that it returns. */
export async function erase(
  engine: Engine,
  select: (tx: Db) => Promise<Selection[]>,
  dryRun = false,
): Promise<Receipt> {
  const plans = await engine.store.transaction(async (tx) => {
    const plans = await planErasure(tx, await select(tx));
    for (const plan of dryRun ? [] : plans) {
      await addTombstones(
        tx,
        plan.scope,
        plan.events.map((event) => event.id),
      );
      await carryOut(await writeOn(engine, tx, plan.scope), plan);
    }
    return plans;
  });
  if (!dryRun) {
    await purge(
      engine,
      plans.map((plan) => plan.scope.pk),
    );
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
    "The data is erased and can no longer be read, but another process's open transaction keeps its bytes in the store's log. Repeat the call.",
  );
}

async function carryOut(write: ScopeWrite, { whole, events, revisions, alsoErase }: Plan): Promise<void> {
  const { tx, scope, engine } = write;
  if (whole) return deleteScope(tx, scope.pk);

  const erased = new Set(pksOf(events));
  const quoted = unique((await quotesOf(tx, pksOf(revisions))).map((quote) => quote.event_pk));
  await updateScope(tx, scope.pk, { erasures: scope.erasures + 1 });
  await deleteRejections(tx, scope.pk);
  await blankJobErrors(tx, scope.pk);
  await withdrawClaims(write, revisions);
  await releaseJobEvents(tx, [...erased]);
  await engine.index.remove(tx, scope.pk, { events: [...erased] });
  await deleteEvents(tx, [...erased]);
  await alsoErase?.(tx);
  // An event that shared a claim with an erased one may still say something alone.
  await queueLearning(write, await eventsByPk(tx, quoted), { flush: "now" });
}

function receiptFor(plans: Plan[], dryRun: boolean): Receipt {
  const ids = (memories: MemoryRow[]) => memories.filter((memory) => !isInternal(memory)).map((memory) => memory.id);
  const scopes = plans
    .filter((plan) => plan.whole || plan.events.length + plan.revisions.length > 0)
    .map((plan) => {
      const erased = ids(plan.erased);
      return {
        scope: scopeOf(plan.scope),
        events: plan.events.length,
        memories: erased.length,
        revisions: plan.revisions.length,
        erased,
        refolded: ids(plan.refolded),
      };
    });
  const total = (key: keyof typeof counts) => scopes.reduce((sum, scope) => sum + scope[key], 0);
  return { dryRun, events: total("events"), memories: total("memories"), revisions: total("revisions"), scopes };
}
