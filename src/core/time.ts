import { z } from "zod";

/** A moment, with the UTC offset in minutes of the place where it was said. */
export interface ZonedTime {
  ms: number;
  offset: number;
}

const iso =
  /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?(?:[Zz]|([+-])(\d\d)(?::?(\d\d))?)?)?$/;
const earliest = Date.parse("0001-01-02T00:00:00Z");
const latest = Date.parse("9999-12-30T23:59:59.999Z");

/** Reads ISO 8601. A time with no zone is UTC, so that a result never depends on the machine. */
export function parseTime(time: string | Date): ZonedTime | undefined {
  const parsed = time instanceof Date ? { ms: time.getTime(), offset: 0 } : parseIso(time.trim());
  return parsed && parsed.ms >= earliest && parsed.ms <= latest ? parsed : undefined;
}

function parseIso(text: string): ZonedTime | undefined {
  const match = iso.exec(text);
  if (!match) return undefined;
  const [, day, minute = "00:00", second = "00", fraction = "", sign, hours = "0", minutes = "0"] = match;
  const wall = `${day}T${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
  const wallMs = Date.parse(wall);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(wallMs) || new Date(wallMs).toISOString() !== wall) return undefined;
  if (Number(hours) > 23 || Number(minutes) > 59) return undefined;
  const distance = Number(hours) * 60 + Number(minutes);
  const offset = sign === "-" && distance > 0 ? -distance : distance;
  return { ms: wallMs - offset * 60_000, offset };
}

export function formatTime(ms: number, offset = 0): string {
  const wall = new Date(ms + offset * 60_000).toISOString();
  if (offset === 0) return wall;
  const two = (value: number) => String(Math.trunc(value)).padStart(2, "0");
  return `${wall.slice(0, -1)}${offset < 0 ? "-" : "+"}${two(Math.abs(offset) / 60)}:${two(Math.abs(offset) % 60)}`;
}

export function formatOptionalTime(ms: number | null): string | undefined {
  return ms === null ? undefined : formatTime(ms);
}

/** A record's times, as a result gives them. */
export function describeLifetime(record: { createdAt: number; updatedAt: number; expiresAt?: number | null }) {
  const { createdAt, updatedAt, expiresAt = null } = record;
  const expiry = expiresAt !== null && { expiresAt: formatTime(expiresAt) };
  return { createdAt: formatTime(createdAt), updatedAt: formatTime(updatedAt), ...expiry };
}

/** A `Date` or an ISO 8601 string on the way in. */
export const timeShape = z
  .custom<string | Date>(
    (value) => typeof value === "string" || value instanceof Date,
    "expected a Date or an ISO 8601 string",
  )
  .meta({ type: "string", format: "date-time" })
  .transform((value, context): ZonedTime => {
    const time = parseTime(value);
    if (!time)
      context.addIssue(`"${String(value).slice(0, 40)}" is not an ISO 8601 time, such as 2026-05-04T09:30:00+07:00`);
    return time ?? z.NEVER;
  });

export const dayMs = 86_400_000;
const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: dayMs };
const durationPattern = /^(\d{1,15}(?:\.\d{1,9})?)(ms|s|m|h|d)$/;
const longestDuration = 365_000 * dayMs;

/** A length of time with its unit: `"500ms"`, `"90s"`, `"15m"`, `"12h"` or `"180d"`. */
export type Duration = string;

export function durationMs(duration: Duration): number {
  const [, amount, unit] = durationPattern.exec(duration) ?? [];
  return Math.round(Number(amount) * unitMs[unit as keyof typeof unitMs]);
}

export const durationShape = z
  .string()
  .regex(durationPattern, { error: 'expected a duration with its unit, such as "90s", "12h" or "180d"', abort: true })
  .refine((duration) => durationMs(duration) <= longestDuration, "a duration is at most 1,000 years");

export const dayShape = z
  .string()
  .regex(/^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$/, "expected YYYY-MM-DD, YYYY-MM or YYYY");

/** A local time given without its offset can be up to 14 hours ahead, and clocks drift. */
export const clockTolerance = dayMs;

export const isAhead = (time: number, now: number) => time > now + clockTolerance;

/** Why a time cannot be when something was said, or undefined when it can. */
export function aheadOfClock(time: ZonedTime | undefined, now: number): string | undefined {
  if (!time || !isAhead(time.ms, now)) return undefined;
  return `The time ${formatTime(time.ms, time.offset)} is more than a day ahead of the clock, which reads ${formatTime(now)}. Give the time when it was said.`;
}
