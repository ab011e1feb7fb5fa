import type { FlushRule } from "../../core/bank.ts";
import { digest, newId } from "../../core/ids.ts";
import type { JobKind, JobOptions } from "../../core/jobs.ts";
import { canonicalJson } from "../../core/json.ts";
import type { LearnOptions } from "../../core/learn-options.ts";
import { pksOf } from "../../core/lists.ts";
import { dayMs, durationMs } from "../../core/time.ts";
import { addJobEvents, deleteJob, insertJob, jobsOfEvents, openBatch, updateJob } from "../../store/jobs.ts";
import type { EventRecord, JobRecord } from "../../store/tables.ts";
import { hasExpired } from "../../store/view.ts";
import type { ScopeWrite } from "./scope.ts";

interface NewJob<Kind extends JobKind> {
  kind: Kind;
  options: JobOptions<Kind>;
  /** Erasing an event takes it out of the job, and a job that loses its last event is deleted. */
  eventPks: number[];
  /** Later calls with the same key join the job until it starts. */
  batch?: string;
  flush?: FlushRule | "now";
  /** Wait for `flush` even when the queue is settled. */
  held?: boolean;
}

/** Adds a job, or events to a batch, in the transaction that causes it. Afterwards pass the job to `worker.expect`. */
export async function enqueue<Kind extends JobKind>(write: ScopeWrite, wanted: NewJob<Kind>): Promise<JobRecord> {
  const { now } = write;
  const { kind, options, eventPks, batch = null, flush = "now", held = false } = wanted;
  const open = batch === null ? undefined : await openBatch(write, batch);
  const stateAfter = (joined?: JobRecord) => {
    const size = (joined?.size ?? 0) + eventPks.length;
    const dueAt = joined && joined.dueAt <= now ? joined.dueAt : dueTime(flush, size, joined?.createdAt ?? now, now);
    return { options, size, dueAt, held: held && dueAt > now };
  };
  const untried = { parked: false, attempts: 0, errorCode: null, error: null };
  const job =
    (open && (await updateJob(write, open.pk, stateAfter(open), true))) ??
    (await insertJob(write, { ...stateAfter(), ...untried, id: newId(), kind, batch, createdAt: now }));
  await addJobEvents(write, job.pk, eventPks);
  return job;
}

function dueTime(rule: FlushRule | "now", size: number, openedAt: number, now: number): number {
  if (rule === "now" || size >= (rule.count ?? Number.POSITIVE_INFINITY)) return now;
  const idle = now + (rule.idle === undefined ? dayMs : durationMs(rule.idle));
  return rule.interval === undefined ? idle : Math.min(idle, openedAt + durationMs(rule.interval));
}

/** Whether a model should read the event. */
export function teaches({ type, role, learnable, text }: EventRecord): boolean {
  const spoken = (type === "message" || type === "decision") && (role === "user" || role === "assistant");
  return spoken && learnable && text.trim() !== "";
}

const defaultFlush = { count: 20, idle: "2s", interval: "60s" };

export async function queueLearning(
  write: ScopeWrite,
  events: EventRecord[],
  { stream, flush, ...options }: LearnOptions = {},
): Promise<JobRecord | undefined> {
  const eventPks = pksOf(events.filter((event) => teaches(event) && !hasExpired(event, write.now)));
  // Outside a stream, calls share a batch only if they want the same, and an immediate call stands alone.
  const shared = flush === "now" ? undefined : digest(canonicalJson({ ...options, flush }));
  const batch = stream === undefined ? shared : `stream:${stream}`;
  if (eventPks.length === 0) {
    const open = batch === undefined ? undefined : await openBatch(write, batch);
    // A call with nothing new can still flush its stream, but must not put the batch off.
    if (!open || flush !== "now") return open;
    return enqueue(write, { kind: open.kind, options: open.options, eventPks, batch, flush });
  }
  const rule = flush ?? { ...defaultFlush, ...write.bank.config.flush };
  return enqueue(write, { kind: "learn", options, eventPks, batch, flush: rule, held: flush !== undefined });
}

/** Makes way for a new job of this kind on these events. */
export async function deleteFailedJobs(write: ScopeWrite, kind: JobKind, eventPks: number[]): Promise<void> {
  for (const job of await jobsOfEvents(write, eventPks)) {
    if (job.kind === kind && job.attempts > 0) await deleteJob(write, job.pk);
  }
}
