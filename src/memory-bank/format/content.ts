import { z } from "zod";
import type { CheckedEvent } from "../../core/event.ts";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { jsonObjectShape, parse, textShape } from "../../core/shapes.ts";
import { camelCase, message } from "./shapes.ts";

/** Fields whose value is the caller's own data, keys and all. */
const dataFields = new Set([
  "args",
  "response",
  "partMetadata",
  "stateDelta",
  "artifactDelta",
  "requestedAuthConfigs",
  "requestedToolConfirmations",
  "customMetadata",
]);

function recased(value: Json): Json {
  if (Array.isArray(value)) return value.map(recased);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([given, field]) => {
      const name = camelCase(given);
      if (field === null) return [];
      // Bytes arrive in either base64 alphabet, and leave in the standard one.
      if ((name === "data" || name === "thoughtSignature") && typeof field === "string")
        return [[name, field.replaceAll("-", "+").replaceAll("_", "/")]];
      return [[name, dataFields.has(name) ? field : recased(field)]];
    }),
  );
}

/** A message that is kept and echoed whole, whatever fields it has. */
export const keptMessageShape = jsonObjectShape.transform((value) => recased(value) as JsonObject);

const partShape = keptMessageShape.refine(({ text = "" }) => typeof text === "string", "a part's text is a string");

export const contentShape = message({ role: z.string().optional(), parts: z.array(partShape).optional() });
type Content = z.output<typeof contentShape>;

/** What was said. A model's thoughts were not. */
function textOf({ parts = [] }: Content): string {
  const texts = parts.flatMap(({ text, thought }) => (text && !thought ? [text] : []));
  return parse(textShape, texts.join("\n"), "A content's text");
}

/** Whether its text says all that there is to keep. */
export function isPlainText({ parts = [] }: Content): boolean {
  return parts.length === 1 && parts.every((part) => part.text && Object.keys(part).length === 1);
}

export function asEvent(
  content: Content,
  fallbackRole = "user",
): Required<Pick<CheckedEvent, "text" | "type" | "role">> {
  const text = textOf(content);
  const has = (field: string) => content.parts?.some((part) => part[field] !== undefined);
  if (!text && has("functionResponse")) return { text, type: "tool_call", role: "tool" };
  const given = (content.role || fallbackRole).toLowerCase();
  const role = given === "user" || given === "system" || given === "tool" ? given : "assistant";
  return { text, type: !text && has("functionCall") ? "tool_call" : "message", role };
}
