import type { EventInput } from "../core/event.ts";
import type { Recorded } from "../engine/write/record.ts";
import type { Call } from "./call.ts";
import { flag, usageError } from "./flags.ts";

export const eventFlags = {
  scope: flag.scope(),
  id: flag.text("id", "Your own id. Recording it again changes nothing"),
  role: flag.choice("role", ["user", "assistant", "system", "tool"], "Who said it (default: user)"),
  speaker: flag.text("name", "The speaker's name"),
  session: flag.text("id", "The conversation that it belongs to"),
  type: flag.choice("type", ["message", "tool_call", "decision", "error"], "What it is (default: message)"),
  time: flag.text("time", "When it was said, in ISO 8601 (default: now)"),
  metadata: flag.json("Your own keys and values"),
  ttl: flag.text("duration", "Expire it after this long, such as 30d"),
  input: flag.choice("format", ["text", "json"], "Read one message (the default), or events as JSON or JSON Lines"),
};

/** The flags fill in what an event leaves out. */
export async function readEvents(call: Call<typeof eventFlags>): Promise<EventInput[]> {
  const { parseJson, readPipedFile, readWords } = await import("./input.ts");
  const { id, role, speaker, session, type, time, metadata, input } = call.flags;
  const defaults = { id, role, speaker, session, type, time, metadata };
  if (input !== "json") return [{ ...defaults, text: await readWords(call, "the text") }];
  const text = (await readWords(call, "the events", readPipedFile)).replace(/\r\n?/g, "\n");
  const lines = text.trim().split("\n");
  const isJsonLines = lines.length > 1 && /^\{.*\}\s*$/.test(lines[0] ?? "");
  const events = isJsonLines
    ? text.split("\n").flatMap((line, index) => (line.trim() ? parseJson(line, `Line ${index + 1}`) : []))
    : [parseJson(text, "The input")].flat();
  if (id && events.length > 1) throw usageError("--id names one event. Give each event its own `id`.");
  return events.map((event) => ({ ...defaults, ...(typeof event === "string" ? { text: event } : (event as object)) }));
}

const outcomes = { recorded: "Recorded", duplicate: "Already recorded:", erased: "Not recorded, since it was erased:" };

export function showRecorded(events: Recorded[]): string {
  return events.map(({ id, status }) => `${outcomes[status]} ${id}`).join("\n");
}
