import { untilAborted } from "../../core/abort.ts";
import type { Model, ModelReply, ModelRequest } from "../../core/contracts.ts";
import type { JobKind, JobOptions } from "../../core/jobs.ts";
import { inSpan } from "../../core/trace.ts";
import { findScope, lockScope, scopeOf } from "../../store/scopes.ts";
import type { JobRecord, ScopeRecord } from "../../store/tables.ts";
import { scopeTransaction } from "../../store/turns.ts";
import { addUsage } from "../../store/usage.ts";
import type { ScopeView } from "../../store/view.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { because } from "../write/changes.ts";
import { type ScopeWrite, viewOn, writeOn } from "../write/scope.ts";

/** What the job read has been edited or erased, or its lease has passed on. It runs again, and that is no failure. */
export class Superseded extends Error {}

/** One step of one job, under its scope's lease. */
export interface JobRun<Kind extends JobKind = JobKind> {
  ref: ScopeRef;
  /** For reading, as of when the step began. */
  view: ScopeView;
  job: JobRecord;
  options: JobOptions<Kind>;
  /** Counts tokens, and refuses to send a prompt once anything in the scope has been erased. */
  model: Model;
  /** The events that this step took on. If it keeps failing they are parked, and the job's others go on. */
  taken: number[];
  /** Writes the step's result. `work` must also delete the job, or release the events that are done. */
  commit<T>(work: (write: ScopeWrite) => Promise<T>): Promise<T>;
}

export function startRun(
  engine: Engine,
  model: Model,
  scope: ScopeRecord,
  job: JobRecord,
  signal: AbortSignal,
): JobRun {
  const { store } = engine;
  const checked = (now: ScopeRecord | undefined): ScopeRecord => {
    if (now?.lease !== scope.lease || now.erasures !== scope.erasures) throw new Superseded();
    return now;
  };
  return {
    ref: { engine, bank: scope.bank, scope: scopeOf(scope), signal },
    view: viewOn(engine, scope),
    job,
    options: job.options,
    taken: [],
    model: {
      id: model.id,
      contextTokens: model.contextTokens,
      small: model.small,
      async generate(request) {
        checked(await findScope(store.db, { pk: scope.pk }));
        const reply = await generateInSpan(model, { ...request, signal });
        await store.transaction((tx) => addUsage(tx, scope, model.id, reply.usage));
        return reply;
      },
    },
    async commit(work) {
      const result = await scopeTransaction(store, scope, async (tx) =>
        work(because("learned", await writeOn(engine, tx, checked(await lockScope(tx, { pk: scope.pk }))))),
      );
      await engine.index.embedNew(scope.pk);
      return result;
    },
  };
}

/** Named as OpenTelemetry's conventions for generative AI ask. */
function generateInSpan(model: Model, request: ModelRequest): Promise<ModelReply> {
  const attributes = { "gen_ai.operation.name": "chat", "gen_ai.request.model": model.id, "ingat.task": request.task };
  const describe = ({ usage }: ModelReply) => ({
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
  });
  return inSpan(`chat ${model.id}`, { attributes, describe }, () =>
    untilAborted(model.generate(request), request.signal),
  );
}
