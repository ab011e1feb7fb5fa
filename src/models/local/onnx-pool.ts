import { availableParallelism, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../core/errors.ts";
import type { OnnxFiles, OnnxTask } from "./onnx-worker.js";

interface Job {
  /** Whoever asked, so that closing one user of the pool drops only its jobs. */
  owner: object;
  files: OnnxFiles;
  task: OnnxTask;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

interface Thread {
  worker: Worker;
  /** Sent and not yet answered, in order. */
  jobs: Job[];
  loaded: Set<string>;
  idleTimer?: NodeJS.Timeout;
}

/** One job runs while the next waits in the worker, so that a busy main thread does not starve it. */
const jobsPerThread = 2;
const idleMs = 30_000;
const bytesPerThread = 512 * 2 ** 20;

/** The worker threads that run every ONNX model of this process. */
class OnnxPool {
  readonly #owners = new Set<object>();
  #threads: Thread[] = [];
  #urgent: Job[] = [];
  #patient: Job[] = [];

  run(owner: object, files: OnnxFiles, task: OnnxTask, urgent: boolean): Promise<unknown> {
    this.#owners.add(owner);
    return new Promise((resolve, reject) => {
      (urgent ? this.#urgent : this.#patient).push({ owner, files, task, resolve, reject });
      this.#dispatch();
    });
  }

  /** Drops the owner's waiting jobs. The last owner to leave stops the threads. */
  async leave(owner: object): Promise<void> {
    this.#owners.delete(owner);
    const closed = new Error("It was closed.");
    this.#rejectWaiting((job) => job.owner === owner, closed);
    if (this.#owners.size === 0) await Promise.all(this.#threads.map((thread) => this.#stop(thread, closed)));
  }

  #dispatch(): void {
    for (const queue of [this.#urgent, this.#patient]) {
      for (let job = queue[0]; job; job = queue[0]) {
        const thread = this.#threadFor(job);
        if (!thread) {
          this.#prepareThread(job);
          break;
        }
        queue.shift();
        this.#send(thread, job);
      }
    }
  }

  #threadFor({ files }: Job): Thread | undefined {
    return this.#threads
      .filter((thread) => thread.loaded.has(files.weights) && thread.jobs.length < jobsPerThread && !isLoading(thread))
      .sort((a, b) => a.jobs.length - b.jobs.length)[0];
  }

  /** Loading is a job of its own, so that no text waits for a cold thread while a warm one comes free. */
  #prepareThread({ owner, files }: Job): void {
    const loading = this.#threads.filter(isLoading).length;
    const waiting = this.#urgent.length + this.#patient.length;
    const warm = this.#threads.some((thread) => thread.loaded.has(files.weights));
    // A thread takes about as long to start as 32 texts take to embed.
    if (loading > 0 ? waiting < 32 * this.#threads.length : warm && waiting < 4) return;
    const thread = this.#threads.find((each) => !each.loaded.has(files.weights) && !isLoading(each)) ?? this.#start();
    if (!thread) return;
    this.#send(thread, {
      owner,
      files,
      task: { do: "load" },
      resolve: () => thread.loaded.add(files.weights),
      reject: (error) => this.#rejectWaiting((job) => job.files.weights === files.weights, error),
    });
  }

  #start(): Thread | undefined {
    const memory = Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem());
    const most = Math.min(availableParallelism(), Math.max(1, Math.floor(memory / bytesPerThread)));
    if (this.#threads.length >= most) return undefined;
    // Not `new URL(…, import.meta.url)`, which bundlers follow. The parent's flags, such as
    // --input-type, would keep a worker from starting.
    const worker = new Worker(join(dirname(fileURLToPath(import.meta.url)), "onnx-worker.js"), { execArgv: [] });
    const thread: Thread = { worker, jobs: [], loaded: new Set() };
    const lost = (reason: string) => {
      void this.#stop(thread, new Error(`Its worker thread stopped: ${reason}`));
      this.#dispatch();
    };
    worker.on("message", (reply) => this.#receive(thread, reply));
    worker.on("error", (error) => lost(`${messageOf(error)}. If this is a bundle, leave ingat out of it.`));
    worker.on("exit", (code) => lost(`exit code ${code}.`));
    this.#threads.push(thread);
    return thread;
  }

  #send(thread: Thread, job: Job): void {
    clearTimeout(thread.idleTimer);
    thread.jobs.push(job);
    thread.worker.ref();
    thread.worker.postMessage({ files: job.files, task: job.task });
  }

  #receive(thread: Thread, { result, fault }: { result?: unknown; fault?: string }): void {
    const job = thread.jobs.shift();
    if (!job) return;
    if (fault === undefined) job.resolve(result);
    else job.reject(new Error(fault));
    this.#dispatch();
    if (thread.jobs.length > 0) return;
    thread.worker.unref();
    thread.idleTimer = setTimeout(() => {
      if (thread !== this.#threads[0]) void this.#stop(thread, new Error("Its worker thread was idle."));
    }, idleMs).unref();
  }

  async #stop(thread: Thread, reason: Error): Promise<void> {
    if (!this.#threads.includes(thread)) return;
    this.#threads = this.#threads.filter((other) => other !== thread);
    clearTimeout(thread.idleTimer);
    for (const job of thread.jobs.splice(0)) job.reject(reason);
    await thread.worker.terminate();
  }

  #rejectWaiting(chosen: (job: Job) => boolean, error: Error): void {
    for (const job of [...this.#urgent, ...this.#patient]) if (chosen(job)) job.reject(error);
    this.#urgent = this.#urgent.filter((job) => !chosen(job));
    this.#patient = this.#patient.filter((job) => !chosen(job));
  }
}

function isLoading(thread: Thread): boolean {
  return thread.jobs.some((job) => job.task.do === "load");
}

export const onnxPool = new OnnxPool();
