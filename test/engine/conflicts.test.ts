import { expect, it } from "vitest";
import { manualClock } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const text = { type: "string" };
const profiles = { user: { type: "object", properties: { city: text, diet: text } } };

eachStore("editing a profile that others edit too", ({ open }) => {
  it("lets one of two edits from the same reading through, and keeps none of the other", async () => {
    const ana = (await open({ profiles })).scope({ user_id: "ana" });
    await ana.setProfile("user", { city: "Lyon" }, { expected: { city: null } });
    const edits = [
      { diet: "vegan", city: "Nice" },
      { diet: "halal", city: "Lille" },
    ];
    const results = await Promise.allSettled(
      edits.map((edit) => ana.setProfile("user", edit, { expected: { city: "Lyon" } })),
    );
    expect(results.map(({ reason }) => reason?.code ?? "saved").sort()).toEqual(["conflict", "saved"]);
    expect(await ana.profile("user")).toEqual(edits[results.findIndex(({ reason }) => !reason)]);
    await expect(ana.setProfile("user", { diet: "any" }, { expected: { city: "Lyon" } })).rejects.toThrow(
      "not in `values`",
    );
  });

  it("reads the past of the fields whose history has not expired", async () => {
    const clock = manualClock("2026-01-01T00:00:00Z");
    const ana = (await open({ profiles, clock })).scope({ user_id: "ana" });
    await ana.setProfile("user", { city: "Paris" }, { revisionTtl: "1d" });
    await ana.setProfile("user", { diet: "vegan" });
    clock.advance(30 * 86_400_000);
    await ana.setProfile("user", { city: "Lyon", diet: "halal" });
    const asOf = "2026-01-15T00:00:00Z";
    await expect(ana.profile("user", { asOf })).rejects.toMatchObject({ code: "history_expired" });
    expect(await ana.profile("user", { asOf, fields: ["diet"] })).toEqual({ diet: "vegan" });
    expect(await ana.profile("user", { fields: ["city"] })).toEqual({ city: "Lyon" });
  });
});
