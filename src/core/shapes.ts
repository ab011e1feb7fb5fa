import { z } from "zod";
import { IngatError } from "./errors.ts";
import { isJsonObject, type Json, type JsonObject } from "./json.ts";
import { limits } from "./limits.ts";
import { storable } from "./text.ts";

/** Checks input against a shape, and names the first few faults by their path. */
export function parse<Shape extends z.ZodType>(shape: Shape, input: unknown, subject: string): z.output<Shape> {
  const result = shape.safeParse(input);
  if (result.success) return result.data;
  const { issues } = result.error;
  const faults = issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message));
  const tooLarge = issues.some(
    (issue) => issue.code === "too_big" && issue.origin !== "number" && issue.origin !== "int",
  );
  throw new IngatError(tooLarge ? "too_large" : "invalid_input", `${subject}: ${faults.join("; ").slice(0, 600)}`);
}

/** An id or a name chosen by the caller. It is matched exactly, so it is refused rather than repaired. */
export const nameShape = z
  .string()
  .min(1, "must not be empty")
  .max(limits.nameLength)
  .refine((text) => storable(text) === text, "must not contain a NUL or a lone surrogate");

export const textShape = z.string().max(limits.textLength).overwrite(storable);

export const filledTextShape = textShape.refine((text) => text.trim() !== "", "must not be empty");

function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  return depth === 0 || Object.values(value).some((item) => nestsDeeperThan(item, depth - 1));
}

/** Takes a value as JSON would carry it, so that the library and the HTTP client store the same. */
function asJson(value: unknown, context: z.RefinementCtx): Json {
  if (nestsDeeperThan(value, limits.jsonDepth)) {
    context.addIssue(`nests deeper than ${limits.jsonDepth} levels, or contains itself`);
    return z.NEVER;
  }
  try {
    return JSON.parse(JSON.stringify(value));
  } catch {
    context.addIssue("cannot be written as JSON");
    return z.NEVER;
  }
}

/** JSON carries NaN as null, which in a change would clear the value. */
export function refuseNaN(values: unknown, subject: string): void {
  for (const [name, value] of Object.entries(values ?? {})) {
    if (typeof value === "number" && !Number.isFinite(value))
      throw new IngatError("invalid_input", `${subject}: ${name} is ${value}. To clear it, give null.`);
  }
}

export const jsonShape = z.unknown().transform(asJson);

export const jsonObjectShape = z
  .custom<Record<string, unknown>>(isJsonObject, "expected an object")
  .meta({ type: "object" })
  .transform(asJson)
  .pipe(z.custom<JsonObject>(isJsonObject, "expected a plain object"));

/** For describing results, which are not parsed. */
export const jsonResult = z.custom<Json>();
export const jsonObjectResult = z.custom<JsonObject>(isJsonObject).meta({ type: "object" });
export const scopeResult = z.record(z.string(), z.string());
export const timeResult = z.string().meta({ format: "date-time" });

export const pageFields = {
  limit: z.int().min(1).max(limits.pageSize).default(100),
  /** The `next` of the page before. */
  cursor: z.string().max(1000).optional(),
};

/** One page of a list. `next` is present only when another item exists. */
export interface Page<Item> {
  items: Item[];
  next?: string;
}

export function pageResult<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().optional() });
}
