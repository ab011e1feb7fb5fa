import type { FlushRule } from "../../core/bank.ts";
import { newId } from "../../core/ids.ts";
import { dayMs, durationMs } from "../../core/time.ts";
import { addJobEvents, insertJob, openBatch, updateOpenBatch } from "../../store/jobs.ts";
import type { JobRow } from "../../store/tables.ts";
import type { ScopeWrite } from "../scopes.ts";

export interface NewJob {
  kind: string;
  options: object;
  /** Erasing an event takes it out of the job, and a job that loses its last event is deleted. */
  eventPks: number[];
  /** Later calls with the same key join the job until it starts. */
  batch?: string;
  flush?: FlushRule | "now";
  /** Wait for `flush` even when the queue is settled. */
  held?: boolean;
}

/** Adds a job, or events to a batch, in the transaction that causes it. Afterwards pass the job to `worker.expect`. */
export async function enqueue(
  { tx, scope, now }: ScopeWrite,
  { kind, options, eventPks, batch, flush = "now", held }: NewJob,
): Promise<JobRow> {
  const open = batch === undefined ? undefined : await openBatch(tx, scope.pk, batch);
  const stateAfter = (joined?: JobRow) => {
    const size = (joined?.size ?? 0) + eventPks.length;
    const due = dueTime(flush, size, joined?.created_at ?? now, now);
    const due_at = joined && joined.due_at <= now ? joined.due_at : due;
    return { options: JSON.stringify(options), size, due_at, held: held && due_at > now ? 1 : 0 } as const;
  };
  const job =
    (open && (await updateOpenBatch(tx, open.pk, stateAfter(open)))) ??
    (await insertJob(tx, {
      ...stateAfter(),
      id: newId(),
      scope_pk: scope.pk,
      kind,
      batch: batch ?? null,
      parked: 0,
      attempts: 0,
      created_at: now,
    }));
  await addJobEvents(tx, job.pk, eventPks);
  return job;
}

function dueTime(rule: FlushRule | "now", size: number, openedAt: number, now: number): number {
  if (rule === "now" || size >= (rule.count ?? Number.POSITIVE_INFINITY)) return now;
  const idle = now + (rule.idle === undefined ? dayMs : durationMs(rule.idle));
  return rule.interval === undefined ? idle : Math.min(idle, openedAt + durationMs(rule.interval));
}
