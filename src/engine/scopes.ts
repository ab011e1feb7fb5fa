import { type Scope, scopeKey } from "../core/scope.ts";
import { findScope, lockOrCreateScope, scopesContaining, updateScope } from "../store/scopes.ts";
import type { Db } from "../store/store.ts";
import type { ScopeRow } from "../store/tables.ts";
import { type Bank, loadBank, requireBank } from "./banks.ts";
import type { BankRef, Engine, ScopeRef } from "./engine.ts";

/** A transaction that holds one scope's lock. */
export interface ScopeWrite {
  engine: Engine;
  tx: Db;
  scope: ScopeRow;
  bank: Bank;
  now: number;
}

/** Undefined when nothing was ever written to the scope. */
export async function existingScope(ref: ScopeRef): Promise<ScopeRow | undefined> {
  const row = await findScope(ref.engine.store.db, ref.bank, scopeKey(ref.scope));
  if (!row) await requireBank(ref);
  return row;
}

export function scopeOf(row: Pick<ScopeRow, "key">): Scope {
  return JSON.parse(row.key);
}

/** Runs `work` under the scope's lock, making the scope if it is new, then embeds what it indexed. */
export async function writeScope<T>(ref: ScopeRef, work: (write: ScopeWrite) => Promise<T>): Promise<T> {
  const { engine } = ref;
  const { scope, result } = await engine.store.transaction(async (tx) => {
    const bank = await loadBank(ref, tx);
    const scope = await lockOrCreateScope(tx, ref.bank, scopeKey(ref.scope), engine.clock.now());
    return { scope, result: await work({ engine, tx, scope, bank, now: engine.clock.now() }) };
  });
  await engine.index.embedNew(scope.pk);
  return result;
}

/** For a scope row that `tx` has already locked. */
export async function writeOn(engine: Engine, tx: Db, scope: ScopeRow): Promise<ScopeWrite> {
  return { engine, tx, scope, bank: await loadBank({ engine, bank: scope.bank }, tx), now: engine.clock.now() };
}

/** Reserves `count` places in the scope's order of arrival. Returns the first. */
export async function nextSequence({ tx, scope }: ScopeWrite, count = 1): Promise<number> {
  const first = scope.sequence + 1;
  scope.sequence += count;
  await updateScope(tx, scope.pk, { sequence: scope.sequence });
  return first;
}

export async function listScopes(
  ref: BankRef,
  options: { containing?: Scope; after?: Scope; limit?: number },
): Promise<Scope[]> {
  await requireBank(ref);
  const page = { after: options.after && scopeKey(options.after), limit: options.limit };
  return (await scopesContaining(ref.engine.store.db, ref.bank, options.containing ?? {}, page)).map(scopeOf);
}
