import { untilAborted } from "../../core/abort.ts";
import type { Model } from "../../core/contracts.ts";
import { getScope, lockScope } from "../../store/scopes.ts";
import type { JobRow, ScopeRow } from "../../store/tables.ts";
import { addUsage } from "../../store/usage.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { type ScopeWrite, scopeOf, writeOn } from "../scopes.ts";

/** What the job read has been edited or erased, or its lease has passed on. It runs again, and that is no failure. */
export class Superseded extends Error {}

/** One step of one job, under its scope's lease. */
export interface JobRun {
  ref: ScopeRef;
  /** As it was before anything else was read. */
  scope: ScopeRow;
  job: JobRow;
  /** Counts tokens, and refuses to send a prompt once anything in the scope has been erased. */
  model: Model;
  /** The events that this step took on. If it keeps failing they are parked, and the job's others go on. */
  taken: number[];
  /** Writes the step's result. `work` must also delete the job, or release the events that are done. */
  commit<T>(work: (write: ScopeWrite) => Promise<T>): Promise<T>;
}

export function startRun(engine: Engine, model: Model, scope: ScopeRow, job: JobRow, signal: AbortSignal): JobRun {
  const { store } = engine;
  const checked = (now: ScopeRow | undefined): ScopeRow => {
    if (now?.lease !== scope.lease || now.erasures !== scope.erasures) throw new Superseded();
    return now;
  };
  return {
    ref: { engine, bank: scope.bank, scope: scopeOf(scope), signal },
    scope,
    job,
    taken: [],
    model: {
      id: model.id,
      contextTokens: model.contextTokens,
      small: model.small,
      async generate(request) {
        checked(await getScope(store.db, scope.pk));
        const reply = await untilAborted(model.generate({ ...request, signal }), signal);
        // A deleted bank has no usage to add to.
        if (await getScope(store.db, scope.pk)) await addUsage(store.db, scope.bank, model.id, reply.usage);
        return reply;
      },
    },
    async commit(work) {
      const result = await store.transaction(async (tx) =>
        work(await writeOn(engine, tx, checked(await lockScope(tx, { pk: scope.pk })))),
      );
      await engine.index.embedNew(scope.pk);
      return result;
    },
  };
}
