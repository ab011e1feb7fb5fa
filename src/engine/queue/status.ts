import { z } from "zod";
import { errorCodes } from "../../core/errors.ts";
import { rejectionResult } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { scopeResult, timeResult } from "../../core/shapes.ts";
import { formatTime } from "../../core/time.ts";
import { countJobs, listJobs, type QueuePart, resumeJobs } from "../../store/jobs.ts";
import { newestRejections } from "../../store/rejections.ts";
import { scopeOf } from "../../store/scopes.ts";
import { usageOf } from "../../store/usage.ts";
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
  /** Of the whole bank, by model. */
  usage: z.array(z.object({ model: z.string(), calls: z.int(), inputTokens: z.int(), outputTokens: z.int() })),
});
export type Status = z.infer<typeof statusResult>;

const listed = 100;

async function partOf(ref: BankRef, scope: Scope | undefined): Promise<QueuePart & { banks: string[] }> {
  await requireBank(ref);
  return { banks: [ref.bank], scopePk: scope && (await viewOf({ ...ref, scope })).scope.pk };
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
  const part = await partOf(ref, scope);
  await ref.engine.worker.settle(part, ref.signal);
  return backlogOf(ref, part);
}

export async function retry(ref: BankRef, { scope, job }: { scope?: Scope; job?: string }): Promise<{ jobs: number }> {
  const { store, clock, worker } = ref.engine;
  const jobs = await resumeJobs(store.db, await partOf(ref, scope), clock.now(), job);
  if (jobs > 0) worker.expect({ dueAt: clock.now() });
  if (jobs > 0 || !(scope || job)) worker.resume();
  return { jobs };
}

export async function status(ref: BankRef, scope: Scope | undefined): Promise<Status> {
  const { store, model, index } = ref.engine;
  const part = await partOf(ref, scope);
  const jobs = await listJobs(store.db, part, listed);
  const rejections = await newestRejections(store.db, ref.bank, part.scopePk, listed);
  return {
    ...(await backlogOf(ref, part)),
    model: model?.id ?? null,
    unembedded: await index.countPending(ref.bank, part.scopePk),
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
    usage: (await usageOf(store.db, ref.bank)).map((row) => ({ ...row })),
  };
}
