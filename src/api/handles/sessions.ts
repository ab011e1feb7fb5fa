import type { StoredEvent } from "../../core/event.ts";
import type { JsonObject } from "../../core/json.ts";
import type { StoredMemory } from "../../core/memory.ts";
import type { Page } from "../../core/shapes.ts";
import type { SessionInfo } from "../../engine/sessions/sessions.ts";
import type { SessionWindow } from "../../engine/sessions/window-result.ts";
import type { Recorded } from "../../engine/write/record.ts";
import type { Call, OptionsOf } from "../transport.ts";
import { asEvents, type EventsInput } from "./events.ts";

export class Sessions {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Only needed for a generated id, or to refuse one that is taken: writing to a session starts it too. */
  create(options: OptionsOf<"sessions.create"> = {}): Promise<SessionInfo> {
    return this.#call("sessions.create", options);
  }

  /** Newest first. */
  list(options: OptionsOf<"sessions.list"> = {}): Promise<Page<SessionInfo>> {
    return this.#call("sessions.list", options);
  }
}

/** One conversation's working memory. */
export class Session {
  readonly id: string;
  readonly #call: Call;

  constructor(call: Call, id: string) {
    this.id = id;
    this.#call = call;
  }

  get(): Promise<SessionInfo> {
    return this.#call("sessions.get", { id: this.id });
  }

  /** Records turns at the end of the transcript. `state` is merged in the same transaction. */
  append(events: EventsInput, options?: OptionsOf<"sessions.append", "id" | "events">): Promise<Recorded[]> {
    return this.#call("sessions.append", { ...options, id: this.id, events: asEvents(events) });
  }

  /** The turns in order, a page at a time, or only the `last` few. */
  transcript(options?: OptionsOf<"sessions.transcript", "id">): Promise<Page<StoredEvent>> {
    return this.#call("sessions.transcript", { ...options, id: this.id });
  }

  /** The newest turns that fit a budget, and a summary of the rest. It never waits for a model. */
  window(options?: OptionsOf<"sessions.window", "id">): Promise<SessionWindow> {
    return this.#call("sessions.window", { ...options, id: this.id });
  }

  state(): Promise<JsonObject> {
    return this.#call("sessions.state", { id: this.id });
  }

  /** Merges keys into the state, and returns all of it. A null removes its key. */
  async setState(state: Record<string, unknown>): Promise<JsonObject> {
    return (await this.update({ state })).state;
  }

  update(change: OptionsOf<"sessions.update", "id">): Promise<SessionInfo> {
    return this.#call("sessions.update", { ...change, id: this.id });
  }

  /** Undoes the newest turn, and what was learned from it. */
  pop(): Promise<StoredEvent | null> {
    return this.#call("sessions.pop", { id: this.id });
  }

  /** Empties the transcript and the state. The turns stay as events; to erase them, use `forget`. */
  async clear(): Promise<void> {
    await this.#call("sessions.clear", { id: this.id });
  }

  /** Queues the summary. Once that is stored, the turns are archived. */
  end(options?: OptionsOf<"sessions.end", "id">): Promise<SessionInfo> {
    return this.#call("sessions.end", { ...options, id: this.id });
  }

  /** Null until the session has ended and been summarized. Its `value` is the list of points. */
  summary(): Promise<StoredMemory | null> {
    return this.#call("sessions.summary", { id: this.id });
  }
}
