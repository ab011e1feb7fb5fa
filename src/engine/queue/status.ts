import { z } from "zod";
import { errorCodes } from "../../core/errors.ts";
import { rejectionResult } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { scopeResult, timeResult } from "../../core/shapes.ts";
import { formatTime } from "../../core/time.ts";
import { countJobs, listJobs, type QueuePart, resumeJobs, scopesOfPart } from "../../store/jobs.ts";
import { newestRejections } from "../../store/rejections.ts";
import { scopeOf } from "../../store/scopes.ts";
import { scopesWaiting } from "../../store/search/vectors.ts";
import { usageOf } from "../../store/usage.ts";
import { resumeWebhooks, webhooksOf } from "../../store/webhooks.ts";
import { requireBank } from "../banks.ts";
import type { BankRef } from "../engine.ts";
import { viewOf } from "../write/scope.ts";

const tally = z.object({ jobs: z.int(), events: z.int() });

export const backlogResult = z.object({
  /** Waiting for their turn, a retry or a model. */
  pending: tally,
  /** Parked after failing too often. `retry` resumes them. */
  failed: tally,
});
export type Backlog = z.infer<typeof backlogResult>;

export const statusResult = backlogResult.extend({
  /** The language model of the process that answered. */
  model: z.string().nullable(),
  /** Rows that are found by keyword but not yet by meaning. */
  unembedded: z.int(),
  /** The first hundred, failures first. */
  jobs: z.array(
    z.object({
      id: z.string(),
      kind: z.string(),
      scope: scopeResult,
      events: z.int(),
      state: z.enum(["waiting", "retrying", "parked"]),
      attempts: z.int(),
      dueAt: timeResult,
      error: z.object({ code: z.enum(errorCodes), message: z.string() }).optional(),
    }),
  ),
  /** The newest hundred. */
  rejected: z.array(rejectionResult.extend({ scope: scopeResult, time: timeResult })),
  /** Of the scopes that were asked about, by model. */
  usage: z.array(z.object({ model: z.string(), calls: z.int(), inputTokens: z.int(), outputTokens: z.int() })),
  /** The addresses that the bank's changes are posted to. Empty when some scopes were asked about. */
  webhooks: z.array(
    z.object({
      origin: z.string(),
      /** Changes that it has not accepted yet. */
      pending: z.int(),
      /** Failures in a row, the last one's reason, and when it is tried again. */
      attempts: z.int(),
      error: z.string().optional(),
      dueAt: timeResult.optional(),
    }),
  ),
});
export type Status = z.infer<typeof statusResult>;

const listed = 100;

/** One scope, or those that have some pairs. With neither, the whole bank. */
interface Which {
  scope?: Scope;
  containing?: Scope;
}

async function partOf(ref: BankRef, { scope, containing }: Which): Promise<QueuePart & { banks: string[] }> {
  await requireBank(ref);
  return { banks: [ref.bank], containing, scopePk: scope && (await viewOf({ ...ref, scope })).scope.pk };
}

async function backlogOf({ engine }: BankRef, part: QueuePart): Promise<Backlog> {
  const counts = await countJobs(engine.store.db, part);
  const count = (parked: number) => {
    const { jobs = 0, events = 0 } = counts.find((row) => row.parked === parked) ?? {};
    return { jobs, events };
  };
  return { pending: count(0), failed: count(1) };
}

export async function settle(ref: BankRef, scope: Scope | undefined): Promise<Backlog> {
  const part = await partOf(ref, { scope });
  await ref.engine.worker.settle(part, ref.signal);
  return backlogOf(ref, part);
}

export async function retry(ref: BankRef, { job, ...which }: Which & { job?: string }): Promise<{ jobs: number }> {
  const { store, clock, worker } = ref.engine;
  const jobs = await resumeJobs(store.db, await partOf(ref, which), clock.now(), job);
  const everything = !(which.scope ?? which.containing ?? job);
  if (everything) await resumeWebhooks(store.db, ref.bank, clock.now());
  if (jobs > 0) worker.expect({ dueAt: clock.now() });
  if (jobs > 0 || everything) worker.resume();
  return { jobs };
}

async function countUnembedded({ engine, bank }: BankRef, part: QueuePart): Promise<number> {
  const { store, index } = engine;
  if (!part.containing) return index.countPending(bank, part.scopePk);
  const waiting = new Set(await scopesWaiting(store.db));
  let count = 0;
  for (const { pk } of await scopesOfPart(store.db, part).execute()) {
    if (waiting.has(pk)) count += await index.countPending(bank, pk);
  }
  return count;
}

export async function status(ref: BankRef, which: Which): Promise<Status> {
  const { store, model } = ref.engine;
  const part = await partOf(ref, which);
  const webhooks = (which.scope ?? which.containing) ? [] : await webhooksOf(store.db, ref.bank);
  const jobs = await listJobs(store.db, part, listed);
  const rejections = await newestRejections(store.db, ref.bank, part.scopePk, listed, part.containing);
  return {
    ...(await backlogOf(ref, part)),
    model: model?.id ?? null,
    unembedded: await countUnembedded(ref, part),
    jobs: jobs.map((job) => ({
      id: job.id,
      kind: job.kind,
      scope: scopeOf(job),
      events: job.size,
      state: job.parked ? "parked" : job.attempts > 0 ? "retrying" : "waiting",
      attempts: job.attempts,
      dueAt: formatTime(job.dueAt),
      ...(job.errorCode && {
        error: { code: job.errorCode, message: job.error ?? "The details went with an erasure." },
      }),
    })),
    rejected: rejections.map((row) => ({
      ...row.detail,
      scope: scopeOf(row),
      time: formatTime(row.createdAt),
    })),
    usage: (await usageOf(store.db, part)).map((row) => ({ ...row })),
    webhooks: webhooks.map(({ origin, pending, attempts, error, dueAt }) => ({
      origin,
      pending: pending ?? 0,
      attempts,
      ...(error !== null && { error, dueAt: formatTime(dueAt) }),
    })),
  };
}
