import { IngatError, messageOf } from "../../core/errors.ts";
import { logFailure } from "../../hooks/failures.ts";
import type { Host } from "../host.ts";
import { hookFailureLog } from "../paths.ts";
import { printable } from "../terminal-text.ts";

/** What a model said may quote an event. It stays in the store, where erasure reaches it. */
const fromModels = new Set(["bad_model_reply", "model_refused", "model_unavailable", "rate_limited"]);

export function reportFailure({ stderr }: Host, error: unknown): undefined {
  const message =
    error instanceof IngatError && fromModels.has(error.code)
      ? `Learning failed (${error.code}). \`ingat status --this-project\` says why.`
      : messageOf(error);
  stderr.write(`ingat: ${printable(message)}\n`);
  try {
    logFailure(hookFailureLog(), message);
  } catch (failure) {
    stderr.write(`ingat: That could not be logged. ${printable(messageOf(failure))}\n`);
  }
}
