import { z } from "zod";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { asIngatError, IngatError } from "../core/errors.ts";

export const defaultTimeoutMs = 3000;
export const timeoutShape = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

/** Rejects once the time is up, and fires the signal. Work that ignores the signal goes on. */
export function withDeadline<T>(
  timeoutMs: number,
  task: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new IngatError("store_unavailable", `Memory took more than ${timeoutMs} ms to ${task}.`));
      controller.abort();
    }, timeoutMs);
    work(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A read that cannot fail or hold up a turn: undefined, with the cause sent to `onError`. */
export async function tryRead<T>(
  memory: Pick<ScopedMemory, "report">,
  timeoutMs: number,
  task: string,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await withDeadline(timeoutMs, task, read);
  } catch (error) {
    memory.report(asIngatError(error));
    return undefined;
  }
}
