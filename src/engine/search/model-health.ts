import type { IngatError } from "../../core/errors.ts";

export const timedOut = Symbol("timed out");

/** Stops waiting after `ms` of real time, or at the signal. The work itself goes on. */
export function within<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | typeof timedOut> {
  return new Promise((resolve, reject) => {
    const stop = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    };
    const giveUp = () => {
      stop();
      resolve(timedOut);
    };
    const timer = Number.isFinite(ms) ? setTimeout(giveUp, ms) : undefined;
    signal?.addEventListener("abort", giveUp);
    if (signal?.aborted) giveUp();
    work.then(resolve, reject).finally(stop);
  });
}

/** How long a call waits for a model that is known to be failing: enough for one that is back and quick. */
export const briefMs = 100;

/** Whether a model is failing. It reports when that starts, and not on every call. */
export class ModelHealth {
  down = false;
  answeredAt = 0;
  readonly #report: (error: IngatError) => void;
  readonly #failure: (cause: unknown) => IngatError;
  readonly #closing: AbortSignal;
  #probing = false;

  constructor(closing: AbortSignal, report: (error: IngatError) => void, failure: (cause: unknown) => IngatError) {
    this.#closing = closing;
    this.#report = report;
    this.#failure = failure;
  }

  fail(cause: unknown): void {
    if (!this.down && !this.#closing.aborted) this.#report(this.#failure(cause));
    this.down = true;
  }

  async bounded<T>(work: Promise<T>, ms: number): Promise<T> {
    const result = await within(work, ms, this.#closing);
    if (result === timedOut) throw new Error(`No answer came in ${ms / 1000} seconds.`, { cause: timedOut });
    return result;
  }

  /** Rejects when the model fails or stays silent for `ms`. A late answer still marks the model as up. */
  call<T>(work: () => Promise<T>, ms: number): Promise<T> {
    const answer = work().then((result) => {
      this.down = false;
      this.answeredAt = performance.now();
      return result;
    });
    return this.bounded(answer, ms);
  }

  /** The answer, or undefined. While the model is down one call at a time tries it, and nobody waits long. */
  async attempt<T>(work: () => Promise<T>, ms: number): Promise<T | undefined> {
    if (this.down && this.#probing) return undefined;
    const answer = this.call(work, ms).catch((cause) => void this.fail(cause));
    if (!this.down) return answer;
    this.#probing = true;
    const probe = answer.finally(() => {
      this.#probing = false;
    });
    const result = await within(probe, briefMs);
    return result === timedOut ? undefined : result;
  }
}
