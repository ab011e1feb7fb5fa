import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { digest } from "../core/ids.ts";
import type { Message, ToolResult } from "./message.ts";

// A middleware sees messages with no ids, again on every step and retry, in a history that may have been trimmed.
// So an id is made from a message and the one that it answers. It starts with a mark of the words alone, by which
// the same words are known among stored events even where redaction has changed them.

/** A user's message since the last reply. */
interface Asked {
  id: string;
  text: string;
  /** The mark of the user's message before it, or else of the reply. Absent when it opens the prompt. */
  follows?: string;
}

/** What is new in a prompt. The history before it is never recorded: it may be trimmed, edited or a made-up example. */
export interface Question {
  /** The same on every step and retry of the turn. */
  id: string;
  asked: Asked[];
  /** Whether tools have already answered in this turn. */
  continued: boolean;
  /** Calls that ended the turn before, and so were shown to no model until now. */
  earlierCalls: IdentifiedCall[];
  calls: IdentifiedCall[];
}

export interface IdentifiedCall {
  eventId: string;
  call: ToolResult;
}

const markLength = "turn-".length + 8;
/** Ends the mark in the id of a message that opened its prompt. */
const opening = ".";
const eventsCompared = 100;

const markOf = ({ role, text }: Message) => `turn-${digest(role, text).slice(0, 8)}`;

export function questionOf(messages: Message[], session = ""): Question {
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== "user") + 1;
  const before = messages.slice(0, start).findLastIndex(({ role }) => role !== "tool") + 1;
  const asked = askedIn(messages.slice(0, end), start, session);
  return {
    id: asked.at(-1)?.id ?? `turn-${digest(session, ...messages.slice(0, end).map(({ text }) => text))}`,
    asked,
    continued: messages.slice(end).some(({ role }) => role === "tool"),
    earlierCalls: callsIn(messages.slice(0, start), before, session),
    calls: callsIn(messages, end, session),
  };
}

function askedIn(messages: Message[], start: number, session: string): Asked[] {
  const asked: Asked[] = [];
  const exchanges = new Map<string, number>();
  let previous: Message | undefined;
  let previousUser: Message | undefined;
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool" || !message.text) continue;
    if (message.role === "user") {
      const exchange = digest(session, previous?.text ?? "", message.text);
      const nth = (exchanges.get(exchange) ?? 0) + 1;
      exchanges.set(exchange, nth);
      const follows = previousUser ?? previous;
      const id = markOf(message) + (follows ? "" : opening) + digest(exchange, `${nth}`);
      if (index >= start) asked.push({ id, text: message.text, follows: follows && markOf(follows) });
      previousUser = message;
    }
    previous = message;
  }
  return asked;
}

/** The calls from `start` on. Some providers number their calls afresh, so the framework's id is not enough. */
function callsIn(messages: Message[], start: number, session: string): IdentifiedCall[] {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const seen = new Map<string, number>();
  return messages.flatMap(({ call }, index) => {
    if (!call || index < asked) return [];
    const same = digest(session, messages[asked]?.text ?? "", JSON.stringify(call));
    seen.set(same, (seen.get(same) ?? 0) + 1);
    return index < start ? [] : { eventId: `call-${digest(same, `${seen.get(same)}`)}`, call };
  });
}

/** The id of a reply to the message with this id. */
export function replyId(question: string, text: string): string {
  return markOf({ role: "assistant", text }) + digest(question, text);
}

/** Stores a message unless it is a retry, and returns the id that it has. */
export async function recordAsked(
  memory: ScopedMemory,
  { id, text, follows }: Asked,
  rest: { session?: string; time?: Date },
): Promise<string> {
  const [first] = await memory.record({ id, text, ...rest }, { onConflict: "skip" });
  if (first?.status !== "duplicate") return id;

  // The same exchange has been stored before. It is said anew if what it follows has been stored since.
  const { items } = await memory.events.list({ session: rest.session, types: ["message"], limit: eventsCompared });
  const mark = id.slice(0, markLength);
  const leadsTo = (stored: string) =>
    follows ? stored.startsWith(follows) : stored.startsWith("turn-") && stored[markLength] === opening;
  const newest = items.find((event) => event.id.startsWith(mark) || leadsTo(event.id))?.id;
  if (newest?.startsWith(mark)) return newest;
  if (!newest && follows) return id;
  const again = id.slice(0, markLength + 1) + digest(id, newest ?? "");
  await memory.record({ id: again, text, ...rest }, { onConflict: "skip" });
  return again;
}
