import { parseString } from "whatsapp-chat-parser";
import { digest } from "../../core/ids.ts";
import { present } from "../../core/json.ts";
import type { Dates } from "../reading/dates.ts";
import { MessageIds } from "../reading/message-ids.ts";
import type { Reading } from "../reading/reading.ts";
import type { Row } from "../reading/types.ts";

/** How a message's line opens: `[27/03/22, 21:41:35] ` on iOS and `27/03/2022, 21:41 - ` on Android. */
const stamp =
  /^[\u200e\u200f]*(?:\[(?=[^\]\n]{8,40}\]\s)|(?=[^\n]{8,40}\s-\s))(\d{1,4})[-/.]\s?(\d{1,2})[-/.]\s?(\d{1,4})[,.]?\s[^\d\n]{0,8}(\d{1,2})[.:](\d\d)/;
/** The library reads AM and PM only after the time, and would take these afternoons for mornings. */
const halfOfDay =
  /^([^\n]{6,20}\s)(?:(上午|凌晨|清晨|早上|午前|오전|ÖÖ)|中午|下午|傍晚|晚上|午後|오후|ÖS)\s?(\d{1,2}:\d\d(?::\d\d)?)/;

export const isWhatsAppChat = (head: string) => stamp.test(head.trimStart());

export function* readWhatsApp(text: string, dates: Dates, { notes, settings }: Reading): Generator<Row> {
  const lines = text.split("\n").map((line) => {
    if (!stamp.test(line)) return line;
    return line.replace(halfOfDay, (_, day, morning, clock) => `${day}${clock} ${morning ? "AM" : "PM"}`);
  });
  const daysFirst = orderOf(lines, dates);
  const ids = new MessageIds();
  let opening: string | undefined;

  for (const { line, block } of blocksOf(lines)) {
    const [parsed] = parseString(block[0] ?? "", { daysFirst });
    if (!parsed) {
      yield { line, problem: "The line does not open as a WhatsApp message does." };
      continue;
    }
    const whole = [parsed.message, ...block.slice(1)].join("\n");
    // WhatsApp's own words start with a mark of direction on iOS, and stand in angle brackets on Android.
    const isNotice = parsed.author === null || /^\u200e|^<[^<>\n]+>\s*$/.test(whole);
    const said = whole.replace(/[\u200e\u200f\u202a-\u202e\u2068\u2069]/g, "").trim();
    if (!said) {
      notes.leaveOut("Messages with no text");
      continue;
    }
    const clock = clockOf(parsed.date, block[0] ?? "");
    const speaker = parsed.author?.replace(/^~\s|[\u200e\u200f\u202a-\u202e]/g, "").trim() || undefined;
    const hash = digest(clock, speaker ?? "", said);
    // The file names no chat, and its own name is often just _chat.txt.
    opening ??= hash;
    const event = present({
      id: ids.numbered(digest(opening, hash)),
      role: isNotice ? ("system" as const) : ("user" as const),
      speaker,
      text: said,
      time: dates.read(clock, line),
      session: settings.session ?? `whatsapp:${opening.slice(0, 12)}`,
    });
    yield { line, finding: { format: "whatsapp", event } };
  }
}

/** Each message's lines. Handing them over one at a time keeps a date that someone typed from starting another. */
function* blocksOf(lines: string[]): Generator<{ line: number; block: string[] }> {
  const starts = lines.flatMap((line, i) => (stamp.test(line) ? i : []));
  for (const [i, start] of starts.entries()) yield { line: start + 1, block: lines.slice(start, starts[i + 1]) };
}

/** The library would guess. `dates` goes by a day past the 12th, or else asks. */
function orderOf(lines: string[], dates: Dates): boolean {
  let daysFirst = false;
  for (const [i, line] of lines.entries()) {
    const [, first = "", second, year] = stamp.exec(line) ?? [];
    if (first && first.length <= 2)
      daysFirst = dates.orderOf(`${first}/${second}/${year}`, Number(first), Number(second), i + 1) === "dmy";
  }
  return daysFirst;
}

/** The time on the phone's clock. The library gives it in this machine's zone, where summer time skips an hour. */
function clockOf(date: Date, line: string): string {
  const wall = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  const skipped = (wall.getUTCHours() - Number(stamp.exec(line)?.[4])) % 12 === 0 ? 0 : 3_600_000;
  return new Date(wall.getTime() - skipped).toISOString().slice(0, 19);
}
