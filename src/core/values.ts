import { z } from "zod";
import type { Json } from "./json.ts";
import type { MemoryKind } from "./memory.ts";
import { filledTextShape } from "./shapes.ts";

export const procedureShape = z.strictObject({
  name: filledTextShape,
  /** When to use it. */
  when: filledTextShape,
  steps: z.array(filledTextShape).min(1).max(200),
});

const anyValue = z.custom<Json>((value) => value !== null, "null is not a value; delete the memory instead");

/** What each kind of memory can hold. A profile field's own schema is checked when its claim is folded. */
export const valueShapes: Record<MemoryKind, z.ZodType<Json>> = {
  fact: filledTextShape,
  profile: anyValue,
  entity: anyValue,
  procedure: procedureShape,
  summary: z.array(filledTextShape).min(1),
};

export const dayShape = z
  .string()
  .regex(/^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$/, "expected YYYY-MM-DD, YYYY-MM or YYYY");
