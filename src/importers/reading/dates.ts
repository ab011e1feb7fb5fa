import * as chrono from "chrono-node";
import type { Json } from "../../core/json.ts";
import { dayMs, formatTime, parseTime } from "../../core/time.ts";
import { refusal, Unsettled } from "./fields.ts";

type Order = "dmy" | "mdy";

const numericDate = /^(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d\d)(?!\d)/;
const byOrder = { dmy: chrono.en.GB, mdy: chrono.en.strict };
const byMonthName = [chrono.en.strict, chrono.en.GB, ...[chrono.fr, chrono.de, chrono.es, chrono.pt, chrono.nl]];
const spreadsheetEpoch = Date.UTC(1899, 11, 30);
const longest = 80;
/** Words such as "yesterday" are read from here, which rules them out. */
const longAgo = new Date("1500-06-15");

/** Reads a source's times. One date such as 25/03/2026 shows the order of day and month for them all. */
export class Dates {
  #order: Order | undefined;
  readonly #given: boolean;
  #shownBy = "";
  #unsettled: Unsettled | undefined;
  #surveying = false;
  readonly #zone: Intl.DateTimeFormat | undefined;
  /** Whether a time of day came with no zone, and none was given for it. */
  assumedUtc = false;

  constructor({ dateOrder, timeZone }: { dateOrder?: Order; timeZone?: string } = {}) {
    this.#order = dateOrder;
    this.#given = dateOrder !== undefined;
    this.#zone = timeZone ? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }) : undefined;
  }

  /** During `pass`, an ambiguous date waits for a later row to settle it. */
  async survey(pass: () => Promise<void>): Promise<void> {
    this.#surveying = true;
    await pass();
    this.#surveying = false;
    if (this.#unsettled && !this.#order) throw this.#unsettled;
  }

  /** As ISO 8601. */
  read(value: Json | Date | undefined, line: number): string | undefined {
    if (value === undefined || value === null) return undefined;
    const text = (typeof value === "object" ? JSON.stringify(value).replaceAll('"', "") : String(value)).trim();
    if (text === "") return undefined;
    const iso = parseTime(text) ? text : (fromNumber(text) ?? this.#fromWords(text, line) ?? "");
    const time = parseTime(iso);
    if (time && typeof iso === "string" && !/:.*[Zz+-]/.test(iso)) return this.#inZone(time.ms, iso.includes(":"));
    if (time) return formatTime(time.ms, time.offset);
    throw refusal(`"${text.slice(0, longest)}" cannot be read as a time. Write it as 2026-05-04T09:30:00Z.`);
  }

  /** `wall` is what the clock showed, counted as if in UTC. */
  #inZone(wall: number, hasClock: boolean): string {
    const zone = this.#zone;
    this.assumedUtc ||= hasClock && !zone;
    const offsetAt = (ms: number) =>
      parseTime(`2000-01-01T00:00${/[+-]\d\d:\d\d/.exec(zone?.format(ms) ?? "") ?? "Z"}`)?.offset ?? 0;
    const offset = zone ? offsetAt(wall - offsetAt(wall) * 60_000) : 0;
    return formatTime(wall - offset * 60_000, offset);
  }

  #fromWords(given: string, line: number): string | undefined {
    if (given.length > longest) return undefined;
    const text = given.replace(/\s+/g, " ");
    const [, first, separator, second] = numericDate.exec(text) ?? [];
    const parsers = separator ? [byOrder[this.orderOf(text, Number(first), Number(second), line)]] : byMonthName;
    for (const parser of parsers) {
      const [found] = parser.parse(text, longAgo);
      if ((found?.start.get("year") ?? 0) < 1900) continue;
      const part = (name: chrono.Component) => found?.start.get(name) ?? 0;
      const certain = (name: chrono.Component) => found?.start.isCertain(name);
      if (found?.text.trim() !== text || found.end || !(["year", "month", "day"] as const).every(certain)) continue;
      // The parser swaps a day and a month that cannot be as asked.
      if (separator && part("day") !== Number(parser === byOrder.dmy ? first : second)) continue;
      const clock = certain("hour") ? (["hour", "minute", "second", "millisecond"] as const).map(part) : [];
      const offset = certain("timezoneOffset") ? part("timezoneOffset") : 0;
      const iso = formatTime(
        Date.UTC(part("year"), part("month") - 1, part("day"), ...clock) - offset * 60_000,
        offset,
      );
      return certain("timezoneOffset") ? iso : iso.slice(0, clock.length > 0 ? -1 : 10);
    }
    return undefined;
  }

  /** Of a date whose first two numbers are these. */
  orderOf(text: string, first: number, second: number, line: number): Order {
    const shown = first > 12 === second > 12 ? undefined : first > 12 ? "dmy" : "mdy";
    const advice = "Say which with --date-order dmy or --date-order mdy.";
    if (shown && !this.#order) [this.#order, this.#shownBy] = [shown, `"${text}" on line ${line}`];
    if (shown && shown !== this.#order && !this.#given) {
      throw new Unsettled(
        `Line ${line}: "${text}" has its day and month the other way from ${this.#shownBy}. ${advice}`,
      );
    }
    if (this.#order || first === second || first > 12) return this.#order ?? "dmy";
    this.#unsettled ??= new Unsettled(`Line ${line}: the date "${text}" could be day first or month first. ${advice}`);
    if (!this.#surveying) throw this.#unsettled;
    return "dmy";
  }
}

/** 20260504, a spreadsheet's count of days, or Unix time in any unit from seconds to nanoseconds. */
function fromNumber(text: string): string | Date | undefined {
  if (/^(19|20)\d{6}$/.test(text)) return text.replace(/(....)(..)(..)/, "$1-$2-$3");
  if (!/^\d{1,19}([.,]\d+)?$/.test(text)) return undefined;
  const number = Number(text.replace(",", "."));
  if (number >= 20_000 && number < 80_000)
    return new Date(spreadsheetEpoch + Math.round(number * (dayMs / 1000)) * 1000)
      .toISOString()
      .slice(0, Number.isInteger(number) ? 10 : -1);
  const perSecond = [1, 1e3, 1e6, 1e9].find((unit) => number / unit >= 1e8 && number / unit < 1e11);
  return perSecond === undefined ? undefined : new Date(Math.round((number / perSecond) * 1000));
}
