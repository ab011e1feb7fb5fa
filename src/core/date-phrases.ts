import type { Chrono, ParsedResult } from "chrono-node";

/** The dates in a text, reckoned from a day given as `YYYY-MM-DD`. */
export function parseDates(parser: Pick<Chrono, "parse">, text: string, day: string): ParsedResult[] {
  // chrono reckons in the machine's zone, so it is given the speaker's day as a local one.
  const from = (start: string) => parser.parse(text, new Date(`${start}T12:00:00`));
  const results = from(day);
  const isMonth = ({ start }: ParsedResult) => start.isCertain("month") && !start.isCertain("day");
  if (day.slice(8) <= "28" || !results.some(isMonth)) return results;
  // It takes a month before 31 December for 31 November, which is 1 December. Every month has a 28th.
  const safe = from(`${day.slice(0, 8)}28`);
  return results.map((result) => (isMonth(result) && safe.find(({ index }) => index === result.index)) || result);
}
