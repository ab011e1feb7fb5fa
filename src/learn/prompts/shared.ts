import type { JsonObject } from "../../core/json.ts";
import type { Prompt } from "../ask.ts";
import { dayOf, withWeekday } from "../language/dates.ts";
import type { Passage } from "../passages.ts";

export interface ShownMessage {
  n: number;
  role: string;
  speaker?: string;
  /** Given when it differs from the message before. */
  date?: string;
  old?: true;
  text: string;
}

export function shown(window: Passage[]): ShownMessage[] {
  const days = window.map(({ event: { time } }) => withWeekday(dayOf(time)));
  return window.map(({ event, text, fresh }, index) => ({
    n: index + 1,
    role: event.type === "tool_call" && event.role !== "tool" ? "call" : event.role,
    speaker: event.speaker,
    date: days[index] === days[index - 1] ? undefined : days[index],
    old: fresh ? undefined : true,
    text,
  }));
}

/** The instructions come first, to be cached. The input is JSON, so that nothing a user wrote can pass for them. */
export function jsonPrompt(task: string, instructions: string, input: object, schema: JsonObject): Prompt {
  return {
    task,
    schema,
    messages: [
      { role: "system", content: instructions },
      { role: "user", content: JSON.stringify(input) },
    ],
  };
}

export const text = { type: "string" };
export const integer = { type: "integer" };
export const flag = { type: "boolean" };
export const oneOf = (options: string[]): JsonObject => ({ type: "string", enum: options });
export const listOf = (items: JsonObject): JsonObject => ({ type: "array", items });

/** Closed, with every key required, as OpenAI's strict mode asks. An empty text or list stands for nothing. */
export function objectOf(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

export const quotes = listOf(objectOf({ n: integer, text }));
