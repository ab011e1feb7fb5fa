import { resolve } from "node:path";
import { type OpenStore, serveHooks } from "../../hooks/background.ts";
import type { Call } from "../call.ts";
import type { Invocation } from "../command.ts";
import { prepareCall } from "../execute.ts";
import type { Host } from "../host.ts";
import { Output } from "../output.ts";
import { agentStore } from "../paths.ts";
import { reportFailure } from "./report.ts";

/** Handles one event with no background process. */
export async function handle(hook: Invocation, input: string, host: Host, signal: AbortSignal): Promise<string> {
  const { handleHook, readHookEvent } = await import("../../hooks/handle.ts");
  const event = readHookEvent(input);
  const call = await prepareCall(hook, host, new Output(host, false), signal);
  try {
    const { memory, options } = await openStore(call);
    return await handleHook(memory, event, options);
  } finally {
    await call.close();
  }
}

/** Runs as the background process. */
export async function serve(hook: Invocation, path: string, host: Host, signal: AbortSignal): Promise<void> {
  let call: Call | undefined;
  async function open(): Promise<OpenStore> {
    call = await prepareCall(hook, host, new Output(host, false), signal);
    return openStore(call);
  }
  try {
    await serveHooks({ path, open, signal, report: (error) => reportFailure(host, error) });
  } finally {
    await call?.close();
  }
}

async function openStore(call: Call): Promise<OpenStore> {
  const { settings, host } = call;
  if (settings.storeIsDefault) settings.store = agentStore();
  settings.redact ??= "secrets";
  const opening = {
    ifMissing: "create",
    // Having no model is a choice, and `ingat doctor` says what follows from it.
    onError: (error: { code: string }) => error.code !== "no_model" && reportFailure(host, error),
    onProgress() {},
  } as const;
  return {
    memory: (await call.open(opening)).memory,
    options: { redact: settings.redact === "secrets", learns: Boolean(settings.model) },
    file: call.storeKind === "file" ? resolve(settings.store) : undefined,
    startWorker: async () => (await call.open({ ...opening, uses: ["model", "embedder"], worker: true })).memory,
  };
}
