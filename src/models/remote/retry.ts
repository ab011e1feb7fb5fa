import { setTimeout as sleep } from "node:timers/promises";
import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { kindOf, ProviderFault } from "./faults.ts";

export interface Patience {
  /** Names the other side in errors. */
  provider: string;
  timeoutMs: number;
  retries: number;
  signal: AbortSignal;
}

/** A longer wait is left to the queue, which holds no worker while it waits. */
const longestWaitMs = 5000;

/** Tries again after a passing fault, but not after a timeout. */
export async function withRetries<T>(patience: Patience, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { retries, signal } = patience;
  for (let attempt = 0; ; attempt++) {
    try {
      return await withinTime(patience, call);
    } catch (error) {
      throwIfAborted(signal);
      if (!(error instanceof ProviderFault) || kindOf(error) !== "passing") throw error;
      const wait = error.retryAfterMs ?? 200 * 4 ** attempt * (0.75 + Math.random() / 2);
      if (attempt >= retries || wait > longestWaitMs) throw error;
      await sleep(wait, undefined, { signal }).catch(() => throwIfAborted(signal));
    }
  }
}

/** Settles on time even if `call` ignores its signal. */
function withinTime<T>({ provider, timeoutMs, signal }: Patience, call: (signal: AbortSignal) => Promise<T>) {
  throwIfAborted(signal);
  const request = new AbortController();
  const ended = new AbortController();
  return new Promise<T>((resolve, reject) => {
    const stop = (reason: unknown) => {
      reject(reason);
      request.abort(reason);
    };
    const late = () => stop(new IngatError("model_unavailable", `${provider} gave no answer in ${timeoutMs} ms.`));
    const timer = setTimeout(late, timeoutMs);
    ended.signal.addEventListener("abort", () => clearTimeout(timer));
    signal.addEventListener("abort", () => stop(signal.reason), { signal: ended.signal });
    call(request.signal).then(resolve, reject);
  }).finally(() => ended.abort());
}
