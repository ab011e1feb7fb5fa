import { basename } from "node:path";
import { IngatError } from "../core/errors.ts";
import { present } from "../core/json.ts";
import { isTable, readCsv } from "./csv.ts";
import type { TextFile } from "./decode.ts";
import { labelledTurns } from "./formats/labelled.ts";
import { markdownFacts, opensAsMarkdown } from "./formats/markdown.ts";
import { isWhatsAppChat, readWhatsApp } from "./formats/whatsapp.ts";
import { longestValue, opensAsJson, readJson } from "./json.ts";
import type { Dates } from "./reading/dates.ts";
import { UnknownFormat } from "./reading/fields.ts";
import { Notes } from "./reading/notes.ts";
import type { Reading } from "./reading/reading.ts";
import type { Row } from "./reading/types.ts";

/** Enough of a file to tell its format. */
const headLength = 1_000_000;

type Text = Pick<TextFile, "read">;

/** A file's rows, read in whichever way its opening calls for. */
export async function* readRows(
  file: Text,
  name: string,
  dates: Dates,
  reading: Reading,
  onBytes?: (count: number) => void,
): AsyncGenerator<Row> {
  const head = await headOf(file);
  if (head.trim() === "") throw new UnknownFormat("The file is empty.", false);
  if (head.startsWith("%PDF-") || /^[^\n]{0,200}\0/.test(head)) throw new UnknownFormat("The file is not text.");
  const whole = () => wholeText(file.read(onBytes));
  const syntax = reading.settings.readAs ?? syntaxOf(head, name);
  switch (syntax) {
    case "json":
      return yield* readJson(head, file.read(onBytes));
    case "whatsapp":
      return yield* readWhatsApp(await whole(), dates, reading);
    case "markdown":
      for (const { line, memory } of markdownFacts(await whole(), basename(name)))
        yield { line, finding: { format: "markdown", memory } };
      return;
    case "labelled":
      for (const { line, ...turn } of labelledTurns(await whole(), reading.notes)) yield { line, value: present(turn) };
      return;
    default:
      return yield* readCsv(head, file.read(onBytes), syntax === "csv");
  }
}

function syntaxOf(head: string, name: string) {
  if (isWhatsAppChat(head)) return "whatsapp";
  if (opensAsJson(head)) return "json";
  const isMarkdown = /\.(md|markdown)$/i.test(name);
  if (!isMarkdown && isTable(head)) return "csv";
  const turns = labelledTurns(head, new Notes());
  const hasBothSides = ["user", "assistant"].every((side) => turns.some(({ role }) => role === side));
  // A memory file may well have a line for "User:" and one for "Agent:", but as items of a list.
  if (hasBothSides && !/^\s*[-*+] \**(user|me|you)\b/im.test(head)) return "labelled";
  if (/^\s*<(!doctype|html)/i.test(head))
    throw new UnknownFormat("The file is a web page. Export as JSON, or add it with `ingat docs add`.");
  return isMarkdown || (opensAsMarkdown(head) && !/\.[ct]sv$/i.test(name)) ? "markdown" : "csv";
}

async function headOf(file: Text): Promise<string> {
  let head = "";
  for await (const text of file.read()) {
    head += text;
    if (head.length >= headLength) break;
  }
  return head;
}

async function wholeText(pieces: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > longestValue)
      throw new IngatError("too_large", `The file is over ${longestValue / 1e6} MB. Split it.`);
  }
  return text;
}
