import type { Model } from "../../core/contracts.ts";
import { asIngatError, IngatError } from "../../core/errors.ts";
import type { JobKind } from "../../core/jobs.ts";
import { storable } from "../../core/text.ts";
import { inSpan } from "../../core/trace.ts";
import { jobEventPks, nextDueJob, releaseJobEvents, updateJob } from "../../store/jobs.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Engine } from "../engine.ts";
import { enqueue } from "../write/jobs.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { type JobRun, Superseded, startRun } from "./job-run.ts";
import { type LeaseState, takeLease } from "./lease.ts";
import type { Throttle } from "./throttle.ts";

/** What runs one step of each kind of job. */
export type Tasks = { [Kind in JobKind]: (run: JobRun<Kind>) => Promise<void> };

/** An outage is waited out for about three hours. A model that keeps answering badly is given up on sooner. */
const attemptLimits = { outage: 12, other: 5 };
export const longestBackoffMs = 3_600_000;

/** Takes a scope's lease, runs one step of its oldest due job, and lets go. It tells `throttle` how the model did. */
export async function runStep(
  { engine, tasks, model, throttle }: { engine: Engine; tasks: Tasks; model: Model; throttle: Throttle },
  seen: LeaseState,
  controller: AbortController,
): Promise<void> {
  const lease = await takeLease(engine, seen, () => controller.abort());
  if (!lease) return;
  try {
    const run = await engine.store.transaction(async (tx) => {
      const scope = await lockScope(tx, { pk: seen.pk });
      if (scope?.lease !== lease.token) return undefined;
      const view = { db: tx, scope, now: engine.clock.now() };
      const due = await nextDueJob(view);
      const job = due && (await updateJob(view, due.pk, { batch: null }));
      return job && startRun(engine, model, scope, job, controller.signal);
    });
    if (run) await attempt(tasks, throttle, run.job.kind, run);
  } finally {
    await lease.release();
  }
}

async function attempt<Kind extends JobKind>(
  tasks: Tasks,
  throttle: Throttle,
  kind: Kind,
  run: JobRun<Kind>,
): Promise<void> {
  try {
    const task: Tasks[Kind] | undefined = tasks[kind];
    if (!task) throw new IngatError("store_version", `This Ingat cannot run a "${kind}" job. Upgrade it.`);
    const attributes = { "ingat.bank": run.ref.bank, "ingat.job.attempts": run.job.attempts };
    await inSpan(`ingat.job.${kind}`, { attributes, root: true }, () => task(run));
    throttle.noteSuccess();
  } catch (error) {
    if (error instanceof Superseded || run.ref.signal?.aborted) return;
    await recordFailure(run, throttle, asIngatError(error));
  }
}

async function recordFailure(run: JobRun, throttle: Throttle, error: IngatError): Promise<void> {
  const { job, taken } = run;
  const pauseMs = error.retryable ? error.retryAfterMs : undefined;
  // Being told to slow down is no fault of the job's, and never parks it.
  const attempts = pauseMs === undefined ? job.attempts + 1 : Math.max(job.attempts, 1);
  const outage = error.retryable && error.code !== "bad_model_reply";
  const parked = attempts >= (outage ? attemptLimits.outage : attemptLimits.other);
  const wait = Math.min(Math.max(1000 * 3 ** job.attempts, error.retryAfterMs ?? 0), longestBackoffMs);
  const failure = { attempts, errorCode: error.code, error: storable(error.message.slice(0, 1000)) };
  const outcome = parked ? `was parked after ${attempts} attempts; run \`ingat retry\`` : "will be tried again";
  if (pauseMs !== undefined) throttle.pause(Math.min(pauseMs, longestBackoffMs), error);
  else
    run.ref.engine.report(
      new IngatError(error.code, `A ${job.kind} job failed and ${outcome}. ${error.message}`, {
        cause: error,
        retryable: error.retryable,
      }),
    );
  try {
    await run.commit(async (write) => {
      if (parked && taken.length > 0 && taken.length < job.size) {
        // The parked part keeps the job's id, so that whoever follows the job sees the failure.
        await parkOnly(write, run);
      }
      await updateJob(write, job.pk, { ...failure, parked, dueAt: write.now + wait });
    });
  } catch (error) {
    if (!(error instanceof Superseded)) throw error;
  }
}

async function parkOnly(write: ScopeWrite, { job, taken }: JobRun): Promise<void> {
  const rest = (await jobEventPks(write, job.pk)).filter((pk) => !taken.includes(pk));
  await releaseJobEvents(write, rest, job.pk);
  const { parkedInARow = 0, ...options } = job.options;
  await enqueue(write, { kind: job.kind, options: { ...options, parkedInARow: parkedInARow + 1 }, eventPks: rest });
}
