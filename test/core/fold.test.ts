import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fold } from "../../src/core/claim.ts";

const said = (...claims) =>
  claims.map(([op, fragment, more], index) => ({ op, fragment, saidAt: index, sequence: 0, ordinal: 0, ...more }));
const valueAfter = (...claims) => fold(said(...claims)).value;

describe("the fold", () => {
  it("adds to a comma-separated list without repeating a member", () => {
    expect(valueAfter(["add", "Django"], ["add", "Rust"], ["add", "rust, Go"])).toBe("Django, Rust, Go");
    expect(valueAfter(["set", "Django, Rust"], ["remove", "django"])).toBe("Rust");
    expect(valueAfter(["set", "1,000 euros"], ["remove", "1"])).toBe("1,000 euros");
  });

  it("grows and shrinks arrays, and an emptied one is unknown", () => {
    expect(valueAfter(["add", ["Miso"]], ["add", ["miso", "Tofu"]])).toEqual(["Miso", "Tofu"]);
    expect(valueAfter(["add", ["Miso"]], ["remove", "Miso"])).toBeUndefined();
  });

  it("merges objects key by key", () => {
    const claims = [
      ["add", { city: "Lyon", zip: "69001", tags: ["a"] }],
      ["add", { city: "Nice", zip: null, tags: ["b"] }],
    ];
    expect(valueAfter(...claims)).toEqual({ city: "Nice", zip: "69001", tags: ["a", "b"] });
    expect(valueAfter(...claims, ["remove", { zip: "69001", tags: ["a"] }])).toEqual({ city: "Nice", tags: ["b"] });
  });

  it("keeps the date and the sources through a restatement, but not through a replacement", () => {
    const moved = ["set", "I moved to Lyon", { happenedOn: "2021-09-01" }];
    const restated = fold(said(moved, ["set", "I relocated to Lyon", { restates: true }]));
    expect([restated.happenedOn, restated.holding.length]).toEqual(["2021-09-01", 2]);
    const replaced = fold(said(moved, ["set", "I live in Nice"]));
    expect([replaced.happenedOn, replaced.holding.length]).toEqual([undefined, 1]);
  });

  it("rolls back to a place, whatever is left there", () => {
    const rollback = ["clear", undefined, { restores: { saidAt: 1, sequence: 0, ordinal: 0 } }];
    const claims = said(["add", "Django"], ["add", "Rust"], ["set", "Go"], rollback);
    expect(fold(claims).value).toBe("Django, Rust");
    expect(fold(claims.slice(1)).value).toBe("Rust");
    expect(fold(claims.slice(2)).value).toBeUndefined();
  });

  it("gives the same memory in any order of arrival", () => {
    const word = fc.constantFrom("Go", "Rust", "Zig", "Go, Zig");
    const claim = fc.record({
      op: fc.constantFrom("set", "add", "remove", "clear"),
      fragment: fc.oneof(word, fc.array(word, { minLength: 1 }), fc.dictionary(word, word)),
      restates: fc.boolean(),
      happenedOn: fc.constantFrom(undefined, "2021", "2022-03"),
      saidAt: fc.nat(4),
    });
    const orders = fc
      .array(claim, { maxLength: 10 })
      .map((claims) => claims.map((each, sequence) => ({ ...each, sequence, ordinal: 0 })))
      .chain((claims) => fc.tuple(fc.constant(claims), fc.shuffledSubarray(claims, { minLength: claims.length })));
    const outcome = (claims) => {
      const { holding, ...rest } = fold(claims);
      return { ...rest, holding: holding.map((each) => each.sequence).sort() };
    };
    fc.assert(
      fc.property(orders, ([claims, shuffled]) => void expect(outcome(shuffled)).toEqual(outcome(claims))),
      { seed: 4, numRuns: 500 },
    );
  });
});
