import { expect, test } from "vitest";
import { addressNames } from "../../src/core/shared-items.ts";

test("a label names a person together with its kind, but not as part of another name", () => {
  const namesAna = (label) => addressNames({ namespace: [label, "notes"], key: "1" }, { user_id: "ana" });
  expect(["user:ana", "user_id=ana", "memories_ana"].map(namesAna)).toEqual([true, true, true]);
  expect(["user:anabel", "mary_ana", "team:ana"].map(namesAna)).toEqual([false, false, false]);
});
