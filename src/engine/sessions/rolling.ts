import { pksOf } from "../../core/lists.ts";
import { eventsByPk } from "../../store/events.ts";
import { deleteJob, jobEvents } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { findSession, saveSession, turnsOf } from "../../store/sessions.ts";
import type { EventRecord } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { asSource } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import { type JobRun, Superseded } from "../queue/job-run.ts";
import { HitReader } from "../search/found.ts";
import { withdrawClaims } from "../write/fold.ts";
import { enqueue, teaches } from "../write/jobs.ts";
import { writeScope } from "../write/scope.ts";
import { summaryAddress } from "../write/sessions.ts";

export async function rollingSummary(ref: ScopeRef, view: ScopeView, id: string) {
  const [summary] = await memoriesWhere(view, summaryAddress(id, "rolling"));
  if (!Array.isArray(summary?.value)) return undefined;
  return { memory: summary.id, points: await new HitReader(ref).shownPoints(summary) };
}

/** Queues the turns before a position that the rolling summary has not been given yet. */
export async function queueRollingSummary(ref: ScopeRef, id: string, upTo: number): Promise<void> {
  const job = await writeScope(ref, async (write) => {
    const session = await findSession(write, id);
    if (!session || session.summarizedTo >= upTo) return undefined;
    const turns = await turnsOf(write, id, { after: session.summarizedTo - 1, before: upTo });
    const eventPks = pksOf(turns.filter(teaches));
    await saveSession(write, session.pk, { summarizedTo: upTo });
    return eventPks.length > 0 ? enqueue(write, { kind: "rolling-summary", options: {}, eventPks }) : undefined;
  });
  if (job) ref.engine.worker.expect(job);
}

export async function runRollingSummary(run: JobRun<"rolling-summary">): Promise<void> {
  const { job, view, model } = run;
  const { signal } = run.ref;
  const inTranscript = (turn: EventRecord) => turn.position !== null;
  const turns = (await jobEvents(view, job.pk)).filter(inTranscript);
  const session = turns[0]?.session;
  if (!session) return run.commit((write) => deleteJob(write, job.pk));

  const previous = await rollingSummary(run.ref, view, session);
  const { summarize } = await import("../../learn/index.ts");
  const learned = await summarize({ model, signal, session, events: turns.map(asSource), rolling: true, previous });
  await run.commit(async (write) => {
    if ((await eventsByPk(write, pksOf(turns))).filter(inTranscript).length < turns.length) throw new Superseded();
    const replaced = await revisionsOf(write, pksOf(await memoriesWhere(write, summaryAddress(session, "rolling"))));
    await commitLearned(write, run, learned);
    // Each revision lists every turn behind it, so keeping them all would grow with the square of the session.
    if (learned.proposals.length > 0) await withdrawClaims(write, replaced);
    await deleteJob(write, job.pk);
  });
}
