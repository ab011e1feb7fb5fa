import { randomUUID } from "node:crypto";
import { digest } from "../ids.ts";
import { withoutRecalled } from "../recalled.ts";
import { withoutSecrets } from "../secrets.ts";
import { commandOf, excerpt, type ToolCallEvent, toolCallEvent } from "../tool-call.ts";
import { outcomeOf } from "./outcome.ts";

/** What Claude Code and Codex send to a hook, as far as Ingat reads it. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  source?: string | null;
  prompt?: string | null;
  last_assistant_message?: string | null;
  tool_name?: string | null;
  tool_input?: unknown;
  tool_use_id?: string | null;
  tool_response?: unknown;
  error?: unknown;
  is_interrupt?: boolean | null;
}

export type AgentMessage = { type: "message"; role: "user" | "assistant"; text: string; session: string };
export type AgentCall = ToolCallEvent & { id: string; session: string };

const longestMessage = 100_000;

/** What a hook event adds to its session, if anything. A message gets its id from `messageId`. */
export async function agentEvent(
  hook: HookEvent,
  { redact = true } = {},
): Promise<AgentMessage | AgentCall | undefined> {
  switch (hook.hook_event_name) {
    case "UserPromptSubmit":
      return message(hook.session_id, "user", hook.prompt, redact);
    case "Stop":
      return message(hook.session_id, "assistant", hook.last_assistant_message, redact);
    case "PostToolUse":
    case "PostToolUseFailure":
      return call(hook, redact);
    default:
      return undefined;
  }
}

/**
 * Hosts give a message no id, so it is made from the text and how often the session has held that text before.
 * A transcript then gives the same ids, and importing it neither repeats a message nor brings back an erased one.
 */
export function messageId({ session, role, text }: AgentMessage, timesBefore: number): string {
  return `${role}-${digest(session, text, String(timesBefore))}`;
}

async function message(
  session: string,
  role: AgentMessage["role"],
  said: string | null | undefined,
  redact: boolean,
): Promise<AgentMessage | undefined> {
  const own = withoutRecalled(said ?? "").trim();
  if (!own) return undefined;
  const text = excerpt(redact ? await withoutSecrets(excerpt(own, 2 * longestMessage)) : own, longestMessage);
  return { type: "message", role, text, session };
}

async function call(hook: HookEvent, redact: boolean): Promise<AgentCall | undefined> {
  const { session_id: session, tool_name: name, tool_input: input, tool_use_id: id } = hook;
  const command = commandOf({ arguments: input as never });
  if (!name || hook.is_interrupt || usesIngat(name, command)) return undefined;
  const outcome =
    hook.hook_event_name === "PostToolUseFailure"
      ? { ok: false, output: hook.error }
      : outcomeOf(hook.tool_response, name === "apply_patch" ? undefined : command);
  const event = await toolCallEvent({ name, arguments: input, ...outcome }, { redact });
  return { ...event, id: `call-${digest(session, id || randomUUID())}`, session };
}

/** Recording these would copy memories out of erasure's reach, or keep the very text that a call erased. */
function usesIngat(tool: string, command = ""): boolean {
  return (
    /^(?:mcp__)?ingat(?:__|\.)/.test(tool) ||
    /(?:^|[\s;&|(/])ingat\s[^\n;&|]{0,500}?\b(?:forget|search|context|export|history|profile|entities)\b/.test(command)
  );
}
