import { throwIfAborted } from "../../core/errors.ts";
import { pksOf, slices, unique } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { eventsByPk } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { dueDeletes, insertPendingDelete, removePendingDelete } from "../../store/memory-bank/deletes.ts";
import { lastRevisions, quotesOf, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { withExpired } from "../../store/view.ts";
import type { BankRef, ScopeRef } from "../engine.ts";
import { addCallerClaim } from "../write/claims.ts";
import { expireEvents } from "../write/expiry.ts";
import { purge, type ScopeWrite, writeOn, writeScope } from "../write/scope.ts";
import { expireMemories } from "./entity.ts";

/**
 * Deletes memories so that a rollback can restore them for `graceMs`, after which `finishDeletes` removes them.
 * One may have been edited since the caller read it, so `isMeant` is asked again under the scope's lock.
 */
export async function deleteForGood(
  ref: ScopeRef,
  memories: MemoryRecord[],
  graceMs: number,
  isMeant: (memory: MemoryRecord) => boolean = () => true,
): Promise<void> {
  for (const pks of slices(pksOf(memories), 100)) {
    await writeScope(ref, async (write) => {
      for (const memory of await memoriesByPk(write, pks)) {
        if (memory.value === null || !isMeant(memory)) continue;
        await addCallerClaim(write, memory, { op: "clear" }, {});
        for (const { pk } of await lastRevisions(write, memory.pk, 1))
          await insertPendingDelete(write.db, pk, write.now + graceMs);
      }
    });
  }
}

/** The sweep's part of `deleteForGood`. */
export async function finishDeletes({ engine, bank, signal }: BankRef): Promise<void> {
  const due = await dueDeletes(engine.store.db, bank, engine.clock.now());
  for (const { revisionPk, memoryPk, scopePk } of due) {
    await pauseIfBusy();
    throwIfAborted(signal);
    await engine.store.transaction(async (tx) => {
      const scope = await lockScope(tx, { pk: scopePk });
      await removePendingDelete(tx, revisionPk);
      if (scope) await removeUnlessRestored(await writeOn(engine, tx, scope), memoryPk, revisionPk);
    });
  }
  if (due.length > 0) await purge(engine, unique(due.map(({ scopePk }) => scopePk)));
}

/** The events that it quotes are emptied, and what else was learned from them stays. So do a session's turns. */
async function removeUnlessRestored(write: ScopeWrite, memoryPk: number, deletePk: number): Promise<void> {
  const history = await revisionsOf(write, [memoryPk]);
  const at = history.findIndex(({ pk }) => pk === deletePk);
  if (at < 0 || history.slice(at).some(({ op, restores }) => op !== "clear" || restores)) return;
  const quoted = (await quotesOf(write, pksOf(history))).map(({ eventPk }) => eventPk);
  await expireMemories(write, await memoriesByPk(withExpired(write), [memoryPk]));
  await expireEvents(
    write,
    (await eventsByPk(write, unique(quoted))).filter(({ session }) => session === null),
  );
}
