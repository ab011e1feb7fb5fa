import { canonicalJson, type JsonObject } from "../core/json.ts";
import { foldAccents } from "../core/text.ts";
import { hashText } from "./text/hash.ts";
import { languages } from "./text/languages.ts";

/** Facets are terms that no word gives: they mark an entry for filters and boosts. Stored records hold them. */
export const facets = {
  type: (type: string) => hashText(`#type ${type}`),
  role: (role: string) => hashText(`#role ${role}`),
  session: (session: string) => hashText(`#session ${session}`),
  speaker: (word: string) => hashText(`#speaker ${foldAccents(word)}`),
  metadata: (metadata: JsonObject) => Object.entries(metadata).map((pair) => hashText(`#meta ${canonicalJson(pair)}`)),
  year: (year: number) => hashText(`#year ${year}`),
  month: (month: number) => hashText(`#month ${month}`),
  day: (month: number, day: number) => hashText(`#day ${month} ${day}`),
};

/** `wallTime` is the time as read on a clock where it was said. */
export function dateFacets(wallTime: number): number[] {
  const date = new Date(wallTime);
  const month = date.getUTCMonth();
  return [facets.year(date.getUTCFullYear()), facets.month(month), facets.day(month, date.getUTCDate())];
}

const months = new Map(
  languages.flatMap((language) => (language.months ?? []).map((name, month) => [name, month] as const)),
);
const prepositions = new Set(["in", "of", "during", "since", "last", "early", "late", "en", "pada", "bulan", "tahun"]);
const isYear = (word = "") => /^(19|20)\d\d$/.test(word);
const dayIn = (word = "") => /^([0-3]?\d)(?:st|nd|rd|th|er)?$/.exec(word)?.[1];

export interface NamedDate {
  facet: number;
  unit: "year" | "month" | "day";
}

/** The dates that a query names. "May" and "2024" count only where the words beside them make them dates. */
export function datesIn(words: string[]): NamedDate[] {
  const found = new Map<number, NamedDate["unit"]>();
  words.forEach((word, i) => {
    const [before = "", after] = [words[i - 1], words[i + 1]];
    if (isYear(word) && (prepositions.has(before) || months.has(before) || months.has(words[i - 2] ?? ""))) {
      found.set(facets.year(Number(word)), "year");
    }
    const month = months.get(word);
    if (month === undefined) return;
    const day = dayIn(before) ?? dayIn(after);
    if (day || isYear(after) || prepositions.has(before)) found.set(facets.month(month), "month");
    if (day) found.set(facets.day(month, Number(day)), "day");
  });
  return Array.from(found, ([facet, unit]) => ({ facet, unit }));
}
