import { type Message, paragraphs, textOf } from "../message.ts";
import { isMemoryTool, reportsFailure } from "../tool-calls.ts";

/** Only what is read here of LangChain's `BaseMessage` and its kinds. */
export interface LangChainMessage {
  type: string;
  id?: string;
  content: unknown;
  additional_kwargs?: Record<string, unknown>;
  tool_calls?: { id?: string; name: string; args: unknown }[];
  tool_call_id?: string;
  status?: string;
}

/** `delegated` says that the agent runs inside a tool, so that a model wrote its input. */
export function messagesOf(messages: LangChainMessage[], tools: object[], delegated: boolean): Message[] {
  const calls = new Map<string | undefined, { name: string; args: unknown }>();
  const own = new Set(tools.filter(isMemoryTool).map((tool) => (tool as { name?: string }).name));
  return messages.flatMap((message): Message | Message[] => {
    const { type, content, tool_call_id: id = "" } = message;
    const text = textOf(content);
    for (const call of message.tool_calls ?? []) calls.set(call.id, call);
    if (type === "ai") return { role: "assistant", text };
    // LangChain's own middleware names itself in `lc_source`.
    if (type === "human")
      return { role: delegated || message.additional_kwargs?.lc_source ? "framework" : "user", text };
    if (type !== "tool") return [];
    const call = calls.get(id);
    if (!call || own.has(call.name)) return { role: "tool", text: "" };
    const ok = message.status !== "error" && !reportsFailure(text);
    return { role: "tool", text: "", call: { id, name: call.name, arguments: call.args, ok, output: text } };
  });
}

/** A copy that ends with the text. The message itself belongs to the graph's state, which is saved. */
export function endingWith<Given extends LangChainMessage>(message: Given, text: string): Given {
  if (!text) return message;
  const content = Array.isArray(message.content)
    ? [...message.content, { type: "text", text }]
    : paragraphs(`${message.content}`, text);
  const { lc_kwargs } = message as { lc_kwargs?: object };
  const copy = Object.create(Object.getPrototypeOf(message));
  return Object.assign(copy, message, { content, lc_kwargs: { ...lc_kwargs, content } });
}
