import { z } from "zod";
import { canonicalJson, type Json, type JsonObject, own } from "../../core/json.ts";
import { nameShape } from "../../core/shapes.ts";
import { parseTime } from "../../core/time.ts";
import { enumShape, message, preciseTimeShape, trimTime } from "./shapes.ts";

/** A timestamp is stored as an ISO string spelt as nothing common spells one, so that it comes back as a timestamp. */
const storedTime = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}\+00:00$/;

/** A typed value on the way in, as the plain value that the library sees. */
const valueShape = message({
  stringValue: z.string().optional(),
  doubleValue: z.number().optional(),
  boolValue: z.boolean().optional(),
  timestampValue: preciseTimeShape.transform((time) => time.replace("Z", "+00:00")).optional(),
})
  .transform((typed) => Object.values(typed))
  .refine((values) => values.length === 1, "give one of stringValue, doubleValue, boolValue and timestampValue")
  .transform(([value]) => value as string | number | boolean);

export const metadataShape = z.record(nameShape, valueShape);

type TypedValue = Partial<{
  stringValue: string;
  doubleValue: number;
  boolValue: boolean;
  timestampValue: string;
}>;

/** A list or an object, which only the library can write, is shown as its JSON. */
function typedValue(value: Json): TypedValue {
  if (typeof value === "number") return { doubleValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value !== "string") return { stringValue: JSON.stringify(value) };
  return storedTime.test(value) && parseTime(value)
    ? { timestampValue: trimTime(value.replace("+00:00", "Z")) }
    : { stringValue: value };
}

export function typedMetadata(metadata: JsonObject): Record<string, TypedValue> | undefined {
  const entries = Object.entries(metadata).filter(([, value]) => value !== null);
  return entries.length > 0 ? Object.fromEntries(entries.map(([key, value]) => [key, typedValue(value)])) : undefined;
}

/** The patch that turns `stored` into `wanted`. A value that comes back as it was shown stays as it was stored. */
export function replacingPatch(stored: JsonObject, wanted: JsonObject): JsonObject {
  const shown = (value: Json | undefined) => value !== undefined && canonicalJson(typedValue(value));
  return Object.fromEntries([
    ...Object.keys(stored).flatMap((key) => (Object.hasOwn(wanted, key) ? [] : [[key, null]])),
    ...Object.entries(wanted).filter(([key, value]) => shown(own(stored, key)) !== shown(value)),
  ]);
}

const conditionShape = message({
  key: nameShape,
  value: valueShape,
  op: enumShape({ EQUAL: 1, GREATER_THAN: 2, LESS_THAN: 3 }),
  negate: z.boolean().optional(),
});

export const filterGroupsShape = z.array(message({ filters: z.array(conditionShape).min(1).max(100) })).max(100);
export type FilterGroups = z.output<typeof filterGroupsShape>;

function comparand(value: Json): [type: string, rank: string | number | boolean] {
  const [[type, plain]] = Object.entries(typedValue(value)) as [[string, string | number | boolean]];
  return [type, type === "timestampValue" ? Math.floor(Date.parse(String(plain)) / 1000) : plain];
}

function holds(metadata: JsonObject, { key, value, op }: z.output<typeof conditionShape>): boolean {
  const stored = own(metadata, key);
  if (stored === undefined || stored === null) return false;
  const [[storedType, left], [type, right]] = [comparand(stored), comparand(value)];
  if (storedType !== type) return false;
  return op === "GREATER_THAN" ? left > right : op === "LESS_THAN" ? left < right : left === right;
}

/** Any group may match, and all of its filters must. */
export function matchesGroups(metadata: JsonObject, groups: FilterGroups): boolean {
  return groups.some(({ filters }) => filters.every((filter) => holds(metadata, filter) !== (filter.negate ?? false)));
}
