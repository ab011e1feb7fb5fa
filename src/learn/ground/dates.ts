import { dayShape } from "../../core/time.ts";
import { sharedWords } from "../language/compare.ts";
import {
  clausesOf,
  type DatePhrase,
  datePhrasesIn,
  dayOf,
  daysApart,
  isPast,
  withDatesWritten,
  withoutDate,
} from "../language/dates.ts";
import { contentWords, hasLexicon, languageOf } from "../language/words.ts";
import type { Evidence } from "./evidence.ts";
import { textOf, widened } from "./quotes.ts";

/** Not inside a code, though a Hebrew prefix is joined to it by a hyphen too. */
export const isoDate = /(?<!\d|\w-)(?:19|20)\d\d-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?!-?\d)/g;

/** A month agrees with each of its days. */
export const agree = (a: string, b: string) => a.startsWith(b) || b.startsWith(a);

/** Whether it is a day of the calendar, and either near the conversation or with a number there to reckon it by. */
export function isPlausible(date: string, evidence: Evidence): boolean {
  if (!dayShape.safeParse(date).success || !new Date(date).toJSON()?.startsWith(date)) return false;
  if (daysApart(date, dayOf(evidence.time)) < 2 * 366 || evidence.dates.some((read) => agree(read, date))) return true;
  const years = evidence.text.match(/(?<!\d)(?:19|20)\d\d(?!\d)/g);
  if (years) return years.includes(date.slice(0, 4));
  return !hasLexicon(evidence.text) || contentWords(evidence.text).some(({ key }) => /^\d/.test(key));
}

function onlyReading(phrases: DatePhrase[]): string | undefined {
  const [first] = phrases;
  const date = first?.readings[0];
  return phrases.every(({ sure, readings }) => sure && readings[0] === date) ? date : undefined;
}

/** The quoted clause that has most of the fact's words. Dates in the others belong to other facts. */
function clauseOf(text: string, { excerpts }: Evidence) {
  const clauses = excerpts.map(widened).flatMap((excerpt) => {
    const language = languageOf(excerpt.passage.text);
    return clausesOf(textOf(excerpt)).map((clause) => ({
      shared: sharedWords(text, clause),
      explicit:
        /\d(st|nd|rd|th)? \p{Lu}|\p{Lu}\p{Ll}+ \d/u.test(clause) &&
        !/\b(after|before|from|later|week|days)\b/i.test(clause),
      past: hasLexicon(clause) && isPast(clause, language),
      phrases: datePhrasesIn(clause, excerpt.passage.event.time, language),
    }));
  });
  const [best, next] = clauses.sort((a, b) => b.shared - a.shared);
  return best && best.shared > (next?.shared ?? 0) ? best : undefined;
}

export interface Dated {
  text: string;
  happenedOn?: string;
  endsOn?: string;
}

/** Checks a model's dates against the quotes and their time, and supplies one where there is a single reading. */
export function checkDates(fact: Dated, evidence: Evidence): Dated {
  const { time } = evidence;
  const today = dayOf(time);
  const language = languageOf(`${fact.text}\n${evidence.text}`);
  const clause = clauseOf(fact.text, evidence);
  const read = onlyReading(clause?.phrases ?? []);
  // What is over and done, as in "I moved last month", has no end to come.
  const done =
    clause?.past && !/\b(until|till|through|for|ends?|expires?|jusqu|pour|sampai|hingga|selama)\b/i.test(evidence.text);
  const endsOn = fact.endsOn && !done && isPlausible(fact.endsOn, evidence) ? fact.endsOn : undefined;
  // "As of" the day it was said keeps a fact right a year later, and dates no happening.
  const isAsOf = (date: string) => agree(date, today) && fact.text.toLowerCase().includes(`as of ${date}`);
  const written = fact.text
    .match(isoDate)
    ?.filter((date) => date !== fact.endsOn && !evidence.text.includes(date) && !isAsOf(date));
  const given = fact.happenedOn || (written?.length === 1 ? written[0] : undefined);
  let { text } = fact;
  let happenedOn = given;

  if (!given) {
    const own = datePhrasesIn(text.replace(/as of [\d-]+/gi, ""), time, language);
    const whole = (clause?.shared ?? 0) * 3 >= contentWords(text, language).length * 2;
    const date = own.length > 0 ? onlyReading(own) : whole ? read : undefined;
    happenedOn = date === endsOn || (date && read && !agree(date, read)) ? undefined : date;
  } else {
    const possible = evidence.dates.some((date) => agree(date, given));
    // Of two years that "1 June" can mean, the tense and the calendar together outweigh the model.
    const farther = read && daysApart(given, today) > daysApart(read, today) + 60;
    // Code overrules only a date near its own reading. One far from it may rest on words that code passed over.
    const slip =
      read && !possible && (daysApart(read, given) <= 2 || read.slice(4) === given.slice(4) || clause?.explicit);
    const misread =
      read && read !== endsOn && !agree(read, given) && (slip || (farther && read.slice(4) === given.slice(4)));
    const ahead = clause?.past && !possible && given > today;
    // A weak model dates everything by the message. Code reads "today" itself, in most languages.
    const copied = (read ? agree(given, today) : given === today) && !possible;
    const tooExact = read && read.length < given.length && !/\d/.test(evidence.text) && given.endsWith("-01");
    if (misread || ahead || copied || tooExact || !isPlausible(given, evidence)) {
      happenedOn = read;
      const wrongYear = read?.slice(4) === given.slice(4) && !text.includes(given.slice(0, 4));
      if (read && text.includes(given)) text = text.replaceAll(given, read);
      else if (!wrongYear) text = withoutDate(text, given);
    }
  }
  const ordered = !endsOn || !happenedOn || endsOn >= happenedOn || agree(endsOn, happenedOn);
  return { text: withDatesWritten(text, time, language), happenedOn, endsOn: ordered ? endsOn : undefined };
}
