import { z } from "zod";
import type { Memory } from "../../api/handles/memory.ts";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { asIngatError, IngatError } from "../../core/errors.ts";
import { parse } from "../../core/shapes.ts";
import { defaultTimeoutMs } from "../guard.ts";
import { paragraphs, textOf } from "../message.ts";
import { type RecallOptions, recallFields, recallFor } from "../recall.ts";
import { type ToolCallOptions, toolCallFields } from "../tool-calls.ts";
import type { AdkSession, AdkUser } from "./events.ts";
import { SessionRecorder } from "./recorder.ts";

interface MemoryEntry {
  content: { role: string; parts: { text: string }[] };
}

export interface IngatMemoryServiceOptions extends RecallOptions, ToolCallOptions {
  /** Default: `memory.scope({ app_name: appName, user_id: userId })`. */
  scope?(user: AdkUser): ScopedMemory;
}

const optionsShape = z.strictObject({ ...recallFields, ...toolCallFields, scope: z.function().optional() });

/** Names the method by which the plugin reads with a service's settings. It is not public. */
export const settingsFor = Symbol("settingsFor");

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
  /** ADK reads a session afresh for each run. */
  readonly #recorders = new WeakMap<AdkSession, SessionRecorder>();

  constructor(memory: Memory, options: IngatMemoryServiceOptions = {}) {
    if (typeof memory?.scope !== "function") {
      throw new IngatError("invalid_input", "IngatMemoryService takes the whole memory: ADK says whose turn it is.");
    }
    parse(optionsShape, options, "IngatMemoryService");
    this.#memory = memory;
    this.#options = options;
  }

  /** Records what is new, waiting up to `timeoutMs`. It never rejects: a failure goes to `onError`. */
  async addSessionToMemory(session: AdkSession): Promise<void> {
    try {
      const recorder =
        this.#recorders.get(session) ?? new SessionRecorder(this.#scope(session), session, this.#options);
      this.#recorders.set(session, recorder);
      await recorder.save(this.#options.timeoutMs ?? defaultTimeoutMs);
    } catch (error) {
      this.#memory.report(asIngatError(error));
    }
  }

  /** One entry that holds the context for the query, or none. */
  async searchMemory({ query, ...user }: AdkUser & { query: string }): Promise<{ memories: MemoryEntry[] }> {
    const { context, timeoutMs } = this.#options;
    const messages = [{ role: "user" as const, text: textOf(query) }];
    const parts = await recallFor(this.#scope(user), messages, { context: { recent: 0, ...context }, timeoutMs });
    const text = paragraphs(parts.standing, parts.recalled);
    return { memories: text ? [{ content: { role: "user", parts: [{ text }] } }] : [] };
  }

  [settingsFor](user: AdkUser): { memory: ScopedMemory; options: RecallOptions } {
    return { memory: this.#scope(user), options: this.#options };
  }

  #scope({ appName, userId }: AdkUser): ScopedMemory {
    return this.#options.scope?.({ appName, userId }) ?? this.#memory.scope({ app_name: appName, user_id: userId });
  }
}
