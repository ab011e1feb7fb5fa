import { setTimeout as sleep, setImmediate as yieldToEvents } from "node:timers/promises";
import { untilAborted } from "../../core/abort.ts";
import { asIngatError, IngatError, throwIfAborted } from "../../core/errors.ts";
import {
  type DueScope,
  dueScopes,
  flushJobs,
  hurryJobs,
  jobsById,
  postdatedJobs,
  type QueuePart,
} from "../../store/jobs.ts";
import type { JobRecord } from "../../store/tables.ts";
import type { Engine, Worker } from "../engine.ts";
import { isFree } from "./lease.ts";
import { longestBackoffMs, runStep, type Tasks } from "./step.ts";
import { Throttle } from "./throttle.ts";

export interface WorkerOptions {
  /** How many scopes learn at once. Default 4. */
  concurrency?: number;
  /** Also work for banks that this process never opened. Default false. */
  allBanks?: boolean;
}

const pollMs = 1000;
const choreMs = 10_000;
const followMs = 100;

export const noModelAdvice =
  "Set INGAT_MODEL_URL and INGAT_MODEL_NAME, or give the `model` option. Until then events wait in the queue.";

interface Step {
  bank: string;
  done: Promise<void>;
  controller: AbortController;
}

export class QueueWorker implements Worker {
  readonly #tasks: Tasks;
  readonly #engine: Engine;
  readonly #concurrency: number;
  /** Undefined means all. */
  readonly #banks: Set<string> | undefined;
  readonly #steps = new Map<number, Step>();
  /** Scopes whose jobs a call is waiting for. They go first. */
  readonly #awaited = new Set<QueuePart>();
  readonly #closing = new AbortController();
  readonly #background = new Set<Promise<void>>();
  readonly #throttle: Throttle;
  /** The scope that last had a turn. */
  #lastScopePk = 0;
  #started = false;
  #alarm: { at: number; cancel(): void } | undefined;
  #lastFault = "";
  #noticeDue: boolean;

  /** `missingModel` says, once, that events are waiting for a model that nobody named. */
  constructor(
    engine: Engine,
    tasks: Tasks,
    { concurrency = 4, allBanks = false }: WorkerOptions,
    missingModel: boolean,
  ) {
    this.#engine = engine;
    this.#tasks = tasks;
    this.#throttle = new Throttle(engine);
    this.#concurrency = concurrency;
    this.#banks = allBanks ? undefined : new Set();
    this.#noticeDue = missingModel;
  }

  serve(bank: string): void {
    this.#banks?.add(bank);
  }

  start(): void {
    this.#started = true;
    const { index } = this.#engine;
    this.#inBackground(() => this.#hurryPostdated());
    this.#wakeAt(this.#engine.clock.now());
    this.every(choreMs, async (signal) => {
      await this.#hurryPostdated();
      await index.flushRecalls();
      await index.embedPending({ signal });
    });
  }

  every(ms: number, chore: (signal: AbortSignal, banks: string[] | undefined) => Promise<void>): void {
    const { signal } = this.#closing;
    if (signal.aborted) return;
    const cancel = this.#engine.clock.after(ms, () => {
      signal.removeEventListener("abort", cancel);
      this.#inBackground(() => chore(signal, this.servedBanks()).finally(() => this.every(ms, chore)));
    });
    signal.addEventListener("abort", cancel);
  }

  expect(job: Pick<JobRecord, "dueAt">): void {
    if (this.#noticeDue)
      this.#engine.report(
        new IngatError("no_model", `Nothing is being learned, since no language model is set. ${noModelAdvice}`),
      );
    this.#noticeDue = false;
    this.#wakeAt(job.dueAt);
  }

  resume(): void {
    this.#throttle.lift();
    this.#wakeAt(this.#engine.clock.now());
  }

  /** What one run on a clock far ahead left behind would otherwise wait until that day came. */
  async #hurryPostdated(scopePk?: number): Promise<void> {
    const { store, clock, model } = this.#engine;
    if (model)
      await hurryJobs(
        store.db,
        await postdatedJobs(store.db, clock.now() + 2 * longestBackoffMs, scopePk),
        clock.now(),
      );
  }

  async settle(part: QueuePart & { banks: string[] }, signal?: AbortSignal): Promise<void> {
    const { store, clock, index } = this.#engine;
    await untilAborted(index.embedPending({ scopePk: part.scopePk, signal }), signal);
    await index.flushRecalls();
    await this.#hurryPostdated(part.scopePk);
    if (this.#engine.model) await flushJobs(store.db, part, clock.now());
    while (await this.#advance(part, signal));
  }

  async finish(jobs: JobRecord[], signal?: AbortSignal): Promise<void> {
    const { store, clock, model } = this.#engine;
    const part = { scopePk: jobs[0]?.scopePk };
    if (part.scopePk === undefined) return;
    if (!model)
      throw new IngatError("no_model", `The events are recorded, but no language model is set. ${noModelAdvice}`);
    await flushJobs(store.db, part, clock.now());
    this.#awaited.add(part);
    await this.#follow(jobs, part, signal).finally(() => this.#awaited.delete(part));
  }

  async #follow(jobs: JobRecord[], part: QueuePart, signal: AbortSignal | undefined): Promise<void> {
    const { store } = this.#engine;
    const seen = new Map(jobs.map((job) => [job.id, job]));
    const failedSince = (job: JobRecord, before = job) =>
      job.parked || job.attempts > before.attempts || (job.attempts > 0 && job.dueAt > before.dueAt);
    for (;;) {
      const left = await jobsById(store.db, [...seen.keys()]);
      if (left.length === 0) return;
      const failed = left.find((job) => failedSince(job, seen.get(job.id)));
      const pause = this.#steps.has(left[0]?.scopePk ?? 0) ? undefined : this.#throttle.refusal();
      if (pause) throw new IngatError(pause.code, `The events are recorded. ${pause.message}`, pause);
      if (failed)
        throw new IngatError(
          failed.errorCode ?? "internal",
          `The events are recorded, but learning failed. ${failed.error ?? ""}`.trim(),
        );
      // A step that succeeds starts the count again.
      for (const job of left) seen.set(job.id, job);
      if (!(await this.#advance(part, signal))) await untilAborted(sleep(followMs), signal);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#alarm?.cancel();
    for (const step of this.#steps.values()) step.controller.abort();
    await Promise.allSettled([...this.#background, ...[...this.#steps.values()].map((step) => step.done)]);
  }

  /** Starts what is due and waits for one step to end. False when there was nothing to wait for. */
  async #advance(part: QueuePart, signal: AbortSignal | undefined): Promise<boolean> {
    throwIfAborted(signal);
    const waiting = await this.#startDue(part, signal);
    if (this.#closing.signal.aborted) throw new IngatError("closed", "This memory has been closed.");
    const inPart = ([pk, step]: [number, Step]) =>
      (part.scopePk ?? pk) === pk && (part.banks?.includes(step.bank) ?? true);
    const steps = [...this.#steps].filter((entry) => waiting || inPart(entry));
    if (steps.length === 0) return waiting;
    await untilAborted(Promise.race(steps.map(([, step]) => step.done)), signal);
    return true;
  }

  /** Returns whether anything was due that this process could take. */
  async #startDue(part: QueuePart, signal?: AbortSignal): Promise<boolean> {
    const { store, clock, model } = this.#engine;
    if (!model || part.banks?.length === 0 || this.#throttle.refusal()) return false;
    const runningBefore = new Set(this.#steps.keys());
    const due = await dueScopes(store.db, part, clock.now(), {
      afterPk: this.#lastScopePk,
      wanted: 2 * this.#concurrency,
      accepts: (scope: DueScope) => isFree(scope, clock.now()) || runningBefore.has(scope.pk),
    });
    for (const scope of due) {
      if (this.#closing.signal.aborted || this.#isFull()) break;
      if (this.#steps.has(scope.pk) || runningBefore.has(scope.pk)) continue;
      if (part.scopePk === undefined) this.#lastScopePk = scope.pk;
      const controller = new AbortController();
      const abort = () => controller.abort();
      signal?.addEventListener("abort", abort);
      // SQLite answers without leaving the microtask queue, so a long backlog would starve timers and I/O.
      const done = yieldToEvents()
        .then(() =>
          runStep({ engine: this.#engine, tasks: this.#tasks, model, throttle: this.#throttle }, scope, controller),
        )
        .finally(() => {
          signal?.removeEventListener("abort", abort);
          this.#steps.delete(scope.pk);
        });
      this.#steps.set(scope.pk, { bank: scope.bank, done, controller });
      this.#inBackground(() => done.then(() => this.#poll()));
    }
    return due.length > 0;
  }

  #isFull(): boolean {
    return this.#steps.size >= this.#throttle.limit(this.#concurrency);
  }

  servedBanks(): string[] | undefined {
    return this.#banks && [...this.#banks];
  }

  async #poll(): Promise<void> {
    if (!this.#started || this.#closing.signal.aborted) return;
    this.#wakeAt(this.#engine.clock.now() + pollMs);
    for (const part of [...this.#awaited, { banks: this.servedBanks() }]) {
      if (!this.#isFull()) await this.#startDue(part);
    }
    this.#lastFault = "";
  }

  #wakeAt(at: number): void {
    const { clock, model } = this.#engine;
    if (!model || !this.#started || this.#closing.signal.aborted || (this.#alarm && this.#alarm.at <= at)) return;
    this.#alarm?.cancel();
    const cancel = clock.after(Math.min(Math.max(at - clock.now(), 0), pollMs), () => {
      this.#alarm = undefined;
      this.#inBackground(() => this.#poll());
    });
    this.#alarm = { at, cancel };
  }

  #inBackground(work: () => Promise<void>): void {
    const task = work()
      .catch((error) => {
        const fault = asIngatError(error);
        // A store that is down would otherwise be reported every second.
        if (!this.#closing.signal.aborted && fault.message !== this.#lastFault) this.#engine.report(fault);
        this.#lastFault = fault.message;
      })
      .finally(() => this.#background.delete(task));
    this.#background.add(task);
  }
}
