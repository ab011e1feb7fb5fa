import type { EventInput, StoredEvent } from "../../core/event.ts";
import { isJsonObject } from "../../core/json.ts";
import { type FinishedCall, readToolCall, type ToolCallEvent } from "../../core/tool-call.ts";
import { type Message, type ToolResult, textOf } from "../message.ts";
import { decoded, reportsFailure } from "../tool-calls.ts";

/** Only what is read here of the SDK's `AgentInputItem`. */
export interface Item {
  type?: string;
  id?: string;
  role?: string;
  name?: string;
  content?: unknown;
  callId?: string;
  status?: string;
  /** A call's input: of a function, of the shell or the computer, and of `apply_patch`. */
  arguments?: unknown;
  action?: { commands?: string[] };
  operation?: unknown;
  output?: unknown;
}

/** What the SDK tells the model when a tool throws, is given bad arguments, or runs out of time. */
const failureNotice = /^(An error occurred while (running the tool|parsing tool arguments)|Tool '.*' timed out after)/;

export const isResult = ({ type = "" }: Item) => /_(result|output)$/.test(type);

export function messageOf({ type = "message", role, content }: Item): Message | undefined {
  return type === "message" && (role === "user" || role === "assistant") ? { role, text: textOf(content) } : undefined;
}

/** The call that an item finishes, if it finishes one. Its arguments are in one of the items `before` it. */
export function finishedCall(item: Item, before: Item[]): ToolResult | undefined {
  if (!isResult(item) && item.type !== "hosted_tool_call") return undefined;
  const { type = "", callId, status } = item;
  const call = (callId && before.findLast((each) => each.callId === callId && !isResult(each))) || item;
  const commands = call.action?.commands;
  const given = commands ? { command: commands.join("\n") } : (call.arguments ?? call.action ?? call.operation);
  const { ok, output } = outcomeOf(item);
  const name = item.name ?? type.replace(/_call.*/, "");
  return { id: callId ?? "", name, arguments: given, ok: ok && status !== "failed" && status !== "incomplete", output };
}

function outcomeOf({ type, output }: Item): { ok: boolean; output: unknown } {
  if (type === "shell_call_output" && Array.isArray(output)) {
    const ran = output as { stdout: string; stderr: string; outcome: { exitCode?: number | null } }[];
    const printed = ran.flatMap(({ stdout, stderr }) => [stdout, stderr]).filter(Boolean);
    return { ok: ran.every(({ outcome }) => outcome.exitCode === 0), output: printed.join("\n") };
  }
  const parts = isJsonObject(output) ? [output] : output;
  const text = Array.isArray(parts) ? parts.flatMap((part) => part?.text ?? []).join("\n") : `${parts ?? ""}`;
  return { ok: !failureNotice.test(text) && !reportsFailure(text), output: text };
}

/** A call as the agent's hooks report it. Undefined when the SDK has hidden its error, which no fix can then match. */
export function endedCall({ type, name = "" }: Item, output: string): FinishedCall | undefined {
  if (failureNotice.test(output)) return undefined;
  return {
    name,
    ...outcomeOf(type === "shell_call" ? { type: "shell_call_output", output: decoded(output) } : { output }),
  };
}

/** The payload is the item itself. Only what people and the agent said has text, to be searched and learned from. */
export function toEvent(item: Item): EventInput {
  const { type = "message" } = item;
  const message = messageOf(item);
  if (message) return { role: message.role === "user" ? "user" : "assistant", text: message.text, payload: item };
  if (isResult(item)) return { type: "tool_call", role: "tool", payload: item };
  if (type.endsWith("_call")) return { type: "tool_call", role: "assistant", payload: item };
  return { role: type === "message" ? "system" : "assistant", payload: item };
}

/** The item rides in the record of its call, so that it stays one turn of the transcript. */
export function withItem(event: ToolCallEvent, item: Item): EventInput {
  return { ...event, payload: { ...event.payload, item } };
}

/** A turn that another program recorded in the session has no item, and becomes a plain message. */
export function toItem(turn: Pick<StoredEvent, "type" | "role" | "text" | "payload">): Item {
  const { payload, text } = turn;
  const item = readToolCall(turn) ? (payload as { item?: Item }).item : payload;
  if (item !== undefined) return item as Item;
  if (turn.role === "user" || turn.role === "system") return { type: "message", role: turn.role, content: text };
  return { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text }] };
}
