import { setTimeout as sleep } from "node:timers/promises";
import { Fixes } from "../fixes.ts";
import { type ContextParts, recallFor } from "../recall.ts";
import { type AdkEvent, type AdkSession, messagesOf } from "./events.ts";
import { type LlmRequest, placeContext, placeFixes } from "./request.ts";
import { type IngatMemoryService, settingsFor } from "./service.ts";

type IdleHook =
  | `${"before" | "after"}${"Agent" | "Node" | "Tool"}Callback`
  | `${"before" | "after"}ContextCompaction`
  | `on${"UserMessage" | "ModelError" | "ToolError"}Callback`
  | "afterModelCallback"
  | "beforeToolSelection";

interface Run {
  invocationContext: { session: AdkSession; agent?: object; liveRequestQueue?: unknown; userContent?: unknown };
}

/** The shape of ADK's `BasePlugin`, which cannot be extended without loading ADK. */
interface Plugin extends Record<IdleHook, () => Promise<undefined>> {
  readonly name: string;
  beforeRunCallback(run: Run): Promise<undefined>;
  beforeModelCallback(call: { callbackContext: Run; llmRequest: LlmRequest }): Promise<undefined>;
  onEventCallback(emitted: Run & { event: AdkEvent }): Promise<undefined>;
  afterRunCallback(run: Run): Promise<void>;
}

/** The runner adds an event to the session after every plugin has seen it, and perhaps changed it. */
const waitsForAppendMs = [0, 50, 500, 5000];

/** Saves the session, which ADK's runner does not do by itself, and places the context that an agent preloads. */
export function memoryPlugin(service: IngatMemoryService): Plugin {
  const runs = new WeakMap<AdkSession, { context: Promise<ContextParts>; fixes: Fixes }>();

  async function saveOnceAppended(session: AdkSession, event: AdkEvent): Promise<void> {
    for (const ms of waitsForAppendMs) {
      await sleep(ms);
      if (session.events.findLast(({ id }) => id === event.id)) return service.addSessionToMemory(session);
    }
  }

  const plugin: Omit<Plugin, IdleHook> = {
    name: "ingat_memory",
    // A live run has no message and calls no model hook. Given a blank one, `PRELOAD_MEMORY` loads what needs no query.
    async beforeRunCallback({ invocationContext: run }) {
      if (run.liveRequestQueue && preloadsMemory(run.agent))
        run.userContent ??= { role: "user", parts: [{ text: " " }] };
    },
    async beforeModelCallback({ callbackContext, llmRequest }) {
      const { session, agent } = callbackContext.invocationContext;
      if (preloadsMemory(agent)) {
        const { memory, options } = service[settingsFor](session);
        const run = runs.get(session) ?? {
          context: recallFor(memory, messagesOf(session.events), options),
          fixes: new Fixes(memory, options),
        };
        runs.set(session, run);
        placeContext(llmRequest, await run.context);
        await placeFixes(llmRequest, run.fixes);
      }
      void service.addSessionToMemory(session);
    },
    // A run that fails, is aborted or is left by its caller never reaches its end, and a live one may last for hours.
    async onEventCallback({ invocationContext, event }) {
      if (messagesOf([event]).length > 0) void saveOnceAppended(invocationContext.session, event);
    },
    afterRunCallback: ({ invocationContext }) => service.addSessionToMemory(invocationContext.session),
  };
  // ADK calls every hook without checking that it exists, and its minor releases add hooks.
  const idle = async () => undefined;
  return new Proxy(plugin, {
    get: (target, name) =>
      Reflect.get(target, name) ?? (/^(on|before|after)[A-Z]/.test(String(name)) ? idle : undefined),
  }) as Plugin;
}

function preloadsMemory({ tools = [] }: { tools?: { name?: string }[] } = {}): boolean {
  return tools.some(({ name }) => name === "preload_memory");
}
