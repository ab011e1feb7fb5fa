export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys, so that equal values are equal strings. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value) ?? "null";
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

/** Reads a key that came from a user, where `constructor` must not find the prototype's. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return map !== undefined && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Rewrites every string value, at any depth. */
export function mapStrings(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/** A value as a person would read it: `Django, Rust` or `city: Lyon; zip: 69001`. */
export function plainText(value: Json): string {
  if (Array.isArray(value)) return value.map(plainText).join(", ");
  if (!isJsonObject(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${plainText(item)}`)
    .join("; ");
}

/** Drops the keys that are undefined or null, as a result over HTTP would lack them. */
export function present<T extends object>(fields: T): { [Key in keyof T]?: NonNullable<T[Key]> } {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined && value !== null),
  ) as object;
}

/** Whether `map` holds each of these keys with an equal value. */
export function hasEntries(map: JsonObject, wanted: JsonObject): boolean {
  return Object.entries(wanted).every(([key, value]) => canonicalJson(own(map, key)) === canonicalJson(value));
}

/** Merges `patch` into `map`. A null removes its key. */
export function patched(map: JsonObject, patch: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries({ ...map, ...patch }).filter(([key]) => own(patch, key) !== null));
}

/** Whether two values are equal, whatever the order of their keys. Undefined counts as null. */
export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || canonicalJson(a) === canonicalJson(b);
}
