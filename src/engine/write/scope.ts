import { IngatError } from "../../core/errors.ts";
import { scopeKey } from "../../core/scope.ts";
import { aheadOfClock, type ZonedTime } from "../../core/time.ts";
import { blankJobErrors } from "../../store/jobs.ts";
import { deleteRejections } from "../../store/rejections.ts";
import { findScope, lockOrCreateScope, updateScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { ScopeRecord } from "../../store/tables.ts";
import { scopeTransaction } from "../../store/turns.ts";
import type { ScopeView } from "../../store/view.ts";
import { loadBank } from "../banks.ts";
import type { Bank, Engine, ScopeRef } from "../engine.ts";

/** A transaction that holds one scope's lock. */
export interface ScopeWrite extends ScopeView {
  engine: Engine;
  scope: ScopeRecord;
  bank: Bank;
}

/** Undefined when nothing was ever written to the scope. */
export async function existingScope(ref: ScopeRef): Promise<ScopeRecord | undefined> {
  const scope = await findScope(ref.engine.store.db, { bank: ref.bank, key: scopeKey(ref.scope) });
  if (!scope) await loadBank(ref);
  return scope;
}

/** For reading a scope. No row has the key 0, so one that was never written reads as empty. */
export async function viewOf(ref: ScopeRef): Promise<ScopeView> {
  return viewOn(ref.engine, (await existingScope(ref)) ?? { pk: 0, bank: ref.bank, key: scopeKey(ref.scope) });
}

export function viewOn({ store, clock }: Engine, scope: ScopeView["scope"]): ScopeView {
  return { db: store.db, scope, now: clock.now() };
}

/** Runs `work` under the scope's lock, making the scope if it is new, then embeds what it indexed. */
export async function writeScope<T>(ref: ScopeRef, work: (write: ScopeWrite) => Promise<T>): Promise<T> {
  const { engine } = ref;
  const key = scopeKey(ref.scope);
  const { scope, result } = await scopeTransaction(engine.store, { bank: ref.bank, key }, async (db) => {
    const bank = await loadBank(ref, db);
    const scope = await lockOrCreateScope(db, ref.bank, key, engine.clock.now());
    return { scope, result: await work({ engine, db, scope, bank, now: engine.clock.now() }) };
  });
  await engine.index.embedNew(scope.pk);
  return result;
}

/** For a scope that the transaction `db` has already locked. */
export async function writeOn(engine: Engine, db: Db, scope: ScopeRecord): Promise<ScopeWrite> {
  return { engine, db, scope, bank: await loadBank({ engine, bank: scope.bank }, db), now: engine.clock.now() };
}

/** The time of what comes with none. It never goes back in a scope, even when two machines' clocks differ. */
export const stamp = ({ now, scope }: ScopeWrite) => Math.max(now, scope.stampedAt);

export function refuseAhead({ now }: ScopeWrite, time: ZonedTime | undefined): void {
  const fault = aheadOfClock(time, now);
  if (fault) throw new IngatError("invalid_input", fault);
}

/** Reserves `count` places in the scope's order of arrival. Returns the first. */
export async function nextSequence(write: ScopeWrite, count = 1): Promise<number> {
  const first = write.scope.sequence + 1;
  await updateScope(write, { sequence: write.scope.sequence + count, stampedAt: stamp(write) });
  return first;
}

/** Rejections and job errors can hold an event's words without saying whose, so all go. Jobs in flight start again. */
export async function clearJobTraces(write: ScopeWrite): Promise<void> {
  await updateScope(write, { erasures: write.scope.erasures + 1 });
  await deleteRejections(write);
  await blankJobErrors(write);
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
