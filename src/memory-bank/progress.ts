import { setTimeout as sleep } from "node:timers/promises";
import { IngatError } from "../core/errors.ts";
import { concealedMessages } from "../core/grant.ts";
import { groupBy } from "../core/lists.ts";
import type { Engine, ScopeRef } from "../engine/engine.ts";
import { changesOfJobs } from "../engine/learning/remember.ts";
import { jobsById } from "../store/jobs.ts";
import { anyLeaseHeld } from "../store/memory-bank/operations.ts";
import type { JobRecord } from "../store/tables.ts";
import type { BankCall } from "./call.ts";
import { operationError } from "./format/errors.ts";
import { findMemory, isShown, memoryName, revisionName, showMemory } from "./memories.ts";
import { finished, type LearningOutcome, type Operation } from "./operations.ts";

const lookAgainMs = 100;

/** The jobs that a request has set running in this process. Later polls wait on the same run. */
const runs = new WeakMap<Engine, Map<string, Promise<void>>>();

/** Runs a due job here, whether or not this process has a worker. The run outlives the request. */
function runHere(engine: Engine, job: JobRecord): Promise<void> {
  const running = runs.get(engine) ?? new Map<string, Promise<void>>();
  runs.set(engine, running);
  const run =
    running.get(job.id) ??
    engine.worker
      .finish([job])
      // A job's own failure is on its row and has been reported. A store that fails also fails the next look.
      .catch(() => sleep(lookAgainMs))
      .finally(() => running.delete(job.id));
  running.set(job.id, run);
  return run;
}

type Progress = { state: "done" | "running" } | { state: "failed"; error: IngatError };

/** Waits for jobs for a while. Those that wait for a trigger are not hurried. */
export async function awaitJobs({ engine, waits }: BankCall, ids: string[], waitMs: number): Promise<Progress> {
  const { store, clock, model } = engine;
  const started = performance.now();
  let someoneLearns = model !== undefined;
  for (;;) {
    const jobs = await jobsById(store.db, ids);
    if (jobs.length === 0) return { state: "done" };
    const failed = jobs.find((job) => job.errorCode !== null);
    if (failed) return { state: "failed", error: failureOf(failed) };
    const due = jobs.find((job) => job.dueAt <= clock.now());
    if (!due) return { state: "running" };
    const run = model && runHere(engine, due);

    // A worker looks for work every second, and holds a lease for as long as it has any.
    someoneLearns ||= await anyLeaseHeld(store.db, clock.now());
    const waited = performance.now() - started;
    if (someoneLearns && waited >= waitMs) return { state: "running" };
    if (!someoneLearns && waited >= waits.workerMs) return { state: "failed", error: noModel() };
    await Promise.race([sleep(lookAgainMs), ...(run ? [run] : [])]);
  }
}

function failureOf({ errorCode, error, parked }: JobRecord): IngatError {
  const next = parked ? "`ingat retry` runs it again" : "it will be tried again, so do not resend them";
  // The request was sound, whatever the model found too large or invalid.
  const code = errorCode === "too_large" || errorCode === "invalid_input" ? "model_refused" : (errorCode ?? "internal");
  const cause = concealedMessages[code] ?? error ?? "";
  return new IngatError(code, `The events are recorded, but learning failed; ${next}. ${cause}`.trim());
}

function noModel(): IngatError {
  return new IngatError(
    "no_model",
    "The events are recorded, but this server has no language model and no worker took them up. " +
      "Start it with --model-url and --model-name, or run `ingat worker`. Until then they wait in the queue.",
  );
}

/** A generate or ingest operation as it stands after waiting up to `waitMs`, and its failure if it has failed. */
export async function followLearning(
  call: BankCall,
  ref: ScopeRef,
  name: string,
  outcome: LearningOutcome,
  waitMs: number,
): Promise<{ operation: Operation; failure?: IngatError }> {
  const progress = await awaitJobs(call, outcome.jobs, waitMs);
  if (progress.state === "failed")
    return { operation: { name, done: true, error: operationError(progress.error) }, failure: progress.error };
  if (progress.state === "running") return { operation: { name } };
  return { operation: finished(name, "learning", { generatedMemories: await generated(call, ref, outcome) }) };
}

/** One entry for each memory, read as it is now. */
async function generated(call: BankCall, ref: ScopeRef, { jobs, known }: LearningOutcome): Promise<object[]> {
  const changes = (await changesOfJobs(ref, jobs)).filter(({ memory }) => isShown(memory.kind));
  const byMemory = groupBy(changes, ({ memory }) => memory.id);
  const entries = [];
  for (const id of new Set([...byMemory.keys(), ...known])) {
    const row = await findMemory(call, id);
    const made = byMemory.get(id) ?? [];
    const [first] = made;
    if (!row || (!first && row.value === null)) continue;
    const action = made.at(-1)?.action === "deleted" ? "DELETED" : first?.action === "created" ? "CREATED" : "UPDATED";
    entries.push({
      memory: row.value === null ? { name: memoryName(call, id) } : showMemory(call, row),
      action,
      previousRevision: action === "CREATED" || !first?.previous ? undefined : revisionName(call, id, first.previous),
    });
  }
  return entries;
}
