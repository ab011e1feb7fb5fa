import { pksOf } from "../../core/lists.ts";
import { summaryFields } from "../../core/slot.ts";
import { hasExpired } from "../../store/conditions.ts";
import { deleteJob, firstJobEvents, hurryJobs, jobsOfEvents } from "../../store/jobs.ts";
import { sessionsAwaitingArchive, unlearnedEvents } from "../../store/lifecycle.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOfJobs, updateRevision } from "../../store/revisions.ts";
import { saveSession, sessionEvents } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { EventRow, JobRow, MemoryRow, SessionRow } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { asSource, isReadable } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import { teaches } from "../learning/enqueue.ts";
import { finishJobs } from "../learning/remember.ts";
import { archiveEvents } from "../lifecycle/archive.ts";
import { refold } from "../memories/refold.ts";
import { enqueue } from "../queue/enqueue.ts";
import type { JobRun } from "../queue/job-run.ts";
import { existingScope, type ScopeWrite, writeScope } from "../scopes.ts";
import { liveSession, lockedSession } from "./sessions.ts";

/** A summary job's stored options. */
interface SummaryJob {
  /** The session's next position when it was queued. A later turn means that the summary is not the whole story. */
  upTo?: number;
}

export async function endSession(ref: ScopeRef, id: string, { wait = false } = {}): Promise<SessionRow> {
  const { session, jobs } = await writeScope(ref, async (write) => {
    const found = await lockedSession(write, id);
    const session = found.ended_at === null ? await closeSession(write, found) : found;
    return { session, jobs: wait ? await jobsOfSession(write, id) : [] };
  });
  ref.engine.worker.expect({ due_at: ref.engine.clock.now() });
  await finishJobs(ref, jobs);
  return session;
}

/** Marks an open session as ended, hurries its learning and queues its summary. */
export async function closeSession(write: ScopeWrite, session: SessionRow): Promise<SessionRow> {
  const { tx, now } = write;
  const jobs = await jobsOfSession(write, session.id);
  await hurryJobs(tx, pksOf(jobs.filter((job) => !job.held && job.attempts === 0 && job.due_at > now)), now);
  await queueFinalSummary(write, session.id);
  return saveSession(tx, session.pk, { ended_at: now });
}

async function jobsOfSession({ tx, scope }: ScopeWrite, id: string): Promise<JobRow[]> {
  const jobs = await jobsOfEvents(tx, pksOf(await sessionEvents(tx, scope.pk, id)));
  return jobs.filter((job) => job.kind === "learn" || job.kind === "summarize");
}

/** It takes the place of an earlier one that failed. */
export async function queueFinalSummary(write: ScopeWrite, id: string): Promise<void> {
  const { tx, scope, now } = write;
  const eventPks = pksOf((await sessionEvents(tx, scope.pk, id)).filter((event) => teaches(event, now)));
  if (eventPks.length === 0) return;
  for (const job of await jobsOfEvents(tx, eventPks)) {
    if (job.kind === "summarize" && job.attempts > 0) await deleteJob(tx, job.pk);
  }
  const options: SummaryJob = { upTo: (await liveSession(tx, scope.pk, id, now))?.next_position };
  await enqueue(write, { kind: "summarize", options, eventPks });
}

async function finalSummary(db: Db, scopePk: number, subject: string, now: number): Promise<MemoryRow | undefined> {
  const [row] = await memoriesWhere(db, scopePk, { kind: "summary", subject, field: summaryFields.final });
  return row?.value && !hasExpired(row, now) ? row : undefined;
}

export async function readSummary(ref: ScopeRef, id: string): Promise<MemoryRow | undefined> {
  const scope = await existingScope(ref);
  return scope && finalSummary(ref.engine.store.db, scope.pk, id, ref.engine.clock.now());
}

export async function runFinalSummary(run: JobRun): Promise<void> {
  const { job, model } = run;
  const { engine, signal } = run.ref;
  const { upTo }: SummaryJob = JSON.parse(job.options);
  const turns = (await firstJobEvents(engine.store.db, job.pk, job.size)).filter((turn) =>
    isReadable(turn, engine.clock.now()),
  );
  const id = turns[0]?.session;
  if (!id) return run.commit(({ tx }) => deleteJob(tx, job.pk));

  const { summarize } = await import("../../learn/index.ts");
  const learned = await summarize({ model, signal, session: id, events: turns.map(asSource), rolling: false });
  await run.commit(async (write) => {
    const { tx, scope, now } = write;
    await commitLearned(write, run, learned);
    await deleteJob(tx, job.pk);
    if (!(await dateByLastTurn(write, job, id, turns))) return;
    const session = await liveSession(tx, scope.pk, id, now);
    if (session && session.ended_at !== null && session.next_position === upTo) await archiveTurns(write, session);
  });
}

/**
 * A claim is dated by its quotes, which would let the summary of half a session outrank that of the
 * whole. Returns whether the job's summary is stored and stands.
 */
async function dateByLastTurn(write: ScopeWrite, job: JobRow, subject: string, turns: EventRow[]): Promise<boolean> {
  const { tx, scope } = write;
  const [revision] = await revisionsOfJobs(tx, [job.id]);
  const [memory] = await memoriesWhere(tx, scope.pk, { kind: "summary", subject, field: summaryFields.final });
  if (!revision || !memory) return false;
  const last = turns.reduce((a, b) => ((b.time - a.time || b.sequence - a.sequence) > 0 ? b : a));
  await updateRevision(tx, revision.pk, { said_at: last.time, sequence: last.sequence });
  return (await refold(write, memory)).value !== null;
}

/** Turns kept from the model are in no summary, so they stay. Those still to be learned wait until they are. */
async function archiveTurns(write: ScopeWrite, session: SessionRow): Promise<void> {
  const { tx, scope, bank } = write;
  const events = bank.config.retention.keepTurns ? [] : await sessionEvents(tx, scope.pk, session.id);
  const turns = events.filter((event) => event.learnable === 1 && event.state === "active");
  const waiting = await unlearnedEvents(tx, pksOf(turns));
  await archiveEvents(
    write,
    turns.filter((turn) => !waiting.has(turn.pk)),
  );
  await saveSession(tx, session.pk, { archive_due: waiting.size > 0 ? 1 : 0 });
}

/** Follows a step of learning, for a session whose summary got there first. */
export async function archiveAfterLearning({ ref, scope, taken, commit }: JobRun): Promise<void> {
  if (taken.length === 0 || (await sessionsAwaitingArchive(ref.engine.store.db, scope.pk, taken)).length === 0) return;
  await commit(async (write) => {
    for (const session of await sessionsAwaitingArchive(write.tx, scope.pk, taken)) {
      if (await finalSummary(write.tx, scope.pk, session.id, write.now)) await archiveTurns(write, session);
    }
  });
}
