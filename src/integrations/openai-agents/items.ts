import type { EventInput, StoredEvent } from "../../core/event.ts";
import { type Message, textOf } from "../recall.ts";

/** Only what is read here of the SDK's `AgentInputItem`. */
interface Item {
  type?: string;
  role?: string;
  name?: string;
  content?: unknown;
}

export function messageOf(item: object): Message | undefined {
  const { type = "message", role, content }: Item = item;
  return type === "message" && (role === "user" || role === "assistant") ? { role, text: textOf(content) } : undefined;
}

/** The payload is the item itself. Only what people and the agent said has text, to be searched and learned from. */
export function toEvent(item: object): EventInput {
  const { type = "message", name }: Item = item;
  const message = messageOf(item);
  if (message) return { ...message, payload: item };
  if (/_(result|output)$/.test(type)) return { type: "tool_call", role: "tool", payload: item };
  if (type.endsWith("_call")) return { type: "tool_call", role: "assistant", text: name, payload: item };
  return { role: type === "message" ? "system" : "assistant", payload: item };
}

/** A turn that another program recorded in the session has no item, and becomes a plain message. */
export function toItem({ payload, role, text }: StoredEvent): unknown {
  if (payload !== undefined) return payload;
  if (role !== "assistant") return { type: "message", role: role === "system" ? role : "user", content: text };
  return { type: "message", role, status: "completed", content: [{ type: "output_text", text }] };
}
