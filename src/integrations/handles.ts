import type { Memory } from "../api/handles/memory.ts";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";

/** A scope's handle, whatever its profile schemas. A typed handle is not assignable to a plain `ScopedMemory`. */
export type AnyScope = Omit<ScopedMemory, "profile" | "profiles" | "setProfile">;

export interface AnyMemory extends Pick<Memory, "scopes" | "report"> {
  scope(scope: Scope): AnyScope;
}

/** Since failures during a turn are only reported, the wrong handle is refused at the start. */
export function requireScoped(memory: AnyScope, caller: string): ScopedMemory {
  if (typeof memory?.context === "function") return memory as ScopedMemory;
  throw new IngatError("invalid_input", `${caller} takes one scope, such as memory.scope({ user_id: "ana" }).`);
}
