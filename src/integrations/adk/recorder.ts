import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { asIngatError } from "../../core/errors.ts";
import type { EventInput } from "../../core/event.ts";
import { digest } from "../../core/ids.ts";
import { limits } from "../../core/limits.ts";
import { slices } from "../../core/lists.ts";
import { Writer } from "../outbox.ts";
import { eventOfCall, type ToolCallOptions } from "../tool-calls.ts";
import { type AdkMessage, type AdkSession, messagesOf } from "./events.ts";

/** Stores a session as it grows during a run. */
export class SessionRecorder {
  readonly #memory: ScopedMemory;
  readonly #session: AdkSession;
  readonly #options: ToolCallOptions;
  readonly #writer: Writer;
  readonly #stored = new Set<string>();

  constructor(memory: ScopedMemory, session: AdkSession, options: ToolCallOptions) {
    this.#memory = memory;
    this.#session = session;
    this.#options = options;
    this.#writer = new Writer(memory);
  }

  save(timeoutMs: number): Promise<void> {
    this.#writer.add(() => this.#recordNew());
    return this.#writer.tried(timeoutMs);
  }

  async #recordNew(): Promise<void> {
    const fresh = messagesOf(this.#session.events)
      .map((message) => ({ ...message, id: `adk-${digest(this.#session.id, ...message.key)}` }))
      .filter(({ id, role }) => role !== "framework" && !this.#stored.has(id));
    // Searching a long session's old calls for secrets again on every run would be slow.
    const [newest] =
      this.#stored.size === 0 && fresh.some(({ call }) => call)
        ? (await this.#memory.session(this.#session.id).transcript({ last: 1 })).items
        : [];
    const reached = fresh.findIndex(({ id }) => id === newest?.id);
    const events: EventInput[] = [];
    for (const [index, message] of fresh.entries()) {
      const event = message.call && index <= reached ? undefined : await this.#eventOf(message);
      if (event) events.push({ ...event, id: message.id, session: this.#session.id });
    }
    for (const slice of slices(events, limits.eventsPerCall)) await this.#record(slice);
    for (const { id } of fresh) this.#stored.add(id);
  }

  /** Every run sends the whole session, so one event that is refused must not keep the others out. */
  async #record(events: EventInput[]): Promise<void> {
    try {
      await this.#memory.record(events, { onConflict: "skip" });
    } catch (cause) {
      const error = asIngatError(cause);
      if (error.code !== "invalid_input" && error.code !== "too_large") throw error;
      const [only] = events;
      if (events.length > 1) for (const event of events) await this.#record([event]);
      // The store refuses a time that is well ahead of its clock.
      else if (only?.time) await this.#record([{ ...only, time: undefined }]);
      else this.#memory.report(error);
    }
  }

  async #eventOf({ role, text, call, event }: AdkMessage): Promise<EventInput | undefined> {
    const time = new Date(event.timestamp);
    if (role === "user") return { text, time };
    if (!call) return { text, time, role: "assistant", speaker: event.author || undefined };
    const finished = await eventOfCall(call, this.#options);
    return finished && { ...finished, time };
  }
}
