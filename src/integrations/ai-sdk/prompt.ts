import { type Message, paragraphs, textOf } from "../message.ts";
import type { ContextParts } from "../recall.ts";
import { isMemoryTool, reportsFailure } from "../tool-calls.ts";

// Only what is read here, which versions 6 and 7 of the SDK share.
export interface Params {
  prompt: { role: string; content: unknown; providerOptions?: unknown }[];
  tools?: { name: string; description?: string }[];
}

export interface Part {
  type: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  providerExecuted?: boolean;
  /** A result in a prompt. */
  output?: { type: string; value?: unknown };
  /** A result in a reply, of a tool that the provider ran. */
  result?: unknown;
  isError?: boolean;
  preliminary?: boolean;
}

const partsOf = (content: unknown): Part[] => (Array.isArray(content) ? content : []);

export function messagesOf({ prompt, tools = [] }: Params): Message[] {
  const inputs = new Map<string | undefined, unknown>();
  const own = new Set(tools.filter(isMemoryTool).map(({ name }) => name));
  return prompt.flatMap(({ role, content }): Message | Message[] => {
    for (const { type, toolCallId, input } of partsOf(content)) if (type === "tool-call") inputs.set(toolCallId, input);
    if (role === "user" || role === "assistant") return { role, text: textOf(content) };
    if (role !== "tool") return [];
    return partsOf(content).map(({ toolCallId: id = "", toolName: name = "", output }) => {
      if (!output || output.type === "execution-denied" || own.has(name)) return { role, text: "" };
      const value = output.type === "content" ? textOf(output.value) : output.value;
      const ok = !output.type.startsWith("error") && !reportsFailure(value);
      return { role, text: "", call: { id, name, arguments: inputs.get(id), ok, output: value } };
    });
  });
}

/** The calls in a reply that the provider ran itself. */
export function providerResults(parts: Part[]): Message[] {
  return parts
    .filter(({ type, preliminary }) => type === "tool-result" && !preliminary)
    .map(({ toolCallId: id = "", toolName: name = "", result, isError }) => {
      const given = parts.find(({ type, toolCallId }) => type === "tool-call" && toolCallId === id)?.input;
      const call = { id, name, arguments: given, ok: !isError && !reportsFailure(result), output: result };
      return { role: "tool", text: "", call };
    });
}

/**
 * Some chat templates refuse two messages of one role in a row, so each part joins the message that is there.
 * A message with provider options may be marked for caching, and is left as it is.
 */
export function withContext<Given extends Params>(params: Given, { standing, recalled }: ContextParts): Given {
  const prompt = [...params.prompt];
  const asked = prompt.findLastIndex(({ role }) => role === "user");
  const user = prompt[asked];
  if (user && recalled) {
    const part = { type: "text", text: recalled };
    if (user.providerOptions === undefined) prompt[asked] = { ...user, content: [...partsOf(user.content), part] };
    else prompt.splice(asked + 1, 0, { role: "user", content: [part] });
  }

  const addition = user ? standing : paragraphs(standing, recalled);
  let end = 0;
  while (prompt[end]?.role === "system") end++;
  const system = prompt[end - 1];
  if (system && system.providerOptions === undefined) {
    prompt[end - 1] = { ...system, content: paragraphs(`${system.content}`, addition) };
  } else if (addition) prompt.splice(end, 0, { role: "system", content: addition });
  return { ...params, prompt };
}

/** Each fix ends its own tool result, since some providers refuse a user's message after one. */
export function withFixes<Given extends Params>(params: Given, fixes: string[]): Given {
  if (!fixes.some(Boolean)) return params;
  const left = [...fixes];
  const fixed = (part: Part): Part => {
    const fix = left.pop();
    if (!fix || !part.output) return part;
    const { type, value } = part.output;
    if (type === "content")
      return { ...part, output: { type, value: [...partsOf(value), { type: "text", text: fix }] } };
    const text = paragraphs(typeof value === "string" ? value : JSON.stringify(value), fix);
    return { ...part, output: { ...part.output, type: type.replace("json", "text"), value: text } };
  };
  const prompt = params.prompt
    .toReversed()
    .map((message) =>
      message.role === "tool"
        ? { ...message, content: partsOf(message.content).toReversed().map(fixed).reverse() }
        : message,
    );
  return { ...params, prompt: prompt.reverse() };
}
