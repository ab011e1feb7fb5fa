import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { isFix } from "../../core/fixes.ts";
import { pksOf } from "../../core/lists.ts";
import { rejectionResult } from "../../core/memory.ts";
import { deleteJob, jobEvents } from "../../store/jobs.ts";
import { memoriesByPk, memoryById } from "../../store/memories.ts";
import { revisionsFrom } from "../../store/revisions.ts";
import { sessionEvents } from "../../store/sessions.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { commitLearned } from "../learning/commit.ts";
import { finishJobs } from "../learning/remember.ts";
import type { JobRun } from "../queue/job-run.ts";
import { noModelAdvice } from "../queue/worker.ts";
import { requireSession } from "../sessions/sessions.ts";
import { deleteFailedJobs, enqueue } from "../write/jobs.ts";
import { nextSequence, viewOf, writeScope } from "../write/scope.ts";
import { describeProcedure, procedureResult } from "./procedures.ts";
import { asSteps } from "./session-events.ts";
import { keepUnasked } from "./unasked.ts";

export const learnedProcedureResult = z.object({
  /** Null when the model found that the task was not solved, or no step passed the checks. */
  procedure: procedureResult.nullable(),
  rejected: z.array(rejectionResult),
});
export type LearnedProcedure = z.infer<typeof learnedProcedureResult>;

/** Queues the session's turns, and waits for the procedure. If the model fails, the job stays queued. */
export async function learnFromSession(ref: ScopeRef, session: string): Promise<LearnedProcedure> {
  const { model } = ref.engine;
  if (!model) throw new IngatError("no_model", `Learning a procedure needs a language model. ${noModelAdvice}`);
  const job = await writeScope(ref, async (write) => {
    await requireSession(write, session);
    const turns = (await sessionEvents(write, session)).filter((turn) => turn.learnable);
    if (!turns.some((turn) => turn.type === "tool_call"))
      throw new IngatError("invalid_input", `Session "${session}" has no event of type "tool_call" to learn from.`);
    await deleteFailedJobs(write, "procedure", pksOf(turns));
    return enqueue(write, { kind: "procedure", options: {}, eventPks: pksOf(turns) });
  });
  const { changes, rejected } = await finishJobs(ref, [job]);
  const row = changes[0] && (await memoryById(await viewOf(ref), changes[0].memory.id));
  return { procedure: row?.value ? describeProcedure(row, ref.scope) : null, rejected };
}

export async function runProcedureLearning(run: JobRun<"procedure">): Promise<void> {
  const { job, model } = run;
  const { signal } = run.ref;
  const turns = await jobEvents(run.view, job.pk);
  const { learnProcedure } = await import("../../learn/index.ts");
  const { proposals, rejected } = await learnProcedure({ model, signal, events: asSteps(turns) });
  if (run.options.unasked)
    return keepUnasked(run, turns, { proposals, rejected }, await learnedBefore(run.view, pksOf(turns)));
  await run.commit(async (write) => {
    const earlier = await learnedBefore(write, pksOf(turns));
    const target = { kind: "procedure", id: earlier?.id } as const;
    // The caller asked for this revision, so it outranks the earlier ones whichever calls it quotes.
    const said = earlier && { time: Math.max(write.now, earlier.saidAt), sequence: await nextSequence(write) };
    await commitLearned(write, run, { proposals: proposals.map((one) => ({ ...one, target })), rejected }, { said });
    await deleteJob(write, job.pk);
  });
}

/** Learning from a session again revises its procedure, and keeps its outcomes. */
async function learnedBefore(view: ScopeView, eventPks: number[]) {
  const claims = await revisionsFrom(view, "events", eventPks);
  return (
    await memoriesByPk(
      view,
      claims.map((claim) => claim.memoryPk),
    )
  ).find((memory) => memory.kind === "procedure" && !isFix(memory));
}
