import { z } from "zod";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { ContextOptions } from "../api/operations/recall.ts";
import { IngatError } from "../core/errors.ts";
import { defaultTimeoutMs, timeoutShape, tryRead } from "./guard.ts";
import type { Message } from "./message.ts";

export interface RecallOptions {
  /** The options of `context`, such as `maxTokens`. */
  context?: ContextOptions;
  /** How long a turn waits for each read or write before it goes on without. Default 3,000. */
  timeoutMs?: number;
}

export const recallFields = { context: z.looseObject({}).optional(), timeoutMs: timeoutShape.optional() };

/** A context's two parts. Either may be empty. */
export interface ContextParts {
  /** For the end of the system prompt. It seldom changes. */
  standing: string;
  /** For the end of the newest user message, so that a provider can cache all that comes before it. */
  recalled: string;
}

/** Since failures during a turn are only reported, the wrong handle is refused at the start. */
export function requireScoped(memory: ScopedMemory, caller: string): ScopedMemory {
  if (typeof memory?.context === "function") return memory;
  throw new IngatError("invalid_input", `${caller} takes one scope, such as memory.scope({ user_id: "ana" }).`);
}

/** The query is the last few, and a turn that is among the rest is not shown again. */
const messagesSent = 100;
/** A prompt that holds more turns than these need not be told where the last conversation left off. */
const openingTurns = 2;

/** The context for a conversation's latest message. Empty when nothing is known, or memory is slow or down. */
export async function recallFor(
  memory: ScopedMemory,
  messages: Message[],
  { context, timeoutMs = defaultTimeoutMs }: RecallOptions,
): Promise<ContextParts> {
  const spoken = messages.filter(({ role, text }) => role !== "tool" && text);
  // A sub-agent is asked by no person, and its task is the request.
  const asker = spoken.some(({ role }) => role === "user") ? "user" : "framework";
  const query = spoken
    .slice(0, spoken.findLastIndex(({ role }) => role === asker) + 1)
    .slice(-messagesSent)
    .map(({ role, text }) => ({ role: role === asker ? ("user" as const) : ("assistant" as const), text }));
  const underWay = query.filter(({ role }) => role === "user").length > openingTurns && { recent: 0 };
  const read = (signal: AbortSignal) =>
    memory.context(query.length > 0 ? query : "", { ...underWay, ...context, signal });
  return (await tryRead(memory, timeoutMs, "recall", read)) ?? { standing: "", recalled: "" };
}
