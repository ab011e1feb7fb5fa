import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../core/errors.ts";
import type { OnnxReply, OnnxRequest } from "./onnx-worker.js";

/** A running copy of the ONNX worker. */
export interface Runner {
  send(request: OnnxRequest): void;
  keepProcessAlive(keep: boolean): void;
  stop(): Promise<unknown>;
}

interface Listener {
  onReply(reply: OnnxReply): void;
  onLost(reason: string): void;
}

/** It is not installed, has no binary for this machine, or may not have a process here. */
let nativeFailed = false;

/**
 * The native runtime gets a process, because in threads it aborts the whole program (1.17 when a thread
 * stops, 1.21 when two run). If that process never answers, WebAssembly takes over its requests in a thread.
 */
export function startRunner(listener: Listener): Runner {
  // Bundlers follow `new URL(…, import.meta.url)`, and an imported `Worker` or `fork`, but none of this.
  const script = join(dirname(fileURLToPath(import.meta.url)), "onnx-worker.js");
  if (nativeFailed) return startThread(script, listener);
  /** What was sent, until the process first answers or is stopped. */
  let unanswered: OnnxRequest[] | undefined = [];
  let runner: Runner;
  let replaced = false;

  function fallBack(): void {
    nativeFailed = replaced = true;
    runner = startThread(script, listener);
    for (const request of unanswered ?? []) runner.send(request);
    unanswered = undefined;
  }

  try {
    runner = startProcess(script, {
      onReply(reply) {
        unanswered = undefined;
        listener.onReply(reply);
      },
      onLost(reason) {
        if (unanswered) fallBack();
        else if (!replaced) listener.onLost(reason);
      },
    });
  } catch {
    fallBack();
  }
  return {
    send(request) {
      unanswered?.push(request);
      runner.send(request);
    },
    keepProcessAlive: (keep) => runner.keepProcessAlive(keep),
    stop() {
      unanswered = undefined;
      return runner.stop();
    },
  };
}

/** The parent's flags, such as --input-type, would keep a worker from starting. */
const noFlags = { execArgv: [] };

function startThread(script: string, { onReply, onLost }: Listener): Runner {
  const threads = process.getBuiltinModule("node:worker_threads");
  const worker = new threads.Worker(script, noFlags);
  worker.on("message", onReply);
  worker.on("error", (error) =>
    onLost(`${messageOf(error)}. If this program is bundled, leave ingat out of the bundle`),
  );
  worker.on("exit", (code) => onLost(`exit code ${code}`));
  return {
    send: (request) => worker.postMessage(request),
    keepProcessAlive: (keep) => (keep ? worker.ref() : worker.unref()),
    stop: () => worker.terminate(),
  };
}

function startProcess(script: string, { onReply, onLost }: Listener): Runner {
  const child = process.getBuiltinModule("node:child_process").fork(script, {
    ...noFlags,
    // Its newer releases report to Microsoft unless told not to.
    env: { ...process.env, ORT_DISABLE_TELEMETRY: "1" },
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.on("message", onReply);
  child.on("error", (error) => onLost(messageOf(error)));
  child.on("exit", (code, signal) => onLost(signal ?? `exit code ${code}`));
  return {
    send: (request) => child.send(request),
    keepProcessAlive(keep) {
      for (const handle of [child, child.channel]) handle?.[keep ? "ref" : "unref"]();
    },
    stop: async () => child.kill(),
  };
}
