import { lastRevisions } from "../../store/revisions.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions } from "../write/claims.ts";
import { onMemory } from "./memories.ts";

/** Adds a revision that changes nothing. It points at the last and copies no text, which would outlive an erasure. */
export function restateMemory(ref: ScopeRef, id: string, options: CallerOptions): Promise<MemoryRecord> {
  return onMemory(ref, id, async (write, memory) => {
    const [last] = await lastRevisions(write, memory.pk, 1);
    if (!last) return memory;
    const restores = { saidAt: last.saidAt, sequence: last.sequence, ordinal: last.ordinal };
    // Dated now, it would overrule a newer statement that is still waiting to be learned.
    const time = { ms: last.saidAt, offset: 0 };
    return addCallerClaim(write, memory, { op: "clear", restores }, { ...options, time });
  });
}
