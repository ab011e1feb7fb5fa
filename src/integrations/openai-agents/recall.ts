import { z } from "zod";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { parse } from "../../core/shapes.ts";
import { type Message, type RecallOptions, recallFields, recallFor, requireScoped } from "../recall.ts";
import { messageOf } from "./items.ts";

/** Only what is used here of the SDK's `Agent`. */
interface Agent {
  getSystemPrompt(run: object): Promise<string | undefined>;
  clone(change: { instructions?: unknown }): unknown;
}

/** Instructions are not told the input, but this event, which comes just before them, is. */
interface Starting {
  on(event: "agent_start", listener: (run: object, agent: unknown, input?: object[]) => void): unknown;
}

type RunOf<Given> = Given extends { getSystemPrompt(run: infer Run extends object): unknown } ? Run : never;

const optionsShape = z.strictObject(recallFields);

/**
 * A copy of the agent whose instructions end with a scope's context, recalled once a run. It records nothing: an
 * `IngatSession` does. For an agent that serves many users, pass a function of the run's context.
 *
 * ```ts
 * await run(withRecall(agent, ana), "Where should I eat?", { session: new IngatSession(ana, "chat-1") });
 * ```
 */
export function withRecall<Given extends Agent>(
  agent: Given,
  memory: ScopedMemory | ((run: RunOf<Given>) => ScopedMemory),
  options: RecallOptions = {},
): Given {
  if (typeof memory !== "function") requireScoped(memory, "withRecall");
  parse(optionsShape, options, "withRecall");
  const runs = new WeakMap<object, { messages: Message[]; context?: Promise<string> }>();

  const copy = agent.clone({
    async instructions(run: RunOf<Given>) {
      const scoped = typeof memory === "function" ? requireScoped(memory(run), "withRecall") : memory;
      // A run that resumes after an approval has not started again.
      const state = runs.get(run) ?? { messages: [] };
      runs.set(run, state);
      state.context ??= recallFor(scoped, state.messages, options);
      return [await agent.getSystemPrompt(run), await state.context].filter(Boolean).join("\n\n");
    },
  }) as Given & Starting;
  copy.on("agent_start", (run, _agent, input = []) => {
    runs.set(run, { messages: input.flatMap((item) => messageOf(item) ?? []) });
  });
  return copy;
}
