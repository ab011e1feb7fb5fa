import { isJsonObject, type JsonObject } from "../../core/json.ts";

// Other programs' files change without notice, so a field of the wrong type is read as an absent one.

export const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

export const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isJsonObject) : []);

/** A number too, since ids come as either. Undefined when blank. */
export function textIn(value: unknown): string | undefined {
  const text = typeof value === "number" ? String(value) : value;
  return typeof text === "string" && text.trim() !== "" ? text : undefined;
}

/** The texts of a model's content, which is a string or a list of blocks. */
export function textsIn(content: unknown): string[] {
  return [content].flat().flatMap((part) => textIn(isJsonObject(part) ? part.text : part) ?? []);
}
