import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { withEdits } from "../../scripts/guards/proof.ts";
import { faults } from "../../scripts/guards/table.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

it("lists each of the 38 kinds of fault once, with a guard", () => {
  expect(new Set(faults.filter(({ proofs }) => proofs.length > 0).map(({ kind }) => kind)).size).toBe(38);
});

describe.each(faults)("$kind", ({ proofs }) => {
  it.each(proofs)("$guard: scripts/guards still matches the code and the test", ({ edits, test: [file, title] }) => {
    for (const edit of edits) expect(() => withEdits(read(`src/${edit[0]}`), [edit])).not.toThrow();
    const tests = read(`test/${file}`);
    expect([JSON.stringify(title), "eachStore("].filter((text) => !tests.includes(text))).toEqual([]);
  });
});
