import type { AdkSession, IngatMemoryService } from "./service.ts";

type IdleHook =
  | `${"before" | "after"}${"Agent" | "Node" | "Model" | "Tool"}Callback`
  | `${"before" | "after"}ContextCompaction`
  | `on${"UserMessage" | "Event" | "ModelError" | "ToolError"}Callback`
  | "beforeRunCallback"
  | "beforeToolSelection";

/** The shape of ADK's `BasePlugin`, which cannot be extended without loading ADK. */
interface Plugin extends Record<IdleHook, () => Promise<undefined>> {
  readonly name: string;
  afterRunCallback(run: { invocationContext: { session: AdkSession } }): Promise<void>;
}

/** Saves the session after each run, which ADK's runner does not do by itself. */
export function memoryPlugin(service: IngatMemoryService): Plugin {
  const plugin: Omit<Plugin, IdleHook> = {
    name: "ingat_memory",
    afterRunCallback: ({ invocationContext }) => service.addSessionToMemory(invocationContext.session),
  };
  // ADK calls every hook without checking that it exists, and its minor releases add hooks.
  const idle = async () => undefined;
  return new Proxy(plugin, {
    get: (target, name) =>
      Reflect.get(target, name) ?? (/^(on|before|after)[A-Z]/.test(String(name)) ? idle : undefined),
  }) as Plugin;
}
