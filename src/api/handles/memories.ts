import type { StoredMemory } from "../../core/memory.ts";
import type { Page } from "../../core/shapes.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** Memories of every kind, read and written with no model. */
export class Memories {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Stores a fact as written. A fact of equal text gains a revision instead. */
  create(text: string, options?: OptionsOf<"memories.create", "text">): Promise<StoredMemory> {
    return this.#call("memories.create", { ...options, text });
  }

  get(id: string): Promise<StoredMemory> {
    return this.#call("memories.get", { id });
  }

  /** Newest first. */
  list(options: OptionsOf<"memories.list"> = {}): Promise<Page<StoredMemory>> {
    return this.#call("memories.list", options);
  }

  update(id: string, change: OptionsOf<"memories.update", "id">): Promise<StoredMemory> {
    return this.#call("memories.update", { ...change, id });
  }

  /** Keeps the history, so it can be rolled back. To erase, use `forget`. */
  delete(id: string): Promise<StoredMemory> {
    return this.#call("memories.delete", { id });
  }

  /** Gives the memory the value that it had after this revision. */
  rollback(id: string, revision: string): Promise<StoredMemory> {
    return this.#call("memories.rollback", { id, revision });
  }
}
