import { isJsonObject, type Json } from "../../core/json.ts";

/** Whether OpenAI's strict mode, the only one that it enforces, takes a schema: all typed, closed and required. */
export function isStrict(schema: Json | undefined): boolean {
  if (!isJsonObject(schema)) return false;
  if (Array.isArray(schema.anyOf)) return schema.anyOf.every(isStrict);
  const types = [schema.type].flat();
  if (types.includes("array") && !isStrict(schema.items)) return false;
  if (!types.includes("object")) return schema.type !== undefined;
  const { properties, required, additionalProperties } = schema;
  if (additionalProperties !== false || !isJsonObject(properties) || !Array.isArray(required)) return false;
  return Object.entries(properties).every(([key, child]) => required.includes(key) && isStrict(child));
}
