import { expect, it } from "vitest";
import { formatTime, parseTime } from "../../src/core/time.ts";

it.each([
  ["2026-05-04T01:30+07:00", "2026-05-04T01:30:00.000+07:00"],
  ["2026-05-04 01:30:05.123456-0330", "2026-05-04T01:30:05.123-03:30"],
  ["2026-05-04T01:30:00", "2026-05-04T01:30:00.000Z"],
  ["2026-05-04", "2026-05-04T00:00:00.000Z"],
])("reads %s and keeps its offset", (given, written) => {
  const { ms, offset } = parseTime(given);
  expect(formatTime(ms, offset)).toBe(written);
});

it.each(["2026-02-30", "04/05/2026", "2026-05-04T25:00Z", "yesterday", new Date(Number.NaN)])("refuses %s", (given) => {
  expect(parseTime(given)).toBeUndefined();
});
