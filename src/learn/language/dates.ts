import { casual as english } from "chrono-node/en";
import { casual as french } from "chrono-node/fr";
import { parseDates } from "../../core/date-phrases.ts";
import { foldAccents } from "../../core/text.ts";
import { dayMs, formatTime, type ZonedTime } from "../../core/time.ts";
import { type Lexicon, lexicons } from "./lexicon.ts";
import { languageOf, plain, type Span, sentences } from "./words.ts";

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
  // "Hier" is yesterday in French, but here in German and Dutch.
  const parser = language === lexicons.fr && !/\b(ich|wir|ist|ik|wij|het)\b/i.test(text) ? french : english;
  return parseDates(parser, line, dayOf(said)).map((result) => ({ result, line }));
}

/** The speaker's own day, as `YYYY-MM-DD`. */
export function dayOf({ ms, offset }: ZonedTime): string {
  return formatTime(ms, offset).slice(0, 10);
}

/** A model that is told the weekday can reckon "on Friday". */
export function withWeekday(day: string): string {
  return `${new Date(day).toUTCString().slice(0, 3)} ${day}`;
}

/** A model that checks such a text must be told the day on which it was said. */
export const namesYear = (text: string) => /\b(19|20)\d\d\b/.test(text);

const shifted = (day: string, days: number) => dayOf({ ms: Date.parse(day) + days * dayMs, offset: 0 });
export const daysApart = (a: string, b: string) => Math.abs(Date.parse(a) - Date.parse(b)) / dayMs;

/** Words for the days around today, each with how many days ahead it is. Hindi's "कल" can be either way, so it is left out. */
const dayWords = new Map<string, number>([
  ..."en fr de es it pt nl pl ru uk tr fi sv cs ja zh zh-Hant ko vi th el".split(" ").flatMap((locale) =>
    [-2, -1, 0, 1, 2]
      .map((days) => [new Intl.RelativeTimeFormat(locale, { numeric: "auto" }).format(days, "day"), days] as const)
      .filter(([word]) => !/\d|^hier$/.test(word))
      .map(([word, days]) => [word.toLowerCase().replace("’", "'"), days] as const),
  ),
  ...[
    "the day before yesterday",
    "last night|أمس|אתמול|anoche|вчора|igår",
    "this morning|this afternoon|this evening|tonight|ce matin|ce soir|esta mañana|esta noche|heute morgen|idag|dziś|आज",
    "غدا|غدًا|غداً|מחר|imorgon",
    "the day after tomorrow",
  ].flatMap((words, index) => words.split("|").map((word) => [word, index - 2] as const)),
]);
const spaced = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Devanagari}`;
const isSpaced = new RegExp(`^[${spaced}]`, "u");
const longestFirst = [...dayWords.keys()].sort((a, b) => b.length - a.length).map((word) => word.replace("'", "['’]"));
const [whole, anywhere] = [true, false].map((wanted) =>
  longestFirst.filter((word) => isSpaced.test(word) === wanted).join("|"),
);
const dayWord = new RegExp(`(?<![${spaced}])(?:${whole})(?![${spaced}])|${anywhere}`, "giu");
/** "Morgen" and "mañana" also mean the morning, and in Chinese a day's word can be the end of one word and the start of another. */
const notADay =
  /(\b(guten|goede|am|jeden|den|la|de|cada|una|por) (morgen|mañana)|[之以从從目提然最大如][前后後今]天)$/iu;

/** "A week from tomorrow" and "the day before yesterday's match" only count from the day that they name. */
const countsFrom =
  /\b(days?|weeks?|fortnight|months?|years?|\w{3,6}day)( (from|after|before|ago))? $|\b(semaines?|semanas?|wochen?|weken) (\S+ ){1,3}$/i;
const countsOn = /^ (week|fortnight|in (einer|zwei|acht|\d)|en (huit|ocho|quinze))\b/i;

function dayWordsIn(text: string, said: ZonedTime): (Span & { date?: string })[] {
  return [...text.matchAll(dayWord)].flatMap(({ 0: word, index }) => {
    const end = index + word.length;
    const days = dayWords.get(word.toLowerCase().replace("’", "'"));
    const name = /^\p{Lu}\p{Ll}/u.test(word) && /\p{L} $|["“'‘]$/u.test(text.slice(Math.max(0, index - 2), index));
    if (name) return [{ start: index, end }];
    if (days === undefined || notADay.test(text.slice(Math.max(0, index - 8), end))) return [];
    const before = text.slice(Math.max(0, index - 40), index);
    const counted = countsFrom.test(before) && !/\b(my|the|last|first|a long|a good) \w*day $/i.test(before);
    if (counted || countsOn.test(text.slice(end))) return [{ start: index, end }];
    return text.startsWith(" en día", end) ? [] : [{ start: index, end, date: shifted(dayOf(said), days) }];
  });
}

/** What one phrase can mean, as `YYYY-MM-DD` or its start. */
export interface DatePhrase {
  /** The likeliest first. */
  readings: string[];
  /** Whether the first is the only sensible reading. */
  sure: boolean;
}

/** Durations, habits, and words that only look like dates. */
const noDate =
  /^(.*\bnow|today|last day|maintenant|sun|sat|wed|mon|may|march|mar|mer|sam|jeu|(for|pendant|within|after) .*|(an?|the) \w+|(next|last|past) \w+ \w+s)$/;
const habit = /\b(every|each|chaque|tous les|setiap|tiap)( hari)? $/i;
const notAMoment = /\b(until|till|before|after|birthday|anniversary|jusqu|anniversaire|sampai|ulang tahun)\b/;
const looksAhead =
  /\b(will|ll|due|for|by|to (?!(the|a|an|my|our|his|her|their)\b)(start|begin|\w+ (it|on|in|by))|akan|vais)\b/;
/** Without one of these, a bare weekday may be a habit: "choir is on Tuesday". */
const oneOff = /\b(this|will|ll|going to|book\w*|appointment|flight|ce|akan|ini)\b/;
const counted = /^(in|dans|il y a|next|last|this|the day)\b|\b(ago|from now|prochaine?|derni\w+)\b|demain|hier/i;

export function clausesOf(text: string): string[] {
  return sentences(text).flatMap(({ start, end }) =>
    // An opening such as "Yesterday," belongs to the clause after it.
    text.slice(start, end).split(/(?<=.{16})[,;] (?!\d)|(?<=.{5})[，、；]|(?<!\d) (?:and|but|et|mais|dan|tapi) (?!\d)/),
  );
}

/** Whether a clause speaks of the past alone. It can tell only in a language that has a lexicon. */
export function isPast(clause: string, language: Lexicon): boolean {
  return language.past.test(plain(clause)) && !looksAhead.test(plain(clause));
}

/** The days, months or years that a text names, reckoned from when it was said. */
export function datePhrasesIn(text: string, said: ZonedTime, language: Lexicon = languageOf(text)): DatePhrase[] {
  const today = dayOf(said);
  return clausesOf(text).flatMap((clause) => {
    const words = dayWordsIn(clause, said);
    // A part of a phrase is no reading of it, so a clause with a day's word that is not understood has none.
    if (words.some(({ date }) => !date)) return [];
    const rest = words.reduceRight((line, { start, end }) => `${line.slice(0, start)},${line.slice(end)}`, clause);
    const backward = language.past.test(plain(clause));
    const parsed = parse(rest, said, language).flatMap(({ result, line }): DatePhrase[] => {
      const { start, text: phrase } = result;
      if (noDate.test(phrase.replace(/^(?!May|March)./, (first) => first.toLowerCase()))) return [];
      if (habit.test(line.slice(0, result.index))) return [];
      if (result.tags().has("result/relativeDate") && !counted.test(phrase)) return [];
      const date = start.date();
      const day = dayOf({ ms: Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()), offset: 0 });
      const monday = shifted(day, -((date.getDay() + 6) % 7));
      const byTense = (past: string, future: string, reach: number): DatePhrase[] => [
        {
          readings: backward ? [past, future] : [future, past],
          sure: past === future || (backward ? isPast(clause, language) : daysApart(future, today) <= reach),
        },
      ];
      if (start.isCertain("weekday") && !start.isCertain("day")) {
        const coming = shifted(today, (date.getDay() - new Date(today).getUTCDay() + 7) % 7 || 7);
        const gone = shifted(coming, daysApart(coming, today) === 7 ? -14 : -7);
        if (/weekend/i.test(phrase)) return [{ readings: [day], sure: false }];
        if (/next|prochain/i.test(phrase)) return [{ readings: [day, coming], sure: day === coming }];
        return /last|dernier/i.test(phrase)
          ? [{ readings: [gone], sure: true }]
          : byTense(gone, coming, oneOff.test(plain(clause)) ? 6 : 0);
      }
      // "Last week" names no day, so only its month is kept.
      if (/^(la )?(last|next|this|semaine) (week|derni|proch)/i.test(phrase)) {
        const months = [monday, shifted(monday, 6)].map((edge) => edge.slice(0, 7));
        return [{ readings: months, sure: months[0] === months[1] }];
      }
      const length = start.isCertain("day") ? 10 : start.isCertain("month") ? 7 : start.isCertain("year") ? 4 : 0;
      if (length === 0) return [];
      const [, first, second] = /(\d+)\/(\d+)/.exec(phrase) ?? [];
      if (Number(first) <= 12 && Number(second) <= 12 && first !== second)
        return [{ readings: [day, `${day.slice(0, 4)}-${day.slice(8)}-${day.slice(5, 7)}`], sure: false }];
      if (start.isCertain("year")) return [{ readings: [day.slice(0, length)], sure: true }];
      const years = [-1, 0, 1].map((step) => `${Number(today.slice(0, 4)) + step}${day.slice(4, length)}`);
      const now = today.slice(0, length);
      return byTense(years.findLast((one) => one <= now) ?? day, years.find((one) => one >= now) ?? day, 183);
    });
    const phrases = [...words.map(({ date = "" }) => ({ readings: [date], sure: true })), ...parsed];
    const years = [...clause.matchAll(/\b(?:in|since|en|depuis|tahun|sejak) ((?:19|20)\d\d)\b(?!-)/gi)];
    const moment = !notAMoment.test(plain(clause.replace(/day (before|after)/gi, "")));
    return (phrases.length ? phrases : years.map(([, year = ""]) => ({ readings: [year], sure: true }))).map(
      ({ readings, sure }) => ({ readings, sure: sure && moment }),
    );
  });
}

const countedPhrase =
  /\b(?:(?:next|last) (?:\w{3,6}day|week|month|year)|(?:an?|\d+|two|three|four|five|six) (?:day|week|month|year)s? ago|hier|kemarin|besok|hari ini)\b/gi;

/** Puts the date in place of words such as "tomorrow", so that a text reads rightly on any later day. */
export function withDatesWritten(text: string, said: ZonedTime, language: Lexicon): string {
  const phrases = [...text.matchAll(countedPhrase)].flatMap(({ 0: words, index }) => {
    const [phrase] =
      /^hier$/i.test(words) && parse(text, said, language).length === 0 ? [] : datePhrasesIn(words, said, language);
    const part = /\b(the|my|our|his|her|their|of) $/i.test(text.slice(0, index));
    return phrase?.sure && !part ? [{ start: index, end: index + words.length, date: phrase.readings[0] ?? "" }] : [];
  });
  const words = dayWordsIn(text, said);
  if (words.some(({ date }) => !date)) return text;
  const spans = [...words, ...phrases].sort((a, b) => a.start - b.start);
  return spans.reduceRight((line, { start, end, date = "" }, index) => {
    if (start < (spans[index - 1]?.end ?? 0)) return line;
    const [before, after] = [line.slice(0, start), line.slice(end)];
    const english = /^(to|yester|th[ie]|last|next|.* ago$)/i.test(line.slice(start, end)) && language === lexicons.en;
    const governed =
      /\b(on|in|by|for|from|of|until|till|since|before|after|is|was) $/i.test(before) || /^['’]s/.test(after);
    const lead = english && !governed ? `${before ? "on" : "On"} ` : "";
    return before + (date.length === 10 ? lead : lead.replace("on", "in").replace("On", "In")) + date + after;
  }, text);
}

/** The times of day that a text names, as `HH:MM`. */
export function clockTimesIn(text: string, said: ZonedTime, language: Lexicon = languageOf(text)): string[] {
  return parse(text, said, language)
    .filter(({ result }) => result.start.isCertain("hour") && !noDate.test(result.text))
    .map(({ result }) => result.start.date().toTimeString().slice(0, 5));
}

/** A text without the usual ways of writing a date, in any language: "2026-06-11", "11 de junio de 2026", "June 11". */
export function withoutDate(text: string, date: string): string {
  const [year, month, day] = date.split("-").map(Number);
  const names = ["en", "fr", "id", "de"]
    .map((locale) =>
      new Date(Date.UTC(2000, (month ?? 1) - 1)).toLocaleString(locale, { month: "long", timeZone: "UTC" }),
    )
    .join("|");
  const nth = `0?${day}(?:st|nd|rd|th|er|\\.)?`;
  const forms = [
    month && `${year}\\D{1,2}0?${month}${day ? `(?:\\D{1,2}0?${day})?` : ""}`,
    day && `${nth}(?:\\D{1,18}|\\D0?${month}\\D)${year}`,
    day && `(?:${names}) ${nth}(?:,? ${year})?|${nth} (?:of )?(?:${names})`,
    month && `(?:${names}) ${year}`,
    year,
  ];
  const lead = "(?:\\b(?:as of|on|in|from|since|until|le|en|el|am|pada) |מאז |[בלמ]-)?";
  return text
    .replace(new RegExp(` ?${lead}(?<!\\d|\\w-)(?:${forms.filter(Boolean).join("|")})(?!-?\\d)`, "gi"), "")
    .trim();
}
