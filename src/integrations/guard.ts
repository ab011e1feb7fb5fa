import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { type Duration, durationMs } from "../core/time.ts";

export const defaultTimeout = "3s";

/** Rejects once the time is up, and fires the signal. Work that ignores the signal goes on. */
export function withDeadline<T>(
  timeout: Duration,
  task: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => {
        reject(
          new IngatError("store_unavailable", `Memory took more than ${timeout} to ${task}, so the turn went on.`),
        );
        controller.abort();
      },
      Math.min(durationMs(timeout), 2 ** 31 - 1),
    );
    work(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A read that cannot fail or hold up a turn: undefined, with the cause sent to `onError`. */
export async function tryRead<T>(
  memory: Pick<ScopedMemory, "report">,
  timeout: Duration,
  task: string,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await withDeadline(timeout, task, read);
  } catch (error) {
    memory.report(asIngatError(error));
    return undefined;
  }
}

/** Waits for a write, but not past the deadline. A slow one goes on, and a failure reaches `onError` however late. */
export async function tryWrite(
  memory: Pick<ScopedMemory, "report">,
  timeout: Duration,
  write: Promise<unknown>,
): Promise<void> {
  await tryRead(memory, timeout, "record", () => write.catch((error) => memory.report(asIngatError(error))));
}
