import { z } from "zod";
import type { LearningJob } from "../../core/jobs.ts";
import type { LearnOptions } from "../../core/learn-options.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { type Change, changeResult, type Rejection, rejectionResult } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { eventPages } from "../../store/events.ts";
import { hurryJobs, jobsOfEvents } from "../../store/jobs.ts";
import { newestRejections } from "../../store/rejections.ts";
import { revisionsOfJobs } from "../../store/revisions.ts";
import type { JobRecord } from "../../store/tables.ts";
import { listScopes } from "../banks.ts";
import type { BankRef, ScopeRef } from "../engine.ts";
import { describeChanges } from "../kinds/describe.ts";
import { enqueue, teaches } from "../write/jobs.ts";
import { type NewEvent, type RecordOptions, record, recordedResult } from "../write/record.ts";
import { existingScope, viewOf, writeScope } from "../write/scope.ts";

export const rememberedResult = z.object({
  events: z.array(recordedResult),
  changes: z.array(changeResult),
  rejected: z.array(rejectionResult),
});
export type Remembered = z.infer<typeof rememberedResult>;

/** What these jobs have changed so far, read afresh, so that an erasure since then shows. */
export async function changesOfJobs(ref: ScopeRef, jobIds: string[]): Promise<Change[]> {
  const view = await viewOf(ref);
  return ref.engine.store.snapshot(async (db) =>
    describeChanges({ ...view, db }, await revisionsOfJobs({ ...view, db }, jobIds)),
  );
}

/** What the checks refused in these jobs, oldest first. */
export async function rejectionsOfJobs(ref: ScopeRef, jobIds: string[]): Promise<Rejection[]> {
  const { db, scope } = await viewOf(ref);
  const rejections = (await newestRejections(db, scope.bank, scope.pk)).reverse();
  return rejections.filter(({ jobId }) => jobIds.includes(jobId)).map(({ detail }) => detail);
}

/** Runs a scope's jobs now, even those that were waiting for a trigger or a retry, and says what came of them. */
export async function finishJobs(ref: ScopeRef, jobs: JobRecord[]): Promise<Omit<Remembered, "events">> {
  const { store, clock, worker } = ref.engine;
  const now = clock.now();
  await hurryJobs(
    store.db,
    jobs.filter((job) => job.dueAt > now),
    now,
  );
  await worker.finish(jobs, ref.signal);
  const ids = unique(jobs.map((job) => job.id));
  return { changes: await changesOfJobs(ref, ids), rejected: await rejectionsOfJobs(ref, ids) };
}

export async function remember(
  ref: ScopeRef,
  events: NewEvent[],
  options: Omit<RecordOptions, "learn"> & { learn?: LearnOptions },
): Promise<Remembered> {
  const recording = await record(ref, events, { ...options, learn: { ...options.learn, flush: "now" } });
  // A resent event may still be waiting in the job that first took it.
  const earlier = (await jobsOfEvents(await viewOf(ref), pksOf(recording.rows))).filter((job) => job.kind === "learn");
  const jobs = recording.job ? [...earlier.filter((job) => job.pk !== recording.job?.pk), recording.job] : earlier;
  return { events: recording.events, ...(await finishJobs(ref, jobs)) };
}

/** Queues stored events to be learned again. */
export async function relearn(
  ref: BankRef,
  { scope, redo }: { scope?: Scope; redo?: boolean },
): Promise<{ scopes: number; events: number }> {
  const options: LearningJob = { again: redo ? "redo" : "fill" };
  const queued = { scopes: 0, events: 0 };
  for (const each of scope ? [scope] : await listScopes(ref, {})) {
    const scopeRef = { ...ref, scope: each };
    if (!(await existingScope(scopeRef))) continue;
    const job = await writeScope(scopeRef, async (write) => {
      const eventPks: number[] = [];
      for await (const page of eventPages(write)) eventPks.push(...pksOf(page.filter(teaches)));
      return eventPks.length > 0 ? enqueue(write, { kind: "learn", options, eventPks }) : undefined;
    });
    if (!job) continue;
    ref.engine.worker.expect(job);
    queued.scopes++;
    queued.events += job.size;
  }
  return queued;
}
