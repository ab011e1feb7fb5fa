import { type EventInput, eventInputShape, eventTypeShape, type Role, roleShape } from "../../core/event.ts";
import { isJsonObject, type Json, type JsonObject, present } from "../../core/json.ts";
import { parse } from "../../core/shapes.ts";
import type { Dates } from "../reading/dates.ts";
import { aliases, Fields, fromJsonText, plainName, refusal, UnknownShape } from "../reading/fields.ts";
import { objectIn, textIn } from "../reading/loose.ts";

const roles = new Map<string, Role>([
  ...roleShape.options.map((role) => [role, role] as const),
  ...["human", "customer"].map((name) => [name, "user"] as const),
  ...["ai", "model", "bot", "agent", "gpt"].map((name) => [name, "assistant"] as const),
  ["developer", "system"],
  ["function", "tool"],
]);

export const roleNamed = (name: string) => roles.get(plainName(name));

const types = new Map<string, EventInput["type"]>([
  ...eventTypeShape.options.map((type) => [plainName(type), type] as const),
  ...["toolresult", "functioncall", "functioncalloutput"].map((name) => [name, "tool_call"] as const),
]);

const toolFields = ["tool_calls", "tool_call_id", "function_call", "call_id", "arguments"];

/** Many logs wrap a message, as in `{ timestamp, message: { role, content } }`. */
export function messageFields(row: JsonObject): Fields {
  const key = ["message", "content", "data"].find((name) => {
    const inner = objectIn(row[name]);
    return "content" in inner || "parts" in inner || ("role" in inner && "text" in inner);
  });
  const { [key ?? ""]: inner, ...outer } = row;
  return new Fields(
    key && !(key === "data" && new Fields(row).peek(aliases.text)) ? { ...outer, ...objectIn(inner) } : row,
  );
}

/** One message, as a table's row or in OpenAI's shape. Its `id` is absent unless the source has one. */
export function eventOf(fields: Fields, dates: Dates, line: number): EventInput {
  const names = fields.names();
  const kind = fields.word(aliases.type);
  const role = roleOf(fields, kind);
  // A type that we have no name for stays in the metadata.
  if (types.has(kind) || roles.has(kind)) fields.take(aliases.type);
  const { text, others } = contentOf(fields.take(kind === "functioncalloutput" ? ["output"] : textNames(fields)));
  const tool = present(Object.fromEntries(toolFields.map((name) => [name, fields.take([plainName(name)])])));
  const calls = [tool.tool_calls ?? [], tool.function_call ?? []].flat().length > 0;
  const extras = { ...tool, ...(others.length > 0 && { parts: others }) };
  const payload = fromJsonText(fields.take(aliases.payload)) ?? (Object.keys(extras).length > 0 ? extras : undefined);
  const hasPayload = names.some((name) => plainName(name) === "payload") && (types.has(kind) || !kind);
  if (!text.trim() && !hasPayload && Object.keys(tool).length === 0 && !others.some(isMedia)) {
    const inner = others.flatMap((part) => Object.keys(objectIn(part)));
    const found = [...new Set([...names, ...inner])].slice(0, 8).join(", ").slice(0, 200);
    throw new UnknownShape(`The row has no content, text, message or memory to read. It has: ${found || "nothing"}.`);
  }

  const event = present({
    id: fields.name(aliases.id),
    text,
    payload,
    type: types.get(kind) ?? (calls || role === "tool" ? "tool_call" : "message"),
    role,
    speaker: speakerOf(fields),
    session: fields.name(aliases.session),
    time: dates.read(timeOf(fields), line),
    metadata: fields.metadata(),
  });
  parse(eventInputShape, event, "The message");
  return event;
}

function roleOf(fields: Fields, kind: string): Role {
  const given = fields.name(aliases.role);
  if (given !== undefined) {
    const role = roles.get(plainName(given));
    if (role) return role;
    throw refusal(`The role "${given.slice(0, 40)}" is not one of ${roleShape.options.join(", ")}.`);
  }
  // Some sources have the role as the type, or as the sender.
  const named = roles.get(fields.word(aliases.speaker));
  if (named) fields.take(aliases.speaker);
  const sender = named ?? roleNamed(textIn(objectIn(fields.peek(aliases.speaker)).role) ?? "");
  if (kind === "toolresult" || kind === "functioncalloutput") return "tool";
  return sender ?? roles.get(kind) ?? (types.get(kind) === "tool_call" ? "assistant" : "user");
}

/** An empty `content` may stand beside a `text` or `parts`. */
function textNames(fields: Fields): readonly string[] {
  const filled = aliases.text.filter((name) => [fields.peek([name]) ?? ""].flat().some((part) => part !== ""));
  return filled.length > 0 ? filled : aliases.text;
}

/** A sender that is an object stays in the metadata, and gives its name. */
function speakerOf(fields: Fields): string | undefined {
  const given = fields.peek(aliases.speaker);
  if (typeof given === "boolean" || Array.isArray(given)) return undefined;
  if (!isJsonObject(given)) return fields.name(aliases.speaker);
  return textIn(new Fields(given).peek(["displayname", "name", "username", "id"]));
}

/** A part of a model's content that is not text, as opposed to an object of some unknown shape. */
function isMedia(part: Json): boolean {
  const keys = Object.keys(objectIn(part));
  return keys.some((key) => /^((content_)?type|(inline|file)_?data|function_?(call|response))$/i.test(key));
}

/** A spreadsheet may have the day and the time of day in two columns. */
function timeOf(fields: Fields): Json | undefined {
  const time = fields.take(aliases.time);
  const clock = fields.peek(["time"]);
  if (typeof time !== "string" || typeof clock !== "string") return time;
  // A column of days is often saved with midnight on each.
  const day = time.replace(/[T ]0?0:00(:00(\.0+)?)?Z?$/, "");
  const timeOfDay = clock.replace(/^([01]?\d|2[0-3])\.([0-5]\d)$/, "$1:$2");
  if (day.includes(":") || !/^\d\d?:\d\d/.test(timeOfDay)) return time;
  fields.take(["time"]);
  return `${day} ${timeOfDay}`;
}

/** Images and other parts go in the payload, where they are kept but never fetched. */
function contentOf(content: Json | undefined): { text: string; others: Json[] } {
  const texts: string[] = [];
  const others: Json[] = [];
  for (const part of [content ?? []].flat()) {
    const text = isJsonObject(part) ? (isJsonObject(part.text) ? part.text.value : part.text) : part;
    const isReasoning = isJsonObject(part) && (part.thought === true || part.type === "reasoning");
    if (text !== undefined && typeof text !== "object" && !isReasoning) texts.push(String(text));
    else if (part !== null) others.push(part);
  }
  return { text: texts.filter(Boolean).join("\n"), others };
}
