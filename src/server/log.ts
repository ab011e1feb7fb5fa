import { type DestinationStream, type Logger, pino } from "pino";
import type { ErrorCode, IngatError } from "../core/errors.ts";

export type Log = Logger;

/** JSON lines, by default on standard error. */
export function createLog(level = "info", destination: DestinationStream = process.stderr): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}

/** These describe the installation. Any other message can quote a prompt, a reply or a row. */
const quotable: ReadonlySet<ErrorCode> = new Set([
  "no_model",
  "embedder_mismatch",
  "download_failed",
  "missing_dependency",
  "server_unavailable",
  "store_unavailable",
  "store_version",
]);

/** Logs what kind of failure it was and where it arose, never what was being said. */
export function logFailure(log: Log, error: IngatError): void {
  const { code, message } = error;
  if (quotable.has(code)) log.error({ code }, message);
  else log.error({ code, ...originOf(error) }, "failure");
}

function originOf(error: Error) {
  const origin = error.cause instanceof Error ? error.cause : error;
  const { name, message, stack = "", code } = origin as NodeJS.ErrnoException;
  // A stack opens with the message, whose own lines can look like frames.
  const start = stack.indexOf(message);
  const lines = start < 0 ? [] : stack.slice(start + message.length).split("\n");
  const frames = lines.filter((line) => line.startsWith("    at ")).map((line) => line.trim());
  return { cause: { name, code: typeof code === "string" ? code : undefined, frames } };
}
