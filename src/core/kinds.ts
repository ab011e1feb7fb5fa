import { z } from "zod";
import { isJsonObject, type Json, plainText } from "./json.ts";
import { filledTextShape } from "./shapes.ts";

export const memoryKinds = ["fact", "profile", "entity", "procedure", "summary"] as const;
export const memoryKindShape = z.enum(memoryKinds);
export type MemoryKind = z.infer<typeof memoryKindShape>;

interface Kind {
  /** What it can hold. A profile field's own schema is checked when its claim is folded. */
  value: z.ZodType<Json>;
  /** Whether a scope has one for each subject and field, rather than any number. */
  addressed: boolean;
  /** Whether it is archived when idle. What is read whole, and not searched, has no recalls to go by. */
  ages: boolean;
  /** Whether a model writes it about a whole session, rather than from a statement in a turn or two. */
  fromSession: boolean;
  /** Its line in the search index and in a context. `label` is its field, after its entity's name if it has one. */
  line(value: Json, label: string): string;
}

export const procedureShape = z.strictObject({
  name: filledTextShape,
  /** When to use it. */
  when: filledTextShape,
  steps: z.array(filledTextShape).min(1).max(200),
});

const anyValue = z.custom<Json>((value) => value !== null, "null is not a value; delete the memory instead");
const labelled = (value: Json, label: string) => `${label}: ${plainText(value)}`;

function procedureLines(value: Json): string {
  if (!isJsonObject(value) || !Array.isArray(value.steps)) return plainText(value);
  const steps = value.steps.map((step, index) => `${index + 1}. ${plainText(step)}`);
  return [`${value.name}: ${value.when}`, ...steps].join("\n");
}

export const kinds: Record<MemoryKind, Kind> = {
  fact: { value: filledTextShape, addressed: false, ages: true, fromSession: false, line: plainText },
  profile: { value: anyValue, addressed: true, ages: false, fromSession: false, line: labelled },
  entity: { value: anyValue, addressed: true, ages: false, fromSession: false, line: labelled },
  procedure: { value: procedureShape, addressed: false, ages: true, fromSession: true, line: procedureLines },
  summary: {
    value: z.array(filledTextShape).min(1),
    addressed: true,
    ages: true,
    fromSession: true,
    line: (points) => [points].flat().map(plainText).join("\n"),
  },
};

/** Names one profile field, entity attribute or session summary in a scope. */
export interface MemoryAddress {
  kind: MemoryKind;
  subject: string;
  field: string;
}

/** An entity's names, type and merge are memories too, so history and erasure need nothing more. */
export const entityFields = { names: "@names", type: "@type", mergedInto: "@merged_into" } as const;
export const summaryFields = { final: "final", rolling: "@rolling" } as const;

/** Bookkeeping that is neither listed nor searched. */
export function isInternal({ kind, field }: { kind: MemoryKind; field: string | null }): boolean {
  return kind !== "profile" && field?.startsWith("@") === true;
}

export const isAttribute = (memory: { kind: MemoryKind; field: string | null }) =>
  memory.kind === "entity" && !isInternal(memory);
