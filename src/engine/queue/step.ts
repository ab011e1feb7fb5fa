import type { Model } from "../../core/contracts.ts";
import { asIngatError, IngatError } from "../../core/errors.ts";
import { storable } from "../../core/text.ts";
import { jobEventPks, nextDueJob, releaseJobEvents, updateJob } from "../../store/jobs.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Engine } from "../engine.ts";
import { runLearning } from "../learning/run.ts";
import { runProcedureLearning } from "../procedures/learn.ts";
import type { ScopeWrite } from "../scopes.ts";
import { archiveAfterLearning, runFinalSummary } from "../sessions/end.ts";
import { runRollingSummary } from "../sessions/rolling.ts";
import { enqueue } from "./enqueue.ts";
import { type JobRun, Superseded, startRun } from "./job-run.ts";
import { type LeaseState, takeLease } from "./lease.ts";

const handlers: Record<string, (run: JobRun) => Promise<void>> = {
  async learn(run) {
    await runLearning(run);
    await archiveAfterLearning(run);
  },
  summarize: runFinalSummary,
  "rolling-summary": runRollingSummary,
  procedure: runProcedureLearning,
};

/** An outage is waited out for about three hours. A model that keeps answering badly is given up on sooner. */
const attemptLimits = { outage: 12, other: 5 };
const longestBackoffMs = 3_600_000;

/** Takes a scope's lease, runs one step of its oldest due job, and lets go. */
export async function runStep(
  engine: Engine,
  model: Model,
  seen: LeaseState,
  controller: AbortController,
): Promise<void> {
  const lease = await takeLease(engine, seen, () => controller.abort());
  if (!lease) return;
  try {
    const run = await engine.store.transaction(async (tx) => {
      const scope = await lockScope(tx, { pk: seen.pk });
      const due = scope?.lease === lease.token ? await nextDueJob(tx, seen.pk, engine.clock.now()) : undefined;
      const job = due && (await updateJob(tx, due.pk, { batch: null }));
      return scope && job && startRun(engine, model, scope, job, controller.signal);
    });
    if (run) await attempt(run);
  } finally {
    await lease.release();
  }
}

async function attempt(run: JobRun): Promise<void> {
  try {
    const handler = handlers[run.job.kind];
    if (!handler) throw new IngatError("store_version", `This Ingat cannot run a "${run.job.kind}" job. Upgrade it.`);
    await handler(run);
  } catch (error) {
    if (error instanceof Superseded || run.ref.signal?.aborted) return;
    await recordFailure(run, asIngatError(error));
  }
}

async function recordFailure(run: JobRun, error: IngatError): Promise<void> {
  const { job, taken } = run;
  const attempts = job.attempts + 1;
  const outage = error.retryable && error.code !== "bad_model_reply";
  const parked = attempts >= (outage ? attemptLimits.outage : attemptLimits.other);
  const wait = Math.min(Math.max(1000 * 3 ** job.attempts, error.retryAfterMs ?? 0), longestBackoffMs);
  const failure = { attempts, error_code: error.code, error: storable(error.message.slice(0, 1000)) };
  const outcome = parked ? `was parked after ${attempts} attempts; run \`ingat retry\`` : "will be tried again";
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
      await updateJob(write.tx, job.pk, { ...failure, parked: parked ? 1 : 0, due_at: write.now + wait });
    });
  } catch (error) {
    if (!(error instanceof Superseded)) throw error;
  }
}

async function parkOnly(write: ScopeWrite, { job, taken }: JobRun): Promise<void> {
  const rest = (await jobEventPks(write.tx, job.pk)).filter((pk) => !taken.includes(pk));
  await releaseJobEvents(write.tx, rest, job.pk);
  const { parkedInARow = 0, ...options } = JSON.parse(job.options);
  await enqueue(write, { kind: job.kind, options: { ...options, parkedInARow: parkedInARow + 1 }, eventPks: rest });
}
