import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { tryRead } from "./guard.ts";
import { PerScope } from "./per-scope.ts";

/** A write that is safe to repeat. One that comes late is given the `time` to put on its events. */
export type Write = (late: { time?: Date }) => Promise<unknown>;

interface Waiting {
  write: Write;
  since: number;
  failures: number;
  /** How long its last failure asked us to wait. */
  askedMs?: number;
}

const retry = {
  firstDelayMs: 100,
  longestDelayMs: 5000,
  giveUpAfterMs: 10 * 60_000,
  /** A script that has nothing else to do stays this long for its last turn. */
  holdProcessMs: 10_000,
  /** Sooner than this, the store's own clock is the better one. */
  lateAfterMs: 2000,
  writesPerScope: 1000,
  /** An error of unknown cause may never pass, and it holds up the writes behind it. */
  unknownErrors: 3,
};

const outboxes = new PerScope<Outbox>();

/** One conversation's writes, which go in order. */
export class Writer {
  readonly #memory: ScopedMemory;
  #last: Promise<unknown> = Promise.resolve();

  constructor(memory: ScopedMemory) {
    this.#memory = memory;
  }

  /** A failure goes to `onError`, and the write is tried again while its cause may pass. */
  add(write: Write): void {
    const waiting = { write, since: Date.now(), failures: 0 };
    this.#last = this.#last.then(() => send(this.#memory, waiting));
  }

  /** Waits until each write has been tried, but not past the deadline. It never rejects. */
  async tried(timeoutMs: number): Promise<void> {
    await tryRead(this.#memory, timeoutMs, "record", () => this.#last);
  }

  /** Runs once every write so far is stored, and before any later one. It rejects while memory is down. */
  next<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(async () => {
      const failure = await outboxes.get(this.#memory)?.drain();
      if (failure) throw failure;
      return work();
    });
    this.#last = result.catch(() => {});
    return result;
  }
}

async function send(memory: ScopedMemory, waiting: Waiting): Promise<void> {
  const behind = outboxes.get(memory);
  if (behind) {
    behind.add(waiting);
    await behind.drain();
  } else if (await attempt(memory, waiting)) {
    (outboxes.get(memory) ?? outboxes.set(memory, new Outbox(memory))).add(waiting);
  }
}

/** The failure, if the write should be tried again. */
async function attempt(memory: ScopedMemory, waiting: Waiting): Promise<IngatError | undefined> {
  const { write, since } = waiting;
  try {
    if (Date.now() - since < retry.lateAfterMs) await write({});
    else await writeLate(waiting);
    return undefined;
  } catch (cause) {
    const error = asIngatError(cause);
    waiting.failures++;
    waiting.askedMs = error.retryAfterMs;
    const mayPass = error.retryable || (error.code === "internal" && waiting.failures <= retry.unknownErrors);
    if (!mayPass || Date.now() - since >= retry.giveUpAfterMs) {
      memory.report(new IngatError(error.code, `A turn was not recorded. ${error.message}`, { cause }));
      return undefined;
    }
    if (waiting.failures === 1) memory.report(error);
    return error;
  }
}

/** With its own time, an old statement cannot outrank a newer one that another process has stored meanwhile. */
async function writeLate({ write, since }: Waiting): Promise<void> {
  try {
    await write({ time: new Date(since) });
  } catch (error) {
    // The store refuses a time that is well ahead of its clock.
    if (asIngatError(error).code !== "invalid_input") throw error;
    await write({});
  }
}

/** A scope's writes that failed, and those that came after them. It exists only while it holds one. */
class Outbox {
  readonly #memory: ScopedMemory;
  readonly #waiting: Waiting[] = [];
  #draining: Promise<IngatError | undefined> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(memory: ScopedMemory) {
    this.#memory = memory;
  }

  add(waiting: Waiting): void {
    if (this.#waiting.length >= retry.writesPerScope) {
      const message = `A turn was not recorded. ${retry.writesPerScope} writes of its scope already wait for memory.`;
      this.#memory.report(new IngatError("store_unavailable", message));
      return;
    }
    this.#waiting.push(waiting);
    if (!this.#timer) this.#schedule(waiting);
  }

  /** Tries the writes now, oldest first. It resolves with the failure that stopped it, if one did. */
  drain(): Promise<IngatError | undefined> {
    this.#draining ??= this.#sendAll();
    return this.#draining;
  }

  async #sendAll(): Promise<IngatError | undefined> {
    clearTimeout(this.#timer);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const failure = await attempt(this.#memory, next);
      if (failure) {
        this.#draining = undefined;
        this.#schedule(next);
        return failure;
      }
      this.#waiting.shift();
    }
    outboxes.delete(this.#memory);
    return undefined;
  }

  #schedule({ since, failures, askedMs = 0 }: Waiting): void {
    const backoff = Math.min(retry.firstDelayMs * 2 ** (failures - 1), retry.longestDelayMs);
    const delay = Math.max(backoff, Math.min(askedMs, retry.giveUpAfterMs));
    this.#timer = setTimeout(() => void this.drain(), delay);
    if (Date.now() + delay - since > retry.holdProcessMs) this.#timer.unref();
  }
}
