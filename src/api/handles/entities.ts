import type { Entity } from "../../core/entity.ts";
import { refuseNaN } from "../../core/shapes.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** People, products, places and organisations. Each method takes an id, a name or an alias; the user is `self`. */
export class Entities {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** All of them, unless there is a `limit`. For the next page, pass the last one's id as `after`. */
  list(options: OptionsOf<"entities.list"> = {}): Promise<Entity[]> {
    return this.#call("entities.list", options);
  }

  get(entity: string): Promise<Entity> {
    return this.#call("entities.get", { entity });
  }

  /** Sets attributes and adds aliases. An unknown name makes a new entity. */
  async set(entity: string, change: OptionsOf<"entities.set", "entity">): Promise<Entity> {
    refuseNaN(change?.attributes, "entities.set");
    return this.#call("entities.set", { ...change, entity });
  }

  /** Renames it, or changes its type, aliases or attributes. */
  async update(entity: string, change: OptionsOf<"entities.update", "entity">): Promise<Entity> {
    refuseNaN(change?.attributes, "entities.update");
    return this.#call("entities.update", { ...change, entity });
  }

  merge(entity: string, into: string): Promise<Entity> {
    return this.#call("entities.merge", { entity, into });
  }

  /** Undoes a merge. */
  unmerge(entity: string): Promise<Entity> {
    return this.#call("entities.unmerge", { entity });
  }
}
