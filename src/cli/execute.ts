import { asIngatError, type ErrorCode } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";
import { Call } from "./call.ts";
import type { Invocation } from "./command.ts";
import { type CommonValues, commonFlags, readArguments, readVariables, usageError } from "./flags.ts";
import type { Host } from "./host.ts";
import { Output, ReaderGone } from "./output.ts";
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
export async function execute(invocation: Invocation, host: Host, signal: AbortSignal): Promise<number> {
  const out = new Output(host, invocation.given.has("json"));
  try {
    const call = await prepareCall(invocation, host, out, signal);
    const code = await invocation.command.run?.(call).finally(() => call.close());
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

/** Reads the flags, the variables and the config file. */
export async function prepareCall(
  { command, args, given }: Invocation,
  host: Host,
  out: Output,
  signal: AbortSignal,
): Promise<Call> {
  const declared = { ...commonFlags, ...command.flags };
  const fromArguments = readArguments(declared, given);
  const fromVariables = readVariables(declared, given, host.env);
  const values = { ...fromVariables, ...fromArguments };
  out.json = values.json ?? false;
  const flags = { ...values, ...(command.flags?.scope && (await agentScopes(values, given))) };
  return new Call({ args, flags, given, host, out, signal }, await resolveSettings(fromArguments, fromVariables));
}

/** What `--this-project` and `--this-user` stand for. */
async function agentScopes(values: CommonValues & { alsoRead?: Scope[] }, given: Invocation["given"]) {
  const { thisProject, thisUser, alsoRead = [] } = values;
  if (!thisProject && !thisUser) return undefined;
  if ((thisProject && thisUser) || given.has("scope"))
    throw usageError("Give only one of --scope, --this-project and --this-user.");
  const { projectScope, userScope } = await import("../core/coding-agent/scopes.ts");
  return thisUser ? { scope: userScope() } : { scope: projectScope("."), alsoRead: [...alsoRead, userScope()] };
}
