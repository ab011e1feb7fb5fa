import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { scopeKey } from "../core/scope.ts";

/** What this process keeps for each scope. Handles and adapters are often made anew for every request. */
export class PerScope<Value> {
  /** All the handles of one open memory share its `report`. */
  readonly #memories = new WeakMap<ScopedMemory["report"], Map<string, Value>>();

  get(memory: ScopedMemory): Value | undefined {
    return this.#memories.get(memory.report)?.get(scopeKey(memory.scope));
  }

  set(memory: ScopedMemory, value: Value): Value {
    const scopes = this.#memories.get(memory.report) ?? new Map<string, Value>();
    this.#memories.set(memory.report, scopes.set(scopeKey(memory.scope), value));
    return value;
  }

  delete(memory: ScopedMemory): void {
    this.#memories.get(memory.report)?.delete(scopeKey(memory.scope));
  }
}
