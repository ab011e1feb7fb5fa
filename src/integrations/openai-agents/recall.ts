import { z } from "zod";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { parse } from "../../core/shapes.ts";
import type { FinishedCall } from "../../core/tool-call.ts";
import { Fixes } from "../fixes.ts";
import { type Message, paragraphs } from "../message.ts";
import { noteArguments } from "../model-words.ts";
import { type ContextParts, type RecallOptions, recallFields, recallFor, requireScoped } from "../recall.ts";
import { endedCall, type Item, messageOf } from "./items.ts";
import { addRecalled, carrying, placingRecalled } from "./model.ts";

/** Only what is used here of the SDK's `Agent`. */
interface Agent {
  model: string | object;
  getSystemPrompt(run: object): Promise<string | undefined>;
  clone(change: { instructions?: unknown; model?: unknown }): unknown;
}

/** Instructions are told neither the input nor what tools return, but these events are. */
interface Hooks<Run> {
  on(event: "agent_start", listener: (run: Run, agent: unknown, input?: Item[]) => void): unknown;
  on(event: "agent_tool_start", listener: (run: Run, tool: unknown, details: { toolCall: Item }) => void): unknown;
  on(
    event: "agent_tool_end",
    listener: (run: Run, tool: unknown, output: string, details: { toolCall: Item }) => void,
  ): unknown;
}

interface RunState {
  messages: Message[];
  /** The list that the first step will send, until it has been sent. */
  input?: Item[];
  context?: Promise<ContextParts>;
  fixes?: Fixes;
  calls: (FinishedCall | undefined)[];
  /** By each running tool's call, what to call when it has returned. */
  running: Map<string | undefined, () => void>;
}

type RunOf<Given> = Given extends { getSystemPrompt(run: infer Run extends object): unknown } ? Run : never;

const optionsShape = z.strictObject(recallFields);

/**
 * A copy of the agent that is given a scope's context, recalled once a run. It records nothing: an `IngatSession`
 * does. For an agent that serves many users, pass a function of the run's context.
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
  const memoryOf = (run: RunOf<Given>) =>
    typeof memory === "function" ? requireScoped(memory(run), "withRecall") : memory;
  const runs = new WeakMap<object, RunState>();
  // A run that resumes after an approval has not started again.
  function stateOf(run: object): RunState {
    const state = runs.get(run) ?? { messages: [], calls: [], running: new Map() };
    runs.set(run, state);
    return state;
  }

  const model = typeof agent.model === "object" ? placingRecalled(agent.model) : undefined;
  async function instructions(run: RunOf<Given>, current?: Agent): Promise<string> {
    const state = stateOf(run);
    state.context ??= recallFor(memoryOf(run), state.messages, options);
    state.fixes ??= new Fixes(memoryOf(run), options);
    const context = await state.context;
    const recalled = paragraphs(context.recalled, ...(await state.fixes.of(state.calls)));
    const stable = paragraphs(await agent.getSystemPrompt(run), context.standing);
    const { input } = state;
    state.input = undefined;
    if (model && current?.model === model) return carrying(stable, recalled);
    // A model that is only named cannot be wrapped. The SDK sends what joins the first step's input, and saves none of it.
    return input && recalled && addRecalled(input, recalled) ? stable : paragraphs(stable, recalled);
  }

  const copy = agent.clone({ instructions, ...(model && { model }) }) as Given & Hooks<RunOf<Given>>;
  copy.on("agent_start", (run, _agent, input) => {
    const messages = input?.flatMap((item) => messageOf(item) ?? []) ?? [];
    runs.set(run, { input, messages, calls: [], running: new Map() });
  });
  copy.on("agent_tool_start", (run, _tool, { toolCall }) => {
    const { messages, running } = stateOf(run);
    const asked = messages.findLast(({ role }) => role === "user")?.text ?? "";
    running.set(toolCall.callId, noteArguments(memoryOf(run), toolCall.arguments, asked));
  });
  copy.on("agent_tool_end", (run, _tool, output, { toolCall }) => {
    const { running, calls } = stateOf(run);
    running.get(toolCall.callId)?.();
    calls.push(endedCall(toolCall, output));
  });
  return copy;
}
