import type { EventInput, StoredEvent } from "../../core/event.ts";
import type { Page } from "../../core/shapes.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** One event or several. A string is a message from the user. */
export type EventsInput = string | EventInput | readonly (string | EventInput)[];

export function asEvents(input: EventsInput): EventInput[] {
  return [input].flat().map((event) => (typeof event === "string" ? { text: event } : event));
}

export class Events {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Newest first. */
  list(options: OptionsOf<"events.list"> = {}): Promise<Page<StoredEvent>> {
    return this.#call("events.list", options);
  }

  get(id: string): Promise<StoredEvent> {
    return this.#call("events.get", { id });
  }
}
