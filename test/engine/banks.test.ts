import { expect, it } from "vitest";
import { eachStore } from "../support/stores.ts";

eachStore("a bank", ({ open }) => {
  it("changes a schema only while it is as the caller expects", async () => {
    const withField = (name) => ({ schema: { type: "object", properties: { [name]: { type: "string" } } } });
    const memory = await open();
    const replace = (before, after) =>
      memory.configure({ profiles: { user: after }, expectedProfiles: { user: before } });
    await replace(null, withField("city"));
    await expect(replace(null, withField("diet"))).rejects.toMatchObject({ code: "conflict" });
    await expect(replace(withField("age"), null)).rejects.toMatchObject({ code: "conflict" });
    expect((await replace(withField("city"), withField("diet"))).profiles).toEqual({ user: withField("diet") });
  });

  it("finds scopes by any part of a value", async () => {
    const memory = await open();
    const scopes = [{ repo: "melody", user_id: "budi" }, { user_id: "100%" }, { user_id: "Élodie" }];
    for (const scope of scopes) await memory.scope(scope).record("Hello.");
    const found = async (matching, options) =>
      (await memory.scopes({ matching, ...options })).map(({ user_id }) => user_id);
    expect(await found("ELOD")).toEqual(["budi", "Élodie"]);
    expect(await found("elod", { limit: 1 })).toEqual(["budi"]);
    expect(await found("elod", { after: scopes[0] })).toEqual(["Élodie"]);
    expect(await found("user_id = b, mel")).toEqual(["budi"]);
    expect(await found("%")).toEqual(["100%"]);
    expect(await found("user")).toEqual([]);
  });
});
