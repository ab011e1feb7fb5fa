import { IngatError } from "../../core/errors.ts";
import { formatTime } from "../../core/time.ts";
import type { Engine } from "../engine.ts";

/** Holds all of a worker's jobs back when the model asks for a pause, and then lets one try before the others. */
export class Throttle {
  readonly #engine: Engine;
  /** Set from the model's first refusal until a job succeeds again. */
  #pause: { from: number; until: number; cause: IngatError } | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  pause(ms: number, cause: IngatError): void {
    const from = this.#engine.clock.now();
    const isNews = !this.#pause;
    this.#pause = { from, until: from + Math.max(ms, this.#leftMs()), cause };
    const notice = isNews && this.refusal();
    if (notice) this.#engine.report(notice);
  }

  /** A job that began before the pause says nothing of whether the model takes new ones. */
  noteSuccess(): void {
    if (this.#leftMs() === 0) this.#pause = undefined;
  }

  /** Lets the next job try now. */
  lift(): void {
    if (this.#pause) this.#pause.until = this.#pause.from;
  }

  /** How many jobs may run at once. */
  limit(concurrency: number): number {
    if (!this.#pause) return concurrency;
    return this.#leftMs() > 0 ? 0 : 1;
  }

  /** Why nothing is being learned, while that is so. */
  refusal(): IngatError | undefined {
    const retryAfterMs = this.#leftMs();
    if (!this.#pause || retryAfterMs === 0) return undefined;
    const { until, cause } = this.#pause;
    const message = `Learning is paused until ${formatTime(until)}, as the model asked. Events wait in the queue. ${cause.message}`;
    return new IngatError(cause.code, message, { cause, retryable: true, retryAfterMs });
  }

  /** A clock that has been set back does not prolong the pause. */
  #leftMs(): number {
    const now = this.#engine.clock.now();
    return this.#pause && now >= this.#pause.from ? Math.max(this.#pause.until - now, 0) : 0;
  }
}
