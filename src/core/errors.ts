/** Every code an {@link IngatError} can carry. Codes are stable; messages are not. */
export const errorCodes = [
  "invalid_input",
  "not_found",
  "conflict",
  "too_large",
  "history_expired",
  "erasure_incomplete",
  "no_model",
  "model_unavailable",
  "model_refused",
  "bad_model_reply",
  "embedder_unavailable",
  "embedder_mismatch",
  "download_failed",
  "missing_dependency",
  "store_unavailable",
  "store_version",
  "unauthenticated",
  "forbidden",
  "rate_limited",
  "server_unavailable",
  "aborted",
  "closed",
  "internal",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

const passingFaults: ReadonlySet<ErrorCode> = new Set([
  "erasure_incomplete",
  "model_unavailable",
  "bad_model_reply",
  "embedder_unavailable",
  "download_failed",
  "store_unavailable",
  "rate_limited",
  "server_unavailable",
]);

export interface ErrorFacts {
  cause?: unknown;
  retryable?: boolean;
  retryAfterMs?: number;
}

/** The one error family. Branch on `code`. */
export class IngatError extends Error {
  override readonly name = "IngatError";
  readonly code: ErrorCode;
  /** Whether the same call could succeed later. */
  readonly retryable: boolean;
  /** How long the other side asked us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, message: string, facts: ErrorFacts = {}) {
    super(message, facts.cause === undefined ? undefined : { cause: facts.cause });
    this.code = code;
    this.retryable = facts.retryable ?? passingFaults.has(code);
    this.retryAfterMs = facts.retryAfterMs;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** Keeps our own errors, and files any other under `code`. */
export function asIngatError(error: unknown, code: ErrorCode = "internal", lead = ""): IngatError {
  if (error instanceof IngatError) return error;
  return new IngatError(code, lead + messageOf(error), { cause: error });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new IngatError("aborted", "The call was aborted.", { cause: signal.reason });
}
