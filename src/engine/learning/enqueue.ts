import { digest } from "../../core/ids.ts";
import { canonicalJson } from "../../core/json.ts";
import type { LearnOptions } from "../../core/learn-options.ts";
import { pksOf } from "../../core/lists.ts";
import { openBatch } from "../../store/jobs.ts";
import type { EventRow, JobRow } from "../../store/tables.ts";
import { isReadable } from "../events.ts";
import { enqueue } from "../queue/enqueue.ts";
import type { ScopeWrite } from "../scopes.ts";

/** A learning job's stored options. */
export interface LearningJob extends Omit<LearnOptions, "stream" | "flush"> {
  /** For events that were learned before: `fill` only adds to profiles, and `redo` replaces what models claimed. */
  again?: "fill" | "redo";
  /** How many parts of the job were parked since a step last succeeded. */
  parkedInARow?: number;
}

const defaultFlush = { count: 20, idle: "2s", interval: "60s" };

export function teaches(event: EventRow, now: number): boolean {
  const spoken =
    (event.type === "message" || event.type === "decision") && (event.role === "user" || event.role === "assistant");
  return spoken && event.learnable === 1 && isReadable(event, now) && event.text.trim() !== "";
}

export async function queueLearning(
  write: ScopeWrite,
  events: EventRow[],
  { stream, flush, ...options }: LearnOptions = {},
): Promise<JobRow | undefined> {
  const eventPks = pksOf(events.filter((event) => teaches(event, write.now)));
  // Outside a stream, calls share a batch only if they want the same, and an immediate call stands alone.
  const batch =
    stream !== undefined
      ? `stream:${stream}`
      : flush === "now"
        ? undefined
        : digest(canonicalJson({ ...options, flush }));
  if (eventPks.length === 0) {
    const open = batch === undefined ? undefined : await openBatch(write.tx, write.scope.pk, batch);
    // A call with nothing new can still flush its stream, but must not put the batch off.
    if (!open || flush !== "now") return open;
    return enqueue(write, { kind: "learn", options: JSON.parse(open.options), eventPks, batch, flush });
  }
  const rule = flush ?? { ...defaultFlush, ...write.bank.config.flush };
  return enqueue(write, { kind: "learn", options, eventPks, batch, flush: rule, held: flush !== undefined });
}
