import { z } from "zod";
import type { Memory } from "../api/handles/memory.ts";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { type AgentMessage, agentEvent, type HookEvent, messageId } from "../core/coding-agent/events.ts";
import { projectScope, userScope } from "../core/coding-agent/scopes.ts";
import { IngatError } from "../core/errors.ts";
import { nameShape, parse } from "../core/shapes.ts";
import { briefing } from "./briefing.ts";
import { notesForError, notesForPrompt } from "./relevant.ts";
import { forgetTold, tellOnce } from "./told.ts";

export interface HookOptions {
  redact: boolean;
  /** Whether a language model reads what is recorded. */
  learns: boolean;
}

const text = z.string().nullish();

/** Hosts add fields and events with each release, so what is not known is let through. */
const hookEventShape = z.looseObject({
  hook_event_name: z.string(),
  session_id: nameShape,
  cwd: z.string().min(1),
  source: text,
  prompt: text,
  last_assistant_message: text,
  tool_name: text,
  tool_use_id: text,
  is_interrupt: z.boolean().nullish(),
});

export function readHookEvent(input: string): HookEvent {
  let value: unknown;
  try {
    value = JSON.parse(input);
  } catch {
    // The parser's own message quotes the input.
    throw new IngatError("invalid_input", "A hook takes one JSON object on standard input.");
  }
  return parse(hookEventShape, value, "The hook's event");
}

export function projectMemory(memory: Memory, cwd: string): ScopedMemory {
  return memory.scope(projectScope(cwd), { alsoRead: [userScope()] });
}

/** Records the event, and resolves to what the hook prints, which is usually nothing. */
export async function handleHook(memory: Memory, hook: HookEvent, options: HookOptions): Promise<string> {
  const additionalContext = await respond(projectMemory(memory, hook.cwd), hook, options);
  if (!additionalContext) return "";
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName: hook.hook_event_name, additionalContext } })}\n`;
}

async function respond(project: ScopedMemory, hook: HookEvent, options: HookOptions): Promise<string> {
  const session = project.session(hook.session_id);
  if (hook.hook_event_name === "SessionStart") {
    if (hook.source === "compact" || hook.source === "clear") await forgetTold(session);
    const continues = ["resume", "compact", "fork"].includes(hook.source ?? "");
    return briefing(project, { session: session.id, continues, learns: options.learns });
  }
  if (hook.hook_event_name === "SessionEnd") {
    await endSession(project, session.id);
    return "";
  }
  const event = await agentEvent(hook, options);
  if (!event) return "";
  if (event.type === "tool_call") {
    await project.record(event, { onConflict: "skip" });
    return event.payload.ok ? "" : tellOnce(session, await notesForError(project, event.payload.output));
  }
  await recordMessage(project, event);
  // Context in answer to a reply would make the agent's turn go on.
  return event.role === "user" ? tellOnce(session, await notesForPrompt(project, event.text, session.id)) : "";
}

/** A session in which nothing was said has nothing to end. */
export async function endSession(project: ScopedMemory, id: string): Promise<void> {
  await project
    .session(id)
    .end()
    .catch((error) => {
      if (error.code !== "not_found") throw error;
    });
}

/** A message that repeats the one just before it is one delivery too many, as when the hook is installed twice. */
async function recordMessage(project: ScopedMemory, message: AgentMessage): Promise<void> {
  for (let timesBefore = 0; ; timesBefore++) {
    const id = messageId(message, timesBefore);
    const [result] = await project.record({ ...message, id }, { onConflict: "skip" });
    if (result?.status === "recorded") return;
    const { items } = await project.events.list({ session: message.session, types: ["message"], limit: 1 });
    if (items[0]?.id === id) return;
  }
}
