import { z } from "zod";
import type { LearnOptions } from "../../core/learn-options.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { type Change, changeResult, rejectionResult } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { eventPages } from "../../store/events.ts";
import { hurryJobs, jobsOfEvents } from "../../store/jobs.ts";
import { rejectionsOfJobs } from "../../store/rejections.ts";
import { revisionsOfJobs } from "../../store/revisions.ts";
import type { JobRow } from "../../store/tables.ts";
import type { BankRef, ScopeRef } from "../engine.ts";
import { describeChanges } from "../memories/describe.ts";
import { enqueue } from "../queue/enqueue.ts";
import { type NewEvent, type RecordOptions, record, recordedResult } from "../record.ts";
import { existingScope, listScopes, writeScope } from "../scopes.ts";
import { type LearningJob, teaches } from "./enqueue.ts";

export const rememberedResult = z.object({
  events: z.array(recordedResult),
  changes: z.array(changeResult),
  rejected: z.array(rejectionResult),
});
export type Remembered = z.infer<typeof rememberedResult>;

/** What these jobs have changed so far, read afresh, so that an erasure since then shows. */
export async function changesOfJobs({ engine, scope }: ScopeRef, jobIds: string[]): Promise<Change[]> {
  const { store, clock } = engine;
  return store.snapshot(async (db) => describeChanges(db, scope, await revisionsOfJobs(db, jobIds), clock.now()));
}

/** Runs a scope's jobs now, even those that were waiting for a trigger or a retry, and says what came of them. */
export async function finishJobs(ref: ScopeRef, jobs: JobRow[]): Promise<Omit<Remembered, "events">> {
  const { store, clock, worker } = ref.engine;
  const now = clock.now();
  await hurryJobs(store.db, pksOf(jobs.filter((job) => job.due_at > now)), now);
  await worker.finish(jobs, ref.signal);
  const ids = unique(jobs.map((job) => job.id));
  return {
    changes: await changesOfJobs(ref, ids),
    rejected: jobs[0] ? await rejectionsOfJobs(store.db, jobs[0].scope_pk, ids) : [],
  };
}

export async function remember(
  ref: ScopeRef,
  events: NewEvent[],
  options: Omit<RecordOptions, "learn"> & { learn?: LearnOptions },
): Promise<Remembered> {
  const recording = await record(ref, events, { ...options, learn: { ...options.learn, flush: "now" } });
  // A resent event may still be waiting in the job that first took it.
  const earlier = (await jobsOfEvents(ref.engine.store.db, pksOf(recording.rows))).filter(
    (job) => job.kind === "learn",
  );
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
      for await (const page of eventPages(write.tx, write.scope.pk))
        eventPks.push(...pksOf(page.filter((event) => teaches(event, write.now))));
      return eventPks.length > 0 ? enqueue(write, { kind: "learn", options, eventPks }) : undefined;
    });
    if (!job) continue;
    ref.engine.worker.expect(job);
    queued.scopes++;
    queued.events += job.size;
  }
  return queued;
}
