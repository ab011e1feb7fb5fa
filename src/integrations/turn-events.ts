import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { EventInput } from "../core/event.ts";
import { digest } from "../core/ids.ts";
import type { Message } from "./recall.ts";

const prefix = "turn-";

export type TurnEvent = EventInput & { id: string; text: string };

/** What is new in a prompt. The history before it is never recorded: it may be trimmed, edited or a made-up example. */
export interface Question {
  /** The same on every step and retry of the turn. */
  id: string;
  /** How the ids of this conversation's events start. */
  conversation: string;
  /** The user's messages since the last reply. */
  events: TurnEvent[];
  /** Whether nothing came before them. */
  opens: boolean;
  /** Whether tools have already answered in this turn. */
  continued: boolean;
}

/** An id digests the conversation up to its message, so a retry has the same one and a second "yes" has another. */
export function questionOf(messages: Message[], session: string | undefined): Question {
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== "user") + 1;
  const conversation = `${prefix}${digest(session ?? "", messages[0]?.text ?? "").slice(0, 8)}`;
  let id = conversation;
  const events: TurnEvent[] = [];
  for (const [index, { role, text }] of messages.slice(0, end).entries()) {
    if (role === "tool" || !text) continue;
    id = conversation + digest(id, session ?? "", role, text);
    if (index >= start) events.push({ id, text, session });
  }
  const continued = messages.slice(end).some(({ role }) => role === "tool");
  return { id, conversation, events, opens: start === 0, continued };
}

export function replyTo({ id, conversation }: Question, text: string, session: string | undefined): TurnEvent {
  return { id: conversation + digest(id, "reply", text), role: "assistant", text, session };
}

export async function recordQuestion(memory: ScopedMemory, { events, opens, conversation }: Question): Promise<void> {
  const recorded = await memory.record(events, { onConflict: "skip" });
  if (!opens || recorded.some(({ status }) => status !== "duplicate")) return;
  // Two conversations can open with the same words. If another has been held since, this is no retry.
  const newest = (await memory.events.list({ limit: 20 })).items.find(({ id }) => id.startsWith(prefix));
  if (newest?.id.startsWith(conversation) !== false) return;
  const again = events.map((event) => ({ ...event, id: conversation + digest(event.id, newest.id) }));
  await memory.record(again, { onConflict: "skip" });
}
