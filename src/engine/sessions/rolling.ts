import { pksOf } from "../../core/lists.ts";
import { summaryFields } from "../../core/slot.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsByPk } from "../../store/events.ts";
import { deleteJob, firstJobEvents } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { saveSession, turnsOf } from "../../store/sessions.ts";
import type { SessionRow } from "../../store/tables.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { asSource, isReadable } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import { teaches } from "../learning/enqueue.ts";
import { withdrawClaims } from "../memories/withdraw.ts";
import { enqueue } from "../queue/enqueue.ts";
import { type JobRun, Superseded } from "../queue/job-run.ts";
import { writeScope } from "../scopes.ts";
import { liveSession } from "./sessions.ts";

const slotOf = (subject: string) => ({ kind: "summary", subject, field: summaryFields.rolling }) as const;

export async function rollingSummary(
  { store, clock }: Engine,
  session: Pick<SessionRow, "scope_pk" | "id">,
): Promise<{ memory: string; points: string[] } | undefined> {
  const [row] = await memoriesWhere(store.db, session.scope_pk, slotOf(session.id));
  return row?.value && !hasExpired(row, clock.now()) ? { memory: row.id, points: JSON.parse(row.value) } : undefined;
}

/** Queues the turns before a position that the rolling summary has not been given yet. */
export async function queueRollingSummary(ref: ScopeRef, id: string, upTo: number): Promise<void> {
  const job = await writeScope(ref, async (write) => {
    const { tx, scope, now } = write;
    const session = await liveSession(tx, scope.pk, id, now);
    if (!session || session.summarized_to >= upTo) return undefined;
    const turns = await turnsOf(tx, scope.pk, id, now, { after: session.summarized_to - 1, before: upTo });
    const eventPks = pksOf(turns.filter((turn) => teaches(turn, now)));
    await saveSession(tx, session.pk, { summarized_to: upTo });
    return eventPks.length > 0 ? enqueue(write, { kind: "rolling-summary", options: {}, eventPks }) : undefined;
  });
  if (job) ref.engine.worker.expect(job);
}

export async function runRollingSummary(run: JobRun): Promise<void> {
  const { job, scope, model } = run;
  const { engine, signal } = run.ref;
  const turns = (await firstJobEvents(engine.store.db, job.pk, job.size)).filter(
    (turn) => turn.position !== null && isReadable(turn, engine.clock.now()),
  );
  const session = turns[0]?.session;
  if (!session) return run.commit(({ tx }) => deleteJob(tx, job.pk));

  const previous = await rollingSummary(engine, { scope_pk: scope.pk, id: session });
  const { summarize } = await import("../../learn/index.ts");
  const learned = await summarize({ model, signal, session, events: turns.map(asSource), rolling: true, previous });
  await run.commit(async (write) => {
    const { tx, now } = write;
    const current = await eventsByPk(tx, pksOf(turns));
    if (current.some((turn) => turn.position === null || !isReadable(turn, now))) throw new Superseded();
    const replaced = await revisionsOf(tx, pksOf(await memoriesWhere(tx, scope.pk, slotOf(session))));
    await commitLearned(write, run, learned);
    // Each revision lists every turn behind it, so keeping them all would grow with the square of the session.
    if (learned.proposals.length > 0) await withdrawClaims(write, replaced);
    await deleteJob(tx, job.pk);
  });
}
