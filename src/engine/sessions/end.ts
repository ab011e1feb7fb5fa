import { pksOf } from "../../core/lists.ts";
import { deleteJob, hurryJobs, jobEvents, jobsOfEvents } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { findSession, saveSession, sessionEvents, sessionsAwaitingArchive } from "../../store/sessions.ts";
import type { JobRecord, MemoryRecord, SessionRecord } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { asSource, lastSaid } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import { finishJobs } from "../learning/remember.ts";
import type { JobRun } from "../queue/job-run.ts";
import { HitReader } from "../search/found.ts";
import { setEventsArchived } from "../write/archive.ts";
import { deleteFailedJobs, enqueue, teaches } from "../write/jobs.ts";
import { type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";
import { summaryAddress } from "../write/sessions.ts";
import { queueProcedure } from "./procedure.ts";
import { requireSession } from "./sessions.ts";

export async function endSession(ref: ScopeRef, id: string, { wait = false } = {}): Promise<SessionRecord> {
  const { session, jobs } = await writeScope(ref, async (write) => {
    const found = await requireSession(write, id);
    const session = found.endedAt === null ? await closeSession(write, found) : found;
    return { session, jobs: wait ? await jobsOfSession(write, id) : [] };
  });
  ref.engine.worker.expect({ dueAt: ref.engine.clock.now() });
  await finishJobs(ref, jobs);
  return session;
}

/** Marks an open session as ended, hurries its learning and queues its summary and its procedure. */
export async function closeSession(write: ScopeWrite, session: SessionRecord): Promise<SessionRecord> {
  const { db, now } = write;
  const jobs = await jobsOfSession(write, session.id);
  await hurryJobs(
    db,
    jobs.filter((job) => !job.held && job.attempts === 0 && job.dueAt > now),
    now,
  );
  await queueFinalSummary(write, session.id);
  await queueProcedure(write, session.id);
  return saveSession(write, session.pk, { endedAt: now });
}

async function jobsOfSession(write: ScopeWrite, id: string): Promise<JobRecord[]> {
  const jobs = await jobsOfEvents(write, pksOf(await sessionEvents(write, id)));
  return jobs.filter((job) => job.kind !== "rolling-summary");
}

/** It takes the place of an earlier one that failed. */
export async function queueFinalSummary(write: ScopeWrite, id: string): Promise<void> {
  const eventPks = pksOf((await sessionEvents(write, id)).filter(teaches));
  if (eventPks.length === 0) return;
  await deleteFailedJobs(write, "summarize", eventPks);
  await enqueue(write, {
    kind: "summarize",
    options: { upTo: (await findSession(write, id))?.nextPosition },
    eventPks,
  });
}

/** An ended session's summary, without the points that the user has since asked to have forgotten. */
export async function readSummary(ref: ScopeRef, id: string): Promise<MemoryRecord | undefined> {
  const summary = await finalSummary(await viewOf(ref), id);
  const points = summary ? await new HitReader(ref).shownPoints(summary) : [];
  return summary && points.length > 0 ? { ...summary, value: points, text: points.join("\n") } : undefined;
}

async function finalSummary(view: ScopeView, id: string): Promise<MemoryRecord | undefined> {
  return (await memoriesWhere(view, summaryAddress(id, "final"))).find(({ value }) => value !== null);
}

export async function runFinalSummary(run: JobRun<"summarize">): Promise<void> {
  const { job, model, ref, options } = run;
  const turns = await jobEvents(run.view, job.pk);
  const id = turns[0]?.session;
  if (!id) return run.commit((write) => deleteJob(write, job.pk));

  const { summarize } = await import("../../learn/index.ts");
  const learned = await summarize({
    model,
    signal: ref.signal,
    session: id,
    events: turns.map(asSource),
    rolling: false,
  });
  await run.commit(async (write) => {
    // Dated by its quotes, the summary of half a session could outrank that of the whole.
    const [summary] = await commitLearned(write, run, learned, { said: lastSaid(turns) });
    await deleteJob(write, job.pk);
    const session = summary?.value ? await findSession(write, id) : undefined;
    if (session && session.endedAt !== null && session.nextPosition === options.upTo)
      await archiveTurns(write, session);
  });
}

/** Turns kept from the model are in no summary, so they stay. Those still to be learned wait until they are. */
async function archiveTurns(write: ScopeWrite, session: SessionRecord): Promise<void> {
  const events = write.bank.config.retention.keepTurns ? [] : await sessionEvents(write, session.id);
  const turns = events.filter((event) => event.learnable && event.state === "active" && !event.restored);
  const jobs = await jobsOfEvents(write, pksOf(turns));
  const waiting = new Set(jobs.flatMap((job) => (job.kind === "learn" ? job.eventPks : [])));
  await setEventsArchived(
    write,
    turns.filter((turn) => !waiting.has(turn.pk)),
    true,
  );
  await saveSession(write, session.pk, { archiveDue: waiting.size > 0 });
}

/** Follows a step of learning, for a session whose summary got there first. */
export async function archiveAfterLearning({ view, taken, commit }: JobRun<"learn">): Promise<void> {
  if (taken.length === 0 || (await sessionsAwaitingArchive(view, taken)).length === 0) return;
  await commit(async (write) => {
    for (const session of await sessionsAwaitingArchive(write, taken)) {
      if (await finalSummary(write, session.id)) await archiveTurns(write, session);
    }
  });
}
