import { digest } from "./ids.ts";
import type { MemoryKind } from "./memory.ts";
import { comparable } from "./text.ts";

/** An entity's names, type and merge are memories too, so history and erasure need nothing more. */
export const entityFields = { names: "@names", type: "@type", mergedInto: "@merged_into" } as const;
export const summaryFields = { final: "final", rolling: "@rolling" } as const;

/** Bookkeeping that is neither listed nor searched. */
export function isInternal({ kind, field }: { kind: MemoryKind; field: string | null }): boolean {
  return kind !== "profile" && field?.startsWith("@") === true;
}

/** A scope has one memory for each profile field, entity attribute and session summary. */
export interface Slot {
  kind: MemoryKind;
  subject: string;
  field: string;
}

export function textHash(text: string): string {
  return digest(comparable(text));
}
