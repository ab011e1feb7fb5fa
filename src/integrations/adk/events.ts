import { type Message, textOf } from "../message.ts";
import { reportsFailure } from "../tool-calls.ts";

// Only what is read here of ADK's types.
export interface AdkPart {
  text?: string;
  thought?: boolean;
  functionCall?: { id?: string; name?: string; args?: unknown };
  functionResponse?: { id?: string; name?: string; response?: Record<string, unknown> };
}

export interface AdkEvent {
  id: string;
  /** The run that it belongs to. */
  invocationId?: string;
  author?: string;
  /** In milliseconds. */
  timestamp: number;
  partial?: boolean;
  /** A model's summary of earlier events. */
  isCompacted?: boolean;
  /** Set on what a workflow's node emits. */
  nodeInfo?: unknown;
  content?: { parts?: AdkPart[] };
  /** What the user and the model said aloud, in a live run. */
  inputTranscription?: { text?: string };
  outputTranscription?: { text?: string };
  actions?: { requestedToolConfirmations?: object };
}

export interface AdkUser {
  appName: string;
  userId: string;
}

export interface AdkSession extends AdkUser {
  id: string;
  events: AdkEvent[];
}

export interface AdkMessage extends Message {
  event: AdkEvent;
  /** With the session's id, it names the message. */
  key: string[];
}

/** What was said and done in a session, in order. */
export function messagesOf(events: AdkEvent[]): AdkMessage[] {
  const begun = new Set<string>();
  const given = new Map<string | undefined, unknown>();
  const messages: AdkMessage[] = [];
  for (const event of events) {
    if (event.partial || event.isCompacted) continue;
    const { invocationId, content, inputTranscription, outputTranscription } = event;
    const parts = content?.parts ?? [];
    // A run starts with the person's message. A workflow then gives each agent its input as a `user` event too.
    const handedOn = invocationId !== undefined && begun.has(invocationId);
    if (invocationId && (content || event.nodeInfo)) begun.add(invocationId);

    const key = [event.id];
    const heard = textOf(inputTranscription?.text);
    const text = textOf(parts.filter((part) => !part.thought)) || textOf(outputTranscription?.text);
    if (heard) messages.push({ event, key, role: "user", text: heard });
    else if (text && event.author !== "user") messages.push({ event, key, role: "assistant", text });
    else if (text) messages.push({ event, key, role: handedOn ? "framework" : "user", text });

    for (const [index, { functionCall, functionResponse }] of parts.entries()) {
      if (functionCall) given.set(functionCall.id ?? functionCall.name, functionCall.args);
      const { id, name, response } = functionResponse ?? {};
      // ADK's own requests, and a call that only asked for confirmation, ran no tool.
      if (!name || name.startsWith("adk_") || (id ?? "") in (event.actions?.requestedToolConfirmations ?? {})) continue;
      const call = { id: id ?? "", name, arguments: given.get(id ?? name), ...outcomeOf(response) };
      messages.push({ event, key: [event.id, `${index}`], role: "tool", text: "", call });
    }
  }
  return messages;
}

/** ADK wraps a thrown error as `{ error }`, and a plain value as `{ result }`. */
export function outcomeOf(response: Record<string, unknown> = {}): { ok: boolean; output: unknown } {
  const output = Object.keys(response).length === 1 ? (response.result ?? response.error ?? response) : response;
  return { ok: !reportsFailure(response) && !reportsFailure(output), output };
}
