import { z } from "zod";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { ContextOptions } from "../api/operations/recall.ts";
import { IngatError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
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

/** The context for a conversation's latest user message. Empty when nothing is known, or memory is slow or down. */
export async function recallFor(
  memory: ScopedMemory,
  messages: Message[],
  { context, session, timeoutMs = defaultTimeoutMs }: RecallOptions & { session?: string },
): Promise<ContextParts> {
  const latest = messages.findLastIndex(({ role }) => role === "user");
  const query = (messages[latest]?.text ?? "").slice(0, limits.queryLength);
  // A prompt that holds its own history need not be told it again.
  const held = latest <= 0 ? {} : session === undefined ? { recent: 0 } : { excludeSession: session };
  const read = (signal: AbortSignal) => memory.context(query, { ...held, ...context, signal });
  return { standing: (await tryRead(memory, timeoutMs, "recall", read))?.text ?? "", recalled: "" };
}
