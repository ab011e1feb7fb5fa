import type { Memory } from "../api/handles/memory.ts";
import type { Scope } from "../core/scope.ts";
import type { Backlog, Status } from "../engine/queue/status.ts";
import type { Call } from "./call.ts";
import { type Flag, flag } from "./flags.ts";
import { counted } from "./terminal-text.ts";

const sampleMs = 1000;

/** Runs queued work here, with a progress bar, and resolves to what is left. */
export async function drainQueue({ out, signal }: Pick<Call, "out" | "signal">, memory: Memory, scope?: Scope) {
  const before = await memory.status({ scope });
  function show({ unembedded, pending, model }: Status): void {
    const embedding = unembedded > 0 && !scope;
    if (!embedding && !model) return;
    const [total, left] = embedding ? [before.unembedded, unembedded] : [before.pending.events, pending.events];
    out.progress({ task: embedding ? "Embedding" : "Learning", done: Math.max(total - left, 0), total, unit: "items" });
  }
  // The work itself reports a store that fails.
  const sampling = setInterval(() => memory.status({ scope }).then(show, () => {}), sampleMs);
  try {
    await memory.settle({ scope, signal });
  } finally {
    clearInterval(sampling);
  }
  return memory.status({ scope });
}

export function showTally({ jobs, events }: Backlog["pending"]): string {
  return jobs === 0 ? "none" : `${counted(events, "event")} in ${counted(jobs, "job")}`;
}

export function showBacklog({ pending, failed, model }: Status): string {
  if (pending.jobs + failed.jobs === 0) return "Nothing is left in the queue.";
  const advice = model ? "`ingat status` says why." : "They wait for a language model.";
  return `Still pending: ${showTally(pending)}. Failed: ${showTally(failed)}. ${advice}`;
}

/** Work that is left although a model was there to do it has failed at least once. */
export function exitCodeOf({ jobs }: Status): number {
  return jobs.some((job) => job.error) ? 1 : 0;
}

export const waitFlags = { noWait: flag.toggle("Only queue the work") };

/** Queues work, and does it here if there is a model. Resolves to the exit code. */
export async function runQueued(
  call: Call<typeof waitFlags & { scope: Flag<Scope> }>,
  queue: (memory: Memory) => Promise<[result: object, sentence: string]>,
): Promise<number> {
  const { scope, noWait } = call.flags;
  const waits = !noWait && Boolean(call.settings.model);
  const { memory } = await call.open({ ifMissing: "refuse", uses: waits ? ["model", "embedder"] : [] });
  const [result, sentence] = await queue(memory);
  const left = waits ? await drainQueue(call, memory, scope) : undefined;
  const rest = left && { pending: left.pending, failed: left.failed };
  await call.out.result({ ...result, ...rest }, left ? `${sentence} ${showBacklog(left)}` : sentence);
  return left ? exitCodeOf(left) : 0;
}
