import { dayMs } from "../../core/time.ts";
import type { Language } from "../text/languages.ts";

/** From the start of one day to the start of a later one, as read on the user's own clock. */
export interface Period {
  from: number;
  to: number;
}

/** Words of a text that name a time. "On Friday" and "in May" have two periods: the last one, then the next. */
export interface TimePhrase {
  phrase: string;
  periods: Period[];
}

const units = ["day", "week", "month", "year"] as const;
export type Unit = (typeof units)[number];

/** The calendar day, week, month or year that holds a time, or one `shift` units away. Weeks start on Monday. */
export function around(time: number, unit: Unit, shift = 0): Period {
  const date = new Date(time);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  const start = (n: number) =>
    ({
      day: Date.UTC(year, month, day + n),
      week: Date.UTC(year, month, day - ((date.getUTCDay() + 6) % 7) + 7 * n),
      month: Date.UTC(year, month + n),
      year: Date.UTC(year + n, 0),
    })[unit];
  return { from: start(shift), to: start(shift + 1) };
}

function weekend(now: number, shift: number): Period {
  const { to } = around(now, "week", shift);
  return { from: to - 2 * dayMs, to };
}

function monthAround(now: number, month: number): Period[] {
  const shift = -((new Date(now).getUTCMonth() - month + 12) % 12);
  return shift === 0 ? [around(now, "month")] : [around(now, "month", shift), around(now, "month", shift + 12)];
}

/** A pattern, and the periods that it means. `count` is the number that it captured. */
type Reading = [pattern: string, periods: (now: number, count: number) => Period[]];

const rolling = (days: number) => (now: number) => [
  { from: around(now, "day", -days).from, to: around(now, "day").to },
];

/** What `Intl` has no words for. */
const idioms: Reading[] = [
  [
    "(?:last|past) weekend|week-end dernier|letzte[sn] wochenende|fin de semana pasado|akhir pekan (?:lalu|kemarin)",
    (now) => [weekend(now, -1)],
  ],
  [
    "(?:this|the|next) weekend|ce week-end|(?:am|dieses) wochenende|este fin de semana|akhir pekan ini",
    (now) => [weekend(now, -1), weekend(now, 0)],
  ],
  ["this (?:morning|afternoon|evening)|tonight", (now) => [around(now, "day")]],
  ["day before yesterday", (now) => [around(now, "day", -2)]],
  ["day after tomorrow", (now) => [around(now, "day", 2)]],
  ["(?:the|this) (?:last|past) week|the other day|(?:last|past) (?:few|couple of) days", rolling(7)],
  ["(?:the|this) (?:last|past) month", rolling(31)],
  ["(?:the|this) (?:last|past) year", rolling(365)],
];

/** "Yesterday", "next week", "3 days ago" and "in May", as `Intl` words them in a language. */
function readingsIn(code: string): Reading[] {
  const relative = new Intl.RelativeTimeFormat(code, { numeric: "auto", numberingSystem: "latn" } as object);
  const wordsFor = (shift: number, unit: Unit) =>
    relative
      .format(shift, unit)
      .toLowerCase()
      .replace(/^(la |le |el |l’)/, "")
      .replaceAll("’", "['’]");
  const named = units.flatMap((unit) =>
    (unit === "day" ? [-2, -1, 0, 1, 2] : [-1, 0, 1]).map(
      (shift): Reading => [wordsFor(shift, unit), (now) => [around(now, unit, shift)]],
    ),
  );
  // These numbers take every plural form between them.
  const counted = units.flatMap((unit) =>
    [-1, 1].flatMap((sign) =>
      [
        ...new Set(
          [3, 11, 21].map((n) =>
            wordsFor(sign * n, unit)
              .replace(/\d+/, String.raw`(\d{1,3}) ?`)
              .replace(" ? ", " ?"),
          ),
        ),
      ].map((pattern): Reading => [pattern, (now, count) => [around(now, unit, sign * count)]]),
    ),
  );
  // A month's name alone may be a person's, so it must follow a short word, as in "im Mai".
  const before = code === "en" ? "in|last|this|next|during|about" : "[a-zà-ÿ]{1,5}";
  const month = new Intl.DateTimeFormat(code, { month: "long", timeZone: "UTC" });
  const months = Array.from({ length: 12 }, (_, i): Reading => {
    const name = month.format(Date.UTC(2001, i)).toLowerCase();
    return [
      /\d/.test(name) ? name : String.raw`(?<=(?:^| )(?:${before}) )${name}(?!,? \d)`,
      (now) => monthAround(now, i),
    ];
  });
  return [...named, ...counted, ...months, ...idioms];
}

const compiled = new Map<string, [RegExp, Reading[1]][]>();

/** The calendar's own words in a lower-case text. A date parser makes a single day of "last week", and knows few languages. */
export function calendarPhrases(text: string, code: Language["code"], now: number): TimePhrase[] {
  const edge = ["zh", "ja", "ko"].includes(code) ? String.raw`\d` : String.raw`[\p{L}\d]`;
  const readings =
    compiled.get(code) ??
    readingsIn(code === "und" ? "en" : code).map(([pattern, periods]): [RegExp, Reading[1]] => [
      new RegExp(`(?<!${edge})(?:${pattern})(?!${edge})`, "u"),
      periods,
    ]);
  compiled.set(code, readings);
  return readings.flatMap(([pattern, periods]) => {
    const match = pattern.exec(text);
    return match ? { phrase: match[0], periods: periods(now, Number(match[1])) } : [];
  });
}
