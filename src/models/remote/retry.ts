import { setTimeout as sleep } from "node:timers/promises";
import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { kindOf, ProviderFault } from "./faults.ts";

export interface RetryPolicy {
  /** Names the other side in errors. */
  provider: string;
  timeoutMs: number;
  retries: number;
  signal: AbortSignal;
}

/** A longer wait is left to the queue, which holds no worker while it waits. */
const longestWaitMs = 5000;

/** Tries again after a passing fault, only once when told to slow down, and not after a timeout. */
export async function withRetries<T>(policy: RetryPolicy, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { retries, signal } = policy;
  for (let attempt = 0; ; attempt++) {
    try {
      return await withinTime(policy, call);
    } catch (error) {
      throwIfAborted(signal);
      if (!(error instanceof ProviderFault) || kindOf(error) !== "passing") throw error;
      const wait = error.retryAfterMs ?? 200 * 4 ** attempt * (0.75 + Math.random() / 2);
      const throttled = error.status === 429 || error.retryAfterMs !== undefined;
      if (attempt >= retries || (throttled && attempt > 0) || wait > longestWaitMs) throw error;
      await sleep(wait, undefined, { signal }).catch(() => throwIfAborted(signal));
    }
  }
}

/** Settles on time even if `call` ignores its signal. */
function withinTime<T>({ provider, timeoutMs, signal }: RetryPolicy, call: (signal: AbortSignal) => Promise<T>) {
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
