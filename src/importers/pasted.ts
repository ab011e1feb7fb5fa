import type { EventInput } from "../core/event.ts";
import { present } from "../core/json.ts";
import { labelledTurns } from "./formats/labelled.ts";
import { isWhatsAppChat } from "./formats/whatsapp.ts";
import { Dates } from "./reading/dates.ts";
import { refusal } from "./reading/fields.ts";
import { Reading } from "./reading/reading.ts";
import { importOptionsShape } from "./reading/types.ts";
import { recognise } from "./recognise.ts";
import { readRows } from "./rows.ts";

/** Reads pasted text into turns, as an import would read a file. Text that names no speaker is one turn of the user's. */
export async function readPasted(pasted: string): Promise<{ events: EventInput[]; notes: string[] }> {
  const text = pasted.replace(/\r\n?/g, "\n").replace(/^\s*```(?:jsonl?)?\n(\s*[[{][\s\S]*)```\s*$/, "$1");
  if (!text.trim()) throw refusal("There is no text to read.");
  const reading = new Reading(importOptionsShape.parse({ scope: { pasted: "text" }, session: "pasted" }));
  const isStructured = /^\s*(\[\s*)*\{\s*["}]/.test(text) || isWhatsAppChat(text);
  const found = isStructured ? await structuredTurns(text, reading) : plainTurns(text, reading);
  const events = found.filter(({ text }) => text?.trim());
  if (events.length === 0) throw refusal("No message in it has any text.");
  const notes = reading
    .summary()
    .filter((note) => !/^Messages (that have no time, dated today:|with no text, stored)/.test(note));
  if (events.length < found.length) notes.push(`Messages with no text, left out: ${found.length - events.length}.`);
  return { events, notes };
}

function plainTurns(text: string, { notes }: Reading): EventInput[] {
  const turns = labelledTurns(text, notes);
  const hasOnlyLabels = notes.list().length > 0;
  return turns.length > 0 || hasOnlyLabels
    ? turns.map(({ line, ...turn }) => turn)
    : [{ role: "user", text: text.trim() }];
}

async function structuredTurns(text: string, reading: Reading): Promise<EventInput[]> {
  const dates = new Dates(reading.settings);
  const file = {
    async *read() {
      yield text;
    },
  };
  const pieces = (by: Reading) => recognise(readRows(file, "", dates, by), "", dates, by);
  await dates.survey(async () => {
    for await (const _ of pieces(new Reading(reading.settings)));
  });
  const events = [];
  for await (const piece of pieces(reading)) {
    if ("problem" in piece) throw refusal(`Line ${piece.line}: ${piece.problem}`);
    if (!("event" in piece)) throw refusal("This holds memories, not a conversation. Read it with `ingat import`.");
    const { role, type, speaker, text, time, payload } = piece.event;
    events.push(present({ role, type, speaker, text, time, payload }));
  }
  return events;
}
