#!/usr/bin/env node
import { runProgram } from "./program.ts";

const stopping = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) {
  // A second signal does not wait for the command to finish what it has in hand.
  process.on(signal, () => (stopping.signal.aborted ? process.exit(130) : stopping.abort()));
}

process.exitCode = await runProgram(process.argv.slice(2), process, stopping.signal);
