import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { IngatError } from "../../src/core/errors.ts";
import { compileFilter } from "../../src/memory-bank/format/filter.ts";
import { filterGroupsShape, matchesGroups, metadataShape } from "../../src/memory-bank/format/metadata.ts";

const fields = {
  fact: { text: (row) => row.fact },
  createTime: { time: (row) => row.time },
  scope: { scope: (row) => row.scope },
  labels: { map: (row) => row.labels ?? {} },
  "topics.customLabel": { list: (row) => row.topics ?? [] },
};
const rows = [
  { id: "a", fact: 'Says "hi"\\', time: 1000, scope: { user_id: "123" }, topics: ["my-label"] },
  { id: "b", fact: "Likes tea\nand 5 buns", time: 2000, scope: { user_id: "123", app: "x" }, labels: { "a b": "c" } },
  { id: "c", time: 3000, scope: { user_id: "12" } },
];
const matching = (filter) =>
  rows
    .filter(compileFilter(filter, fields).matches)
    .map(({ id }) => id)
    .join("");

describe("a filter", () => {
  it.each([
    [" ", "abc"],
    [String.raw`fact="Says \"hi\"\\"`, "a"],
    [String.raw`fact=~".*\d buns"`, "b"],
    ['fact=~"tea"', ""],
    ["fact:tea", "b"],
    ["fact:*", "ab"],
    ["fact != x", "abc"],
    ["scope.user_id=123", "ab"],
    ["scope.user_id:12", "c"],
    ["scope:app", "b"],
    ["scope.constructor:*", ""],
    [String.raw`scope="{\"app\": \"x\", \"user_id\": \"123\"}"`, "b"],
    ["labels.\"a b\"='c'", "b"],
    ["topics.custom_label: my-label", "a"],
    ['topics.customLabel:"my"', ""],
    ["create_time>=2000000", "bc"],
    ['createTime<"1970-01-01T07:00:02+07:00"', "a"],
    ["create_time<=1970-01-01T00:00:02Z scope:app", "b"],
    ["scope:app AND fact:tea OR scope.user_id=12", "b"],
    ["(scope:app AND fact:tea) OR scope.user_id=12", "bc"],
    ["NOT (fact:tea OR fact:hi)", "c"],
    ["-fact:tea AND NOT scope.user_id=12", "a"],
  ])("%s matches %j", (filter, ids) => expect(matching(filter)).toBe(ids));

  it.each([
    ["fact", "an operator at character 5"],
    ['fact="open', "quotes closed"],
    ["fact=a AND", "a field"],
    ["(fact=a", '")"'],
    ["fact=a)", "the end"],
    ["colour=red", "the fields here are fact"],
    ["fact.a=b", "no keys"],
    ["create_time>soon", "with a time"],
    ["scope=ana", "must be JSON"],
    ['fact=~"(?=a)"', "regular expression cannot be used"],
    [`fact=~"(${"a".repeat(1900)}){999}"`, "too large"],
    [`fact=~"a{999}" `.repeat(3), "too large"],
    [`${"(".repeat(33)}fact=a${")".repeat(33)}`, "at most 32 levels"],
    [`${"-".repeat(5000)}fact=a`, "at most 32 levels"],
    [`fact=${"a".repeat(8192)}`, "at most 8192 characters"],
  ])("refuses case %#", (filter, fault) => expect(() => matching(filter)).toThrow(fault));

  it("runs a pattern that would make a backtracking engine hang", () => {
    expect(compileFilter('fact=~"(a+)+b"', fields).matches({ fact: "a".repeat(10_000) })).toBe(false);
  });

  it("throws only errors of our own, whatever it is given", () => {
    const field = fc.constantFrom(
      "fact",
      "create_time",
      "scope",
      "scope.a",
      "labels",
      "labels.__proto__",
      "topics.custom_label",
      "constructor",
    );
    const operator = fc.constantFrom("=", "!=", "<", ">=", ":", "=~");
    const noise = fc.oneof(
      fc.string({ unit: "binary", maxLength: 5 }),
      fc.constantFrom(..."()\"'\\-.*[]{}?|", " AND ", " OR ", "NOT "),
    );
    const value = fc
      .oneof(fc.json(), fc.string(), fc.bigInt().map(String))
      .chain((text) => fc.constantFrom(text, JSON.stringify(text)));
    const term = fc.tuple(field, operator, value).map((parts) => ` ${parts.join("")} `);
    const outcomes = { accepted: 0, refused: 0 };
    const property = fc.property(fc.array(fc.oneof(term, term, noise), { minLength: 1, maxLength: 5 }), (parts) => {
      try {
        matching(parts.join(""));
        outcomes.accepted++;
      } catch (error) {
        if (!(error instanceof IngatError) || !["invalid_input", "too_large"].includes(error.code)) throw error;
        outcomes.refused++;
      }
    });
    fc.assert(property, { seed: 160, numRuns: 5000 });
    expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(250);
  });
});

describe("filter groups", () => {
  const metadata = metadataShape.parse({ n: { doubleValue: 2 }, at: { timestampValue: "2026-01-01T00:00:00.9Z" } });
  const two = { key: "n", value: { doubleValue: 2 } };
  const missing = { key: "other", value: { boolValue: true } };

  it.each([
    [[[two]], true],
    [[[two, missing]], false],
    [[[missing], [two]], true],
    [[[{ ...missing, negate: true }]], true],
    [[[{ key: "n", value: { stringValue: "2" } }]], false],
    [[[{ key: "n", op: 3, value: { doubleValue: 10 } }]], true],
    [[[{ key: "at", value: { timestampValue: "2026-01-01T07:00:00+07:00" } }]], true],
    [[[{ key: "at", op: "GREATER_THAN", value: { timestampValue: "2026-01-01T00:00:00.1Z" } }]], false],
  ])("%j gives %s", (groups, expected) => {
    expect(matchesGroups(metadata, filterGroupsShape.parse(groups.map((filters) => ({ filters }))))).toBe(expected);
  });
});
