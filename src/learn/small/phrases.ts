import { lexicons } from "../language/lexicon.ts";
import type { Span } from "../language/words.ts";

function names(count: number, format: Intl.DateTimeFormatOptions, dateOf: (index: number) => number): string {
  const all = Object.keys(lexicons).flatMap((locale) =>
    Array.from({ length: count }, (_, index) =>
      new Date(dateOf(index)).toLocaleString(locale, { ...format, timeZone: "UTC" }),
    ),
  );
  return `(?:${all.join("|")})`;
}

const anyOf = (...patterns: string[]) =>
  new RegExp(String.raw`(?<![\p{L}\d$])(?:${patterns.join("|")})(?![\p{L}\d])`, "giu");

const month = names(12, { month: "long" }, (index) => Date.UTC(2000, index));
const weekday = names(7, { weekday: "long" }, (index) => Date.UTC(2000, 0, index + 1));
const day = String.raw`\d\d?(?:st|nd|rd|th|er)?`;
const year = String.raw`(?:,? \d{4})?`;
const hour = String.raw`(?:\d\d?(?:[:.]\d\d)?|${lexicons.en.numbers.slice(1, 13).join("|")})`;
const partOfDay = "(?:morning|afternoon|evening|night)";

const patterns = {
  date: anyOf(
    `${day} (?:of )?${month}${year}`,
    `${month} (?:the )?${day}${year}`,
    `${day} of (?:this|next) month`,
    String.raw`the \d\d?(?:st|nd|rd|th)(?! of| ${month}| floor| street| avenue)`,
    `(?:next|this|last) ${weekday}`,
    `${weekday}(?: (?:next|this) week| prochain| (?:minggu )?(?:depan|ini))?(?! (?:lalu|depan))`,
    String.raw`\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}`,
    "day after tomorrow|later today|today|tomorrow|yesterday|après-demain|demain|aujourd['’]hui|besok lusa|besok|lusa|hari ini",
  ),
  time: anyOf(
    `(?:(?:quarter|half) (?:past|to) )?${hour}(?: o.clock)?(?: ?[ap]m| in the ${partOfDay})`,
    `(?:quarter|half) (?:past|to) ${hour}`,
    String.raw`${partOfDay} \d\d?(?::\d\d)?`,
    String.raw`\d\d?:\d\d|\d\d? ?h(?: ?\d\d)?|${hour} o.clock`,
    `(?<=(?:jam|pukul) )${hour}(?: (?:pagi|siang|sore|malam))?`,
  ),
};

/** Where a text names a day, or a time of day. chrono resolves these, but runs the two together. */
export function phrasesIn(text: string, kind: keyof typeof patterns): Span[] {
  return [...text.matchAll(patterns[kind])].map(({ index, 0: phrase }) => ({
    start: index,
    end: index + phrase.length,
  }));
}
