import { asIngatError } from "../../core/errors.ts";
import { allBanks } from "../../store/banks.ts";
import { claimMaintenance, releaseMaintenance } from "../../store/maintenance.ts";
import type { BankRef, Engine } from "../engine.ts";
import { endIdleSessions, maintain } from "./maintain.ts";

const checkMs = 60_000;
const roundMs = 3_600_000;
const lastTurnMs = 1000;

/**
 * Ends idle sessions every minute, and gives each bank a full round once an hour, in whichever process
 * finds it due. Call the result before closing: a program that lives for less than a minute has its turn then.
 */
export function scheduleMaintenance(engine: Engine): () => Promise<void> {
  engine.worker.every(checkMs, async (signal, served) => {
    for (const { name: bank } of await allBanks(engine.store.db)) {
      if (served && !served.includes(bank)) continue;
      const ref = { engine, bank, signal };
      await reported(ref, async () => (await takeTurn(ref)) || endIdleSessions(ref));
    }
  });
  return async () => {
    const budget = new AbortController();
    const { signal } = budget;
    const cancel = engine.clock.after(lastTurnMs, () => budget.abort());
    // A worker for all banks has no list of its own, and takes those that it has used.
    for (const bank of engine.worker.servedBanks() ?? [...engine.banks.keys()]) {
      const ref = { engine, bank, signal };
      if (!signal.aborted) await reported(ref, () => takeTurn(ref));
    }
    cancel();
  };
}

/** One bank's failure must not keep the others from their turn. */
async function reported({ engine, signal }: BankRef, chore: () => Promise<unknown>): Promise<void> {
  await chore().catch((caught) => {
    const error = asIngatError(caught);
    if (!signal?.aborted && error.code !== "not_found") engine.report(error);
  });
}

/** False when the round is not due. One that is cut short is due again at once. */
async function takeTurn(ref: BankRef): Promise<boolean> {
  const { store, clock } = ref.engine;
  if (!(await claimMaintenance(store.db, ref.bank, clock.now() - roundMs, clock.now()))) return false;
  try {
    await maintain(ref);
    return true;
  } catch (error) {
    await releaseMaintenance(store.db, ref.bank);
    throw error;
  }
}
