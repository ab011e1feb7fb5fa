import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { pksOf } from "../../core/lists.ts";
import { rejectionResult } from "../../core/memory.ts";
import type { Proposal } from "../../core/proposal.ts";
import { hasExpired } from "../../store/conditions.ts";
import { deleteJob, firstJobEvents, jobsOfEvents } from "../../store/jobs.ts";
import { memoriesByPk, memoryById } from "../../store/memories.ts";
import { revisionsFrom, revisionsOfJobs, updateRevision } from "../../store/revisions.ts";
import { sessionEvents } from "../../store/sessions.ts";
import type { ScopeRef } from "../engine.ts";
import { asSource, isReadable } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import { finishJobs } from "../learning/remember.ts";
import { refold } from "../memories/refold.ts";
import { enqueue } from "../queue/enqueue.ts";
import type { JobRun } from "../queue/job-run.ts";
import { noModelAdvice } from "../queue/worker.ts";
import { nextSequence, type ScopeWrite, writeScope } from "../scopes.ts";
import { lockedSession } from "../sessions/sessions.ts";
import { describeProcedure, procedureResult } from "./procedures.ts";

export const learnedProcedureResult = z.object({
  /** Null when the model found that the task was not solved, or no step passed the checks. */
  procedure: procedureResult.nullable(),
  rejected: z.array(rejectionResult),
});
export type LearnedProcedure = z.infer<typeof learnedProcedureResult>;

/** Queues the session's turns, and waits for the procedure. If the model fails, the job stays queued. */
export async function learnFromSession(ref: ScopeRef, session: string): Promise<LearnedProcedure> {
  const { store, model } = ref.engine;
  if (!model) throw new IngatError("no_model", `Learning a procedure needs a language model. ${noModelAdvice}`);
  const job = await writeScope(ref, async (write) => {
    const { tx, scope, now } = write;
    await lockedSession(write, session);
    const turns = (await sessionEvents(tx, scope.pk, session)).filter(
      (turn) => turn.learnable && isReadable(turn, now),
    );
    if (!turns.some((turn) => turn.type === "tool_call"))
      throw new IngatError("invalid_input", `Session "${session}" has no event of type "tool_call" to learn from.`);
    for (const failed of await jobsOfEvents(tx, pksOf(turns))) {
      if (failed.kind === "procedure" && failed.attempts > 0) await deleteJob(tx, failed.pk);
    }
    return enqueue(write, { kind: "procedure", options: {}, eventPks: pksOf(turns) });
  });
  const { changes, rejected } = await finishJobs(ref, [job]);
  const row = changes[0] && (await memoryById(store.db, ref.bank, changes[0].memory.id));
  return { procedure: row?.value ? describeProcedure(row, ref.scope) : null, rejected };
}

export async function runProcedureLearning(run: JobRun): Promise<void> {
  const { job, model } = run;
  const { engine, signal } = run.ref;
  const turns = (await firstJobEvents(engine.store.db, job.pk, job.size)).filter((turn) =>
    isReadable(turn, engine.clock.now()),
  );
  const { learnProcedure } = await import("../../learn/index.ts");
  const { proposals, rejected } = await learnProcedure({ model, signal, events: turns.map(asSource) });
  await run.commit(async (write) => {
    const earlier = await learnedBefore(write, pksOf(turns));
    const target = { kind: "procedure", id: earlier?.id } as const;
    await commitLearned(write, run, { proposals: proposals.map((one): Proposal => ({ ...one, target })), rejected });
    await deleteJob(write.tx, job.pk);
    const [revision] = await revisionsOfJobs(write.tx, [job.id]);
    if (!earlier || !revision) return;
    // The caller asked for this revision, so it outranks the earlier ones whichever calls it quotes.
    const place = { said_at: Math.max(write.now, earlier.said_at), sequence: await nextSequence(write) };
    await updateRevision(write.tx, revision.pk, place);
    for (const memory of await memoriesByPk(write.tx, [earlier.pk])) await refold(write, memory);
  });
}

/** Learning from a session again revises its procedure, and keeps its outcomes. */
async function learnedBefore({ tx, now }: ScopeWrite, eventPks: number[]) {
  const claims = await revisionsFrom(tx, "event_pk", eventPks);
  const memories = await memoriesByPk(
    tx,
    claims.map((claim) => claim.memory_pk),
  );
  return memories.find((memory) => memory.kind === "procedure" && !hasExpired(memory, now));
}
