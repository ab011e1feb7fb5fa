import { expect, it } from "vitest";
import { z } from "zod";
import { compileProfile } from "../../src/core/profile-schema.ts";
import { expandedSize } from "../../src/core/regex.ts";

it.each([
  ["abc", 3],
  ["a{10}b{2,10}", 20],
  ["(ab{10}){10}c", 111],
  [String.raw`[)\]{]{5}\({5}`, 10],
  ["(a{10}[[:alpha:])]){10}", 110],
  [String.raw`(a{10}\Q)\E){10}`, 150],
])("sizes %s as %i", (pattern, size) => {
  expect(expandedSize(pattern)).toBe(size);
});

it("leaves room for the patterns that Zod writes", () => {
  const schema = z.toJSONSchema(z.object({ at: z.iso.datetime(), id: z.uuid(), ip: z.ipv6(), day: z.iso.date() }));
  const { fields } = compileProfile("user", schema);
  expect(fields.get("day").fault("2026-02-28")).toBeUndefined();
  expect(fields.get("day").fault("2026-02-30")).toMatch(/must match/);
});
