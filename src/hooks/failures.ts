import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export interface Failure {
  time: string;
  message: string;
}

const mostBytes = 64_000;
const keptLines = 20;

/**
 * Adds to the log that `ingat doctor` reads. It is a file, because the store may be what failed.
 * Erasure does not reach it, so a message must hold nothing of an event.
 */
export function logFailure(log: string, message: string): void {
  mkdirSync(dirname(log), { recursive: true });
  const failure: Failure = { time: new Date().toISOString(), message: message.slice(0, 500) };
  appendFileSync(log, `${JSON.stringify(failure)}\n`, { mode: 0o600 });
  if (statSync(log).size > mostBytes)
    writeFileSync(log, readFileSync(log, "utf8").split("\n").slice(-keptLines).join("\n"));
}

/** Oldest first. */
export function readFailures(log: string): Failure[] {
  if (!existsSync(log)) return [];
  return readFileSync(log, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        // A full disk can cut a line short.
        return [];
      }
    });
}
