import { z } from "zod";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { type AgentTool, agentTools } from "../../api/tools.ts";
import { asIngatError } from "../../core/errors.ts";
import { parse } from "../../core/shapes.ts";
import { timeoutShape, withDeadline } from "../guard.ts";
import { requireScoped } from "../recall.ts";

type Tools = typeof agentTools;

type MemoryTools = {
  [Name in keyof Tools]: {
    description: string;
    inputSchema: Tools[Name]["input"];
    execute(input: z.output<Tools[Name]["input"]>): Promise<z.output<Tools[Name]["output"]>>;
  };
};

const optionsShape = z.strictObject({ timeoutMs: timeoutShape.default(15_000) });

/**
 * Tools that let a model use this scope: `remember`, `search`, `context`, `profile`, `history` and `forget`.
 * A failure goes to the model as the tool's error. `timeoutMs` defaults to 15,000, since `remember` waits for learning.
 *
 * ```ts
 * const { remember, search } = memoryTools(ana);
 * await generateText({ model, prompt, tools: { remember, search }, stopWhen: stepCountIs(5) });
 * ```
 */
export function memoryTools(memory: ScopedMemory, options: { timeoutMs?: number } = {}): MemoryTools {
  requireScoped(memory, "memoryTools");
  const { timeoutMs } = parse(optionsShape, options, "memoryTools");
  const tools = Object.entries<AgentTool>(agentTools).map(([name, tool]) => {
    async function execute(input: Record<string, unknown>) {
      try {
        return await withDeadline(timeoutMs, `run the tool "${name}"`, (signal) => tool.run(memory, input, signal));
      } catch (cause) {
        const error = asIngatError(cause);
        // The model's own mistakes are for it to put right.
        if (error.code !== "invalid_input" && error.code !== "not_found") memory.report(error);
        throw error;
      }
    }
    return [name, { description: tool.description, inputSchema: tool.input, execute }];
  });
  return Object.fromEntries(tools);
}
