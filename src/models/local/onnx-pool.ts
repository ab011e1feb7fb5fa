import { availableParallelism, totalmem } from "node:os";
import { type Runner, startRunner } from "./onnx-runner.ts";
import type { OnnxFiles, OnnxReply, OnnxTask } from "./onnx-worker.js";

interface Job {
  /** Whoever asked, so that closing one user of the pool drops only its jobs. */
  owner: object;
  files: OnnxFiles;
  task: OnnxTask;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

interface Worker {
  runner: Runner;
  /** Sent and not yet answered, in order. */
  jobs: Job[];
  loaded: Set<string>;
  idleTimer?: NodeJS.Timeout;
}

/** One job runs while the next waits in the worker, so that a busy event loop does not starve it. */
const jobsPerWorker = 2;
const idleMs = 30_000;
const bytesPerWorker = 512 * 2 ** 20;

/** The workers that run every ONNX model of this process. */
class OnnxPool {
  readonly #owners = new Set<object>();
  #workers: Worker[] = [];
  #urgent: Job[] = [];
  #patient: Job[] = [];

  run(owner: object, files: OnnxFiles, task: OnnxTask, urgent: boolean): Promise<unknown> {
    this.#owners.add(owner);
    return new Promise((resolve, reject) => {
      (urgent ? this.#urgent : this.#patient).push({ owner, files, task, resolve, reject });
      this.#dispatch();
    });
  }

  /** Drops the owner's waiting jobs. The last owner to leave stops the workers. */
  async leave(owner: object): Promise<void> {
    this.#owners.delete(owner);
    const closed = new Error("It was closed.");
    this.#rejectWaiting((job) => job.owner === owner, closed);
    if (this.#owners.size === 0) await Promise.all(this.#workers.map((worker) => this.#stop(worker, closed)));
  }

  #dispatch(): void {
    for (const queue of [this.#urgent, this.#patient]) {
      for (let job = queue[0]; job; job = queue[0]) {
        const worker = this.#workerFor(job);
        if (!worker) {
          this.#prepareWorker(job);
          break;
        }
        queue.shift();
        this.#send(worker, job);
      }
    }
  }

  #workerFor({ files }: Job): Worker | undefined {
    return this.#workers
      .filter((worker) => worker.loaded.has(files.weights) && worker.jobs.length < jobsPerWorker && !isLoading(worker))
      .sort((a, b) => a.jobs.length - b.jobs.length)[0];
  }

  /** Loading is a job of its own, so that no text waits for a cold worker while a warm one comes free. */
  #prepareWorker({ owner, files }: Job): void {
    const loading = this.#workers.filter(isLoading).length;
    const waiting = this.#urgent.length + this.#patient.length;
    const warm = this.#workers.some((worker) => worker.loaded.has(files.weights));
    // A worker takes about as long to start as 32 texts take to embed.
    if (loading > 0 ? waiting < 32 * this.#workers.length : warm && waiting < 4) return;
    const worker = this.#workers.find((each) => !each.loaded.has(files.weights) && !isLoading(each)) ?? this.#start();
    if (!worker) return;
    this.#send(worker, {
      owner,
      files,
      task: { do: "load" },
      resolve: () => worker.loaded.add(files.weights),
      reject: (error) => this.#rejectWaiting((job) => job.files.weights === files.weights, error),
    });
  }

  #start(): Worker | undefined {
    const memory = Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem());
    const most = Math.min(availableParallelism(), Math.max(1, Math.floor(memory / bytesPerWorker)));
    if (this.#workers.length >= most) return undefined;
    const runner = startRunner({
      onReply: (reply) => this.#receive(worker, reply),
      onLost: (reason) => {
        void this.#stop(worker, new Error(`Its worker stopped: ${reason}.`));
        this.#dispatch();
      },
    });
    const worker: Worker = { runner, jobs: [], loaded: new Set() };
    this.#workers.push(worker);
    return worker;
  }

  #send(worker: Worker, job: Job): void {
    clearTimeout(worker.idleTimer);
    worker.jobs.push(job);
    worker.runner.keepProcessAlive(true);
    worker.runner.send({ files: job.files, task: job.task });
  }

  #receive(worker: Worker, { result, fault }: OnnxReply): void {
    const job = worker.jobs.shift();
    if (!job) return;
    if (fault === undefined) job.resolve(result);
    else job.reject(new Error(fault));
    this.#dispatch();
    if (worker.jobs.length > 0) return;
    worker.runner.keepProcessAlive(false);
    worker.idleTimer = setTimeout(() => {
      if (worker !== this.#workers[0]) void this.#stop(worker, new Error("Its worker was idle."));
    }, idleMs).unref();
  }

  async #stop(worker: Worker, reason: Error): Promise<void> {
    if (!this.#workers.includes(worker)) return;
    this.#workers = this.#workers.filter((other) => other !== worker);
    clearTimeout(worker.idleTimer);
    for (const job of worker.jobs.splice(0)) job.reject(reason);
    await worker.runner.stop();
  }

  #rejectWaiting(chosen: (job: Job) => boolean, error: Error): void {
    for (const job of [...this.#urgent, ...this.#patient]) if (chosen(job)) job.reject(error);
    this.#urgent = this.#urgent.filter((job) => !chosen(job));
    this.#patient = this.#patient.filter((job) => !chosen(job));
  }
}

function isLoading(worker: Worker): boolean {
  return worker.jobs.some((job) => job.task.do === "load");
}

export const onnxPool = new OnnxPool();
