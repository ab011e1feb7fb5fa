import type { Chrono, ParsedComponents, ParsedResult } from "chrono-node";
import { parseDates } from "../../core/date-phrases.ts";
import { dayMs, formatTime } from "../../core/time.ts";
import { type Query, subjectWords } from "../query.ts";
import { detectLanguage, type Language } from "../text/languages.ts";
import { wordsOf } from "../text/words.ts";
import { around, calendarPhrases, type Period, type TimePhrase } from "./calendar.ts";

/** The times that a request names. */
export interface NamedTime {
  periods: Period[];
  /** The request's other words. */
  rest: string[];
  /** It asks what lies ahead, so what was said today does not count. */
  upcoming: boolean;
  /** It asks what was said then, rather than what happened. */
  talking: boolean;
  /** The time is what it asks about, as in "What did we decide yesterday?", and no mere detail. */
  central: boolean;
}

/** Each takes a while to load, and most requests name no time. */
const parsers: Partial<Record<Language["code"], () => Promise<{ casual: Chrono }>>> = {
  ar: () => import("chrono-node/ar"),
  de: () => import("chrono-node/de"),
  en: () => import("chrono-node/en"),
  es: () => import("chrono-node/es"),
  fi: () => import("chrono-node/fi"),
  fr: () => import("chrono-node/fr"),
  id: () => import("chrono-node/id"),
  it: () => import("chrono-node/it"),
  ja: () => import("chrono-node/ja"),
  nl: () => import("chrono-node/nl"),
  pt: () => import("chrono-node/pt"),
  ru: () => import("chrono-node/ru"),
  sv: () => import("chrono-node/sv"),
  uk: () => import("chrono-node/uk"),
  zh: () => import("chrono-node/zh"),
};

const otherTimeWords =
  /\b(days?|morning|afternoon|evening|night|upcoming|coming|soon|planned|plans|jan|feb|apr|ju[nl]|aug|sept?|oct|nov|dec)\b|\d[-/.]\d+[-/.]\d/i;
const ahead =
  /\b(coming up|upcoming|soon|planned|plans|my next|à venir|bientôt|mendatang|demnächst|steht .{0,20}an|próxim[oa]s|binnenkort|in programma)\b|предстоит|ближайш|接下来|今後/i;
const aboutTalking =
  /\b(discuss|talk|chat|sp[eo]a?k|sa(y|id)|t(ell|old)\b(?! me)|mention|decide|agree|summar|recap|conversation|parl|discut|bespr|gespr|habl|convers|bahas|bicara)|говор|обсужда|聊|話し/i;

/** False for most texts, which then need no parser and no look at the user's clock. */
export function mayNameTime(text: string): boolean {
  const words = wordsOf(text);
  const { code, times, months } = detectLanguage(words).language;
  const isTimeWord = (word: string) => times?.has(word) || months?.includes(word);
  return code !== "en" || otherTimeWords.test(text) || ahead.test(text) || words.some(isTimeWord);
}

/** A follow-up that names no time keeps that of the message before it. `now` is as read on the user's clock. */
export async function timeNamedIn({ text, previous }: Query, now: number): Promise<NamedTime | undefined> {
  let found = await phrasesIn(text, now);
  const other = found.reduce((rest, { phrase }) => rest.replace(phrase, " "), text.toLowerCase()).replace(ahead, " ");
  const subject = subjectWords(other).length;
  const rest = wordsOf(other);
  if (found.length === 0 && ahead.test(text)) {
    return {
      periods: [{ from: around(now, "day").from, to: now + 3650 * dayMs }],
      rest,
      upcoming: true,
      talking: false,
      central: subject === 0,
    };
  }
  const talking = aboutTalking.test(text);
  if (found.length === 0 && previous && (subject <= 1 || talking)) found = await phrasesIn(previous, now);
  if (found.length === 0) return undefined;
  const periods = found.flatMap(({ periods }) => periods);
  const past = periods.every(({ to }) => to <= now);
  const central = subject <= (past ? 1 : 0) || (talking && periods.some(({ from }) => from < now));
  return { periods, rest, upcoming: ahead.test(text) && !past && !talking, talking, central };
}

/** The period of a fact's day, month or year. */
export function periodOfDate(date: string): Period {
  return around(Date.parse(date), date.length > 7 ? "day" : date.length > 4 ? "month" : "year");
}

const pastTense = /\b(was|were|had|went|saw|did|got|came|met|\w{3,}ed)\b/i;

/** The first time that a turn speaks of, reckoned from when it was said. */
export async function periodOfTurn(text: string, said: number): Promise<Period | undefined> {
  const [first] = text.length < 1000 && mayNameTime(text) ? await phrasesIn(text, said) : [];
  return first?.periods.at(pastTense.test(text) ? 0 : -1);
}

/** Those that happen in one of the periods, the nearest to now first. A year says too little about a day. */
export function happeningIn<Dated extends { period: Period }>(periods: Period[], dated: Dated[], now: number): Dated[] {
  const meets = ({ period: { from, to } }: Dated) =>
    periods.some((asked) => from < asked.to && asked.from < to && to - from <= 31 * (asked.to - asked.from));
  return dated.filter(meets).sort((a, b) => Math.abs(a.period.to - now) - Math.abs(b.period.to - now));
}

async function phrasesIn(whole: string, now: number): Promise<TimePhrase[]> {
  const text = whole.slice(0, 1000);
  const lower = text.toLowerCase();
  const { code } = detectLanguage(wordsOf(text)).language;
  const parser = (await parsers[code]?.())?.casual;
  const calendar = calendarPhrases(lower, code, now);
  const results = parser ? parseDates(parser, text, formatTime(now).slice(0, 10)) : [];
  const parsed = results.flatMap((result) => {
    const phrase = result.text.toLowerCase().trim();
    const isDate =
      result.end || (result.start.isCertain("day") && !result.start.isCertain("year")) || /\d{4}/.test(phrase);
    if (!isDate && calendar.some((each) => each.phrase.includes(phrase) || phrase.includes(each.phrase))) return [];
    const periods = periodsOf(result, lower.slice(0, result.index), now);
    return periods.length > 0 ? { phrase, periods } : [];
  });
  // Of two readings of the same words, the longer stands: "3 May" over "May", "the last week" over "last week".
  const all = [...calendar, ...parsed];
  const kept = all
    .filter(
      ({ phrase }, i) => !all.some((other, j) => other.phrase.includes(phrase) && (other.phrase !== phrase || j < i)),
    )
    .sort((a, b) => lower.indexOf(a.phrase) - lower.indexOf(b.phrase));
  const [first, second] = kept;
  const opening = first ? lower.slice(0, lower.indexOf(first.phrase)) : "";
  if (first?.periods[0] && /\b(since|depuis|seit|desde|sejak) $/.test(opening)) {
    first.periods = [{ from: first.periods[0].from, to: around(now, "day").to }];
  }
  for (const period of /(\b(between|entre|zwischen|antara|tussen|tra)|между)( \S+)? $/.test(opening)
    ? (second?.periods ?? [])
    : []) {
    period.from = first?.periods.findLast(({ from }) => from <= period.from)?.from ?? period.from;
  }
  return kept;
}

/** Durations, and words that only look like dates. */
const noDate = /^(now|sun|sat|wed|mon|mar|mer|sam|jeu|(for|pendant|für|por|selama) .*|an? \w+)$/i;

function periodsOf({ start, end, text }: ParsedResult, before: string, now: number): Period[] {
  const unitOf = (parts: ParsedComponents) => {
    if (/weeks? ago/i.test(text)) return "week";
    return parts.isCertain("weekday")
      ? "day"
      : (["day", "month", "year"] as const).find((unit) => parts.isCertain(unit));
  };
  const bareMonth =
    unitOf(start) === "month" && /^\p{L}+$/u.test(text) && !/\b(since|between|and|from|of|until) $/.test(before);
  if (noDate.test(text) || !unitOf(start) || bareMonth) return [];
  const periodOf = (parts: ParsedComponents, years: number) =>
    around(
      Date.UTC((parts.get("year") ?? 0) + years, (parts.get("month") ?? 1) - 1, parts.get("day") ?? 1),
      unitOf(parts) ?? "day",
    );
  const inYear = (years: number) => ({ from: periodOf(start, years).from, to: periodOf(end ?? start, years).to });
  const [named, today] = [inYear(0), around(now, "day")];
  if (/^(the )?(last|past|next|within) .* (day|week|month|year)s/i.test(text)) {
    return [{ from: Math.min(named.from, today.from), to: Math.max(named.to, today.to) }];
  }
  if (start.isCertain("month") && !start.isCertain("year")) {
    return named.from > now ? [inYear(-1), named] : named.to <= now ? [named, inYear(1)] : [named];
  }
  if (start.isCertain("day") || !start.isCertain("weekday") || /last|next|this/i.test(text)) return [named];
  const weeks = (count: number) => ({ from: named.from + count * 7 * dayMs, to: named.to + count * 7 * dayMs });
  return named.from > now ? [weeks(-1), named] : [named, weeks(1)];
}
