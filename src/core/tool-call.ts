import { isJsonObject, type Json, mapStrings } from "./json.ts";
import { redactJson, withoutSecrets } from "./secrets.ts";
import { storable } from "./text.ts";

/** A call that has ended, as a framework or a host reports it. */
export interface FinishedCall {
  name: string;
  /** Any value, or the JSON text of one. */
  arguments?: unknown;
  ok: boolean;
  /** What it returned or, if it failed, its error: a text, an `Error` or any value. */
  output?: unknown;
}

/** A call as it is kept: this is the payload of its event. */
export type ToolCall = { name: string; arguments: Json; ok: boolean; output: string };

export interface ToolCallEvent {
  type: "tool_call";
  /** Nothing that a tool says is the user's word, so it grounds no fact and makes no rule. */
  role: "tool";
  text: string;
  payload: ToolCall;
}

/** In characters. */
const bounds = { output: 2000, argument: 1000, arguments: 4000, label: 200 };
/** Far more than is kept is searched for secrets, because one that was cut in two would go unrecognised. */
const searched = 40_000;

/**
 * The one event that stands for a finished call. Add its `id` and `session`, and record it.
 * The text, which is searched, holds the call and its error. What a successful call returned is only in the payload.
 */
export async function toolCallEvent(call: FinishedCall, { redact = true } = {}): Promise<ToolCallEvent> {
  const clean = async (value: Json) => {
    const bounded = mapStrings(value, (text) => excerpt(text, searched));
    return redact ? redactJson(withoutSecrets, bounded) : bounded;
  };
  const payload: ToolCall = {
    name: excerpt(call.name, bounds.label),
    arguments: boundedArguments(await clean(asJson(decoded(call.arguments) ?? {}))),
    ok: call.ok,
    output: excerpt(outputText(await clean(asJson(call.output ?? ""))).trim(), bounds.output),
  };
  const text = payload.ok ? callLabel(payload) : `${callLabel(payload)}\nFailed: ${payload.output}`;
  return { type: "tool_call", role: "tool", text, payload };
}

/** The call in an event that `toolCallEvent` made, or undefined for any other event. */
export function readToolCall(event: { type?: string; payload?: unknown }): ToolCall | undefined {
  if (event.type !== "tool_call" || !isJsonObject(event.payload)) return undefined;
  const { name, arguments: given = {}, ok, output } = event.payload;
  const isCall = typeof name === "string" && typeof ok === "boolean" && typeof output === "string";
  return isCall ? { name, arguments: given, ok, output } : undefined;
}

/** The call on one line, such as `Bash: npm test`. */
export function callLabel(call: Pick<ToolCall, "name" | "arguments">, length = bounds.label): string {
  const given = commandOf(call) ?? JSON.stringify(call.arguments);
  return given === "{}" ? call.name : `${call.name}: ${excerpt(given, length).replace(/\s+/g, " ")}`;
}

/** The command line, if the call runs one. */
export function commandOf({ arguments: given }: Pick<ToolCall, "arguments">): string | undefined {
  const command = isJsonObject(given) ? (given.command ?? given.cmd) : undefined;
  if (Array.isArray(command)) return command.join(" ").replace(/^\S*sh -l?c /, "");
  return typeof command === "string" ? command : undefined;
}

/** The start and the end of a long text, which is where commands say what they did and what went wrong. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return storable(text);
  const head = text.slice(0, Math.floor(length / 2) - 3).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-Math.floor(length / 2)).replace(/^[\udc00-\udfff]/, "");
  return storable(`${head}\n…\n${tail}`);
}

function decoded(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** A tool may return anything, however large or circular, and recording it must not throw. */
function asJson(value: unknown, budget = { members: 2000 }, parents: object[] = []): Json {
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value as Json;
  if (value === undefined || value === null) return null;
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || value instanceof Error || value instanceof URL) return String(value);
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (parents.includes(value) || parents.length >= 16) return "…";
  const kept = Object.entries(value).flatMap(([key, item]): [string, Json][] =>
    item !== undefined && budget.members-- > 0 ? [[storable(key), asJson(item, budget, [...parents, value])]] : [],
  );
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

function boundedArguments(given: Json): Json {
  const bounded = mapStrings(given, (text) => excerpt(text, bounds.argument));
  const json = JSON.stringify(bounded);
  return json.length <= bounds.arguments ? bounded : excerpt(json, bounds.arguments);
}

/** Texts keep their line breaks, so that an error inside an object reads as it was printed. */
function outputText(output: Json): string {
  if (Array.isArray(output)) return output.map(outputText).join("\n");
  if (!isJsonObject(output)) return String(output ?? "");
  return Object.entries(output)
    .filter(([, item]) => item !== "" && item !== null)
    .map(([key, item]) => `${key}: ${outputText(item)}`)
    .join("\n");
}
