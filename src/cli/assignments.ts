import type { Json, JsonObject } from "../core/json.ts";
import { compileProfile } from "../core/profile-schema.ts";
import { flag, usageError } from "./flags.ts";

function asJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Reads `field=value` pairs by the schema, so that `zip=69001` stays text where `age=34` is a number. */
export function readAssignments(id: string, schema: JsonObject, assignments: string[]): JsonObject {
  const { fields } = compileProfile(id, schema);
  const values = assignments.map((assignment): [string, Json] => {
    const [name, text] = assignment.split(/=(.*)/s);
    if (!name || text === undefined) throw usageError(`Expected field=value, not "${assignment}".`);
    if (text === "") return [name, null];
    const items = flag.list("", "").read([text], name);
    const json = asJson(text);
    const readings = typeof json === "object" ? [json, text] : [text, json, items, items.map(asJson)];
    // When none fits, the store's own check names the fault.
    return [name, readings.find((reading) => fields.get(name)?.fault(reading) === undefined) ?? json];
  });
  return Object.fromEntries(values);
}
