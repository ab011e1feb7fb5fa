#!/usr/bin/env node
import { runProgram } from "./program.ts";

const stopping = new AbortController();
const patienceMs = 20_000;

/** A signal lets the command finish what it has in hand. A second one, or too long a wait, does not. */
function stop(): void {
  setTimeout(() => process.exit(130), stopping.signal.aborted ? 0 : patienceMs).unref();
  stopping.abort();
}

process.on("SIGINT", stop).on("SIGTERM", stop);

process.exitCode = await runProgram(process.argv.slice(2), process, stopping.signal);
