import { asIngatError, type ErrorCode } from "../core/errors.ts";
import { Call } from "./call.ts";
import { commonFlags, readArguments, readVariables } from "./flags.ts";
import { Output, ReaderGone } from "./output.ts";
import type { Host, Invocation } from "./program.ts";
import { resolveSettings } from "./settings.ts";

const exitCodes: Partial<Record<ErrorCode, number>> = {
  invalid_input: 2,
  too_large: 2,
  not_found: 3,
  history_expired: 3,
  conflict: 4,
  embedder_mismatch: 4,
  store_version: 4,
  no_model: 5,
  missing_dependency: 5,
  model_refused: 5,
  aborted: 130,
};
const worthRetrying = 6;

/** Runs a command, closes what it opened, and turns any failure into a sentence and an exit code. */
export async function execute({ command, args, given }: Invocation, host: Host, signal: AbortSignal): Promise<number> {
  const out = new Output(host, given.has("json"));
  try {
    const declared = { ...commonFlags, ...command.flags };
    const fromArguments = readArguments(declared, given);
    const fromVariables = readVariables(declared, given, host.env);
    const flags = { ...fromVariables, ...fromArguments };
    out.json = flags.json ?? false;
    const call = new Call({ args, flags, host, out, signal }, await resolveSettings(fromArguments, fromVariables));
    const code = await command.run?.(call).finally(() => call.close());
    return typeof code === "number" ? code : 0;
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const error = asIngatError(thrown);
    if (signal.aborted) {
      out.note("Interrupted.");
      return 130;
    }
    out.fail(error);
    return exitCodes[error.code] ?? (error.retryable ? worthRetrying : 1);
  } finally {
    out.endProgress();
  }
}
