import { z } from "zod";
import type { Memory } from "../../api/handles/memory.ts";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { IngatError } from "../../core/errors.ts";
import type { EventInput } from "../../core/event.ts";
import { digest } from "../../core/ids.ts";
import { limits } from "../../core/limits.ts";
import { parse } from "../../core/shapes.ts";
import { defaultTimeoutMs, tryWrite } from "../guard.ts";
import { type RecallOptions, recallFields, recallFor, textOf } from "../recall.ts";

// Only what is read here of ADK's types.
interface User {
  appName: string;
  userId: string;
}

interface AdkEvent {
  id: string;
  author?: string;
  /** In milliseconds. */
  timestamp: number;
  partial?: boolean;
  /** A model's summary of earlier events. */
  isCompacted?: boolean;
  content?: { parts?: { text?: string; thought?: boolean }[] };
}

export interface AdkSession extends User {
  id: string;
  events: AdkEvent[];
}

interface MemoryEntry {
  content: { role: string; parts: { text: string }[] };
}

export interface IngatMemoryServiceOptions extends RecallOptions {
  /** Default: `memory.scope({ app_name: appName, user_id: userId })`. */
  scope?(user: User): ScopedMemory;
}

const optionsShape = z.strictObject({ ...recallFields, scope: z.function().optional() });

/**
 * ADK's `BaseMemoryService`.
 *
 * ```ts
 * const memoryService = new IngatMemoryService(memory);
 * const runner = new Runner({ appName, agent, sessionService, memoryService, plugins: [memoryPlugin(memoryService)] });
 * ```
 */
export class IngatMemoryService {
  readonly #memory: Memory;
  readonly #options: IngatMemoryServiceOptions;

  constructor(memory: Memory, options: IngatMemoryServiceOptions = {}) {
    if (typeof memory?.scope !== "function") {
      throw new IngatError("invalid_input", "IngatMemoryService takes the whole memory: ADK says whose turn it is.");
    }
    parse(optionsShape, options, "IngatMemoryService");
    this.#memory = memory;
    this.#options = options;
  }

  /** Records the messages that are new, waiting up to `timeoutMs`. It never rejects: a failure goes to `onError`. */
  addSessionToMemory(session: AdkSession): Promise<void> {
    return tryWrite(this.#memory, this.#options.timeoutMs ?? defaultTimeoutMs, this.#record(session));
  }

  /** One entry that holds the profile and what bears on the query, or none. */
  async searchMemory({ query, ...user }: User & { query: string }): Promise<{ memories: MemoryEntry[] }> {
    const { context, timeoutMs } = this.#options;
    const messages = [{ role: "user" as const, text: textOf(query) }];
    const text = await recallFor(this.#scope(user), messages, { context: { recent: 0, ...context }, timeoutMs });
    return { memories: text ? [{ content: { role: "user", parts: [{ text }] } }] : [] };
  }

  async #record(session: AdkSession): Promise<void> {
    const events = session.events.flatMap((event) => toEvent(session.id, event) ?? []);
    for (let start = 0; start < events.length; start += limits.eventsPerCall) {
      await this.#scope(session).record(events.slice(start, start + limits.eventsPerCall), { onConflict: "skip" });
    }
  }

  #scope({ appName, userId }: User): ScopedMemory {
    return this.#options.scope?.({ appName, userId }) ?? this.#memory.scope({ app_name: appName, user_id: userId });
  }
}

function toEvent(session: string, event: AdkEvent): EventInput | undefined {
  const text = textOf(event.content?.parts?.filter((part) => !part.thought));
  if (!text || event.partial || event.isCompacted) return undefined;
  return {
    id: `adk-${digest(session, event.id)}`,
    text,
    session,
    time: new Date(event.timestamp),
    ...(event.author !== "user" && { role: "assistant", speaker: event.author || undefined }),
  };
}
