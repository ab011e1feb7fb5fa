import type { Item } from "../../engine/values/items.ts";
import type { FoundItem } from "../../engine/values/search.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** A scope's key-value store. Values read back exactly, stay out of `search` and `context`, and teach nothing. */
export class Values {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  put(key: string, value: unknown, options?: OptionsOf<"values.put", "key" | "value">): Promise<Item> {
    return this.#call("values.put", { ...options, key, value });
  }

  get(key: string, options?: OptionsOf<"values.get", "key">): Promise<Item | null> {
    return this.#call("values.get", { ...options, key });
  }

  delete(key: string, options?: OptionsOf<"values.delete", "key">): Promise<{ deleted: boolean }> {
    return this.#call("values.delete", { ...options, key });
  }

  /** By namespace and then oldest first or, with a `query`, best first. */
  search(options: OptionsOf<"values.search"> = {}): Promise<FoundItem[]> {
    return this.#call("values.search", options);
  }

  namespaces(options: OptionsOf<"values.namespaces"> = {}): Promise<string[][]> {
    return this.#call("values.namespaces", options);
  }
}
