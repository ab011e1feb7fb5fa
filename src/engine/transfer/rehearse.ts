import { scopeKey } from "../../core/scope.ts";
import { lockOrCreateScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import { requireBank } from "../banks.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { type ScopeWrite, writeOn, writeScope } from "../write/scope.ts";

const undo = new Error("A dry run is rolled back.");

/** Runs `work` in a transaction that is rolled back. */
export async function rehearse<T>({ store }: Engine, work: (tx: Db) => Promise<T>): Promise<T> {
  let result: T | undefined;
  await store
    .transaction(async (tx) => {
      result = await work(tx);
      throw undo;
    })
    .catch((error) => (error === undo || error.cause === undo ? undefined : Promise.reject(error)));
  return result as T;
}

/** `writeScope`, which a dry run only rehearses. */
export function writeOrRehearse<T>(ref: ScopeRef, dryRun: boolean, work: (write: ScopeWrite) => Promise<T>) {
  if (!dryRun) return writeScope(ref, work);
  const { engine, bank, scope } = ref;
  return rehearse(engine, async (tx) => {
    await requireBank(ref, tx);
    return work(await writeOn(engine, tx, await lockOrCreateScope(tx, bank, scopeKey(scope), engine.clock.now())));
  });
}
