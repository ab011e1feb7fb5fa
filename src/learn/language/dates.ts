import { casual as english } from "chrono-node/en";
import { casual as french } from "chrono-node/fr";
import { foldAccents } from "../../core/text.ts";
import { formatTime, type ZonedTime } from "../../core/time.ts";
import { type Lexicon, lexicons } from "./lexicon.ts";
import { languageOf, plain } from "./words.ts";

const months = "januari februari maret april mei juni juli agustus september oktober november desember".split(" ");
const englishMonths = "January February March April May June July August September October November December".split(
  " ",
);
const weekdays = {
  senin: "Monday",
  selasa: "Tuesday",
  rabu: "Wednesday",
  kamis: "Thursday",
  jumat: "Friday",
  sabtu: "Saturday",
  ahad: "Sunday",
};
const units: Record<string, string> = { hari: "day", minggu: "week", pekan: "week", bulan: "month", tahun: "year" };
const unit = `(${Object.keys(units).join("|")})`;
const weekday = `(${Object.values(weekdays).join("|")})`;

/** chrono has no Indonesian, whose date phrases map word for word onto English ones. */
function fromIndonesian(text: string): string {
  const swaps: [string, (...groups: string[]) => string][] = [
    [`(${lexicons.id.numbers.join("|")})`, (word) => String(lexicons.id.numbers.indexOf(word))],
    [`se${unit}`, (name) => `1 ${name}`],
    ["hari minggu", () => "Sunday"],
    ...Object.entries(weekdays).map(([name, day]): [string, () => string] => [name, () => day]),
    [`(${months.join("|")})`, (name) => englishMonths[months.indexOf(name)] ?? name],
    [`(\\d+) ${unit} (?:yang )?lalu`, (count, name) => `${count} ${units[name]}s ago`],
    [`(\\d+) ${unit} (?:lagi|ke depan)`, (count, name) => `in ${count} ${units[name]}s`],
    [`${unit} (?:lalu|kemarin)`, (name) => `last ${units[name]}`],
    [`${unit} depan`, (name) => `next ${units[name]}`],
    [`${weekday} (?:lalu|kemarin)`, (day) => `last ${day}`],
    [`${weekday} depan`, (day) => `next ${day}`],
    ["kemarin (?:lusa|dulu)", () => "2 days ago"],
    ["(?:besok )?lusa", () => "in 2 days"],
    ["(?:kemarin|tadi malam|semalam)", () => "yesterday"],
    ["(?:besok|esok)", () => "tomorrow"],
    ["(?:(?:hari|pagi|siang|sore|malam) ini|tadi (?:pagi|siang|sore)|nanti (?:siang|sore|malam))", () => "today"],
    ["(?:jam|pukul) (\\d+)(?:[.:](\\d\\d))?", (hour, minute) => `at ${hour}:${minute ?? "00"}`],
  ];
  return swaps.reduce(
    (line, [pattern, swap]) => line.replace(new RegExp(`\\b${pattern}\\b`, "g"), (_, ...groups) => swap(...groups)),
    foldAccents(text),
  );
}

function parse(text: string, said: ZonedTime, language: Lexicon) {
  const line = language === lexicons.id ? fromIndonesian(text) : text;
  const parser = language === lexicons.fr ? french : english;
  // chrono reckons in the machine's zone, so it is given the speaker's wall clock as local time.
  const wallClock = new Date(`${formatTime(said.ms, said.offset).slice(0, 10)}T12:00:00`);
  const forwardDate = !language.past.test(plain(text));
  return parser.parse(line, wallClock, { forwardDate }).map((result) => ({ result, line, wallClock, forwardDate }));
}

/** Durations, habits, and words that only look like dates. */
const noDate = /^(.*\bnow|maintenant|sun|sat|wed|mon|may|march|mar|mer|sam|jeu|(for|pendant|within) .*|(an?|the) \w+)$/;
const habit = /\b(every|each|chaque|tous les|setiap|tiap)( hari)? $/i;

/** The days, months or years that a text names, as `YYYY-MM-DD` or its start, reckoned from when it was said. */
export function datesIn(text: string, said: ZonedTime, language: Lexicon = languageOf(text)): string[] {
  const found = parse(text, said, language).flatMap(({ result, line, wallClock, forwardDate }) => {
    const { start } = result;
    if (noDate.test(result.text.replace(/^(?!May|March)./, (first) => first.toLowerCase()))) return [];
    if (habit.test(line.slice(0, result.index))) return [];
    const date = start.date();
    if (!forwardDate && date > wallClock && !/next|prochain/i.test(result.text)) {
      if (start.isCertain("weekday") && !start.isCertain("day")) date.setDate(date.getDate() - 7);
      else if (start.isCertain("month") && !start.isCertain("year")) date.setFullYear(date.getFullYear() - 1);
    }
    const day = formatTime(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate())).slice(0, 10);
    // "Last week" names no day, so only its month is kept.
    if (/^(la )?(last|next|this|semaine) (week|derni|proch)/i.test(result.text) && !start.isCertain("weekday"))
      return [day.slice(0, 7)];
    if (start.isCertain("day") || start.isCertain("weekday")) return [day];
    if (start.isCertain("month")) return [day.slice(0, 7)];
    return start.isCertain("year") ? [day.slice(0, 4)] : [];
  });
  const years = [...text.matchAll(/\b(?:in|since|en|depuis|tahun|sejak) ((?:19|20)\d\d)\b(?!-)/gi)];
  return found.length ? found : years.flatMap((match) => match[1] ?? []);
}

/** The times of day that a text names, as `HH:MM`. */
export function clockTimesIn(text: string, said: ZonedTime, language: Lexicon = languageOf(text)): string[] {
  return parse(text, said, language)
    .filter(({ result }) => result.start.isCertain("hour") && !noDate.test(result.text))
    .map(({ result }) => result.start.date().toTimeString().slice(0, 5));
}

/** The words in which a claim may spell out a date that its quote only implies. */
export function spellings(date: string): string {
  const [year, month, day] = date.split("-");
  const names = Object.keys(lexicons).map((locale) =>
    month ? new Date(Date.UTC(2000, Number(month) - 1)).toLocaleString(locale, { month: "long", timeZone: "UTC" }) : "",
  );
  return [year, month, day, day && Number(day), ...names].filter(Boolean).join(" ");
}
