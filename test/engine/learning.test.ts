import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };

eachStore("storing what was learned", ({ open, fresh }) => {
  it("keeps no name past its turn's erasure, though the model used it for a later turn", async () => {
    const store = fresh();
    const model = scriptedModel([
      { when: "dentist", entities: [{ name: "Zorvak", aliases: ["Doc"], attributes: { job: "dentist" } }] },
      { when: "Depok", entities: [{ name: "Zorvak", attributes: { city: "Depok" } }] },
    ]);
    const ana = (await store.open({ model })).scope(user);
    await ana.remember({ id: "1", session: "a", text: "Zorvak, or Doc, is a dentist" });
    await ana.remember({ id: "2", session: "b", text: "Doc lives in Depok" });
    expect(await ana.entities.list()).toMatchObject([{ name: "Zorvak", attributes: { city: "Depok" } }]);
    await ana.forget({ events: ["1"] });
    expect(await store.dump()).not.toMatch(/zorvak/i);
    expect(await ana.entities.list()).toMatchObject([{ name: "Doc", attributes: { city: "Depok" } }]);
  });

  it("files a claim under the name that was said, so that undoing a merge parts it rightly", async () => {
    const model = scriptedModel([{ when: "Depok", entities: [{ name: "Dr Putri", attributes: { city: "Depok" } }] }]);
    const ana = (await open({ model })).scope(user);
    for (const name of ["Dr Putri", "Bu Wulan"]) await ana.entities.set(name, { type: "person" });
    await ana.entities.merge("Bu Wulan", "Dr Putri");
    await ana.remember("Bu Wulan lives in Depok");
    expect((await ana.entities.unmerge("Bu Wulan")).attributes).toEqual({ city: "Depok" });
  });

  it("keeps a new fact when the one that it replaces expires during the call", async () => {
    const clock = manualClock();
    const model = scriptedModel(({ task }) => {
      if (task !== "extract") clock.advance("2s");
      return [{ when: "Nice", facts: [{ text: "I live in Nice", replaces: "Lyon" }] }];
    });
    const ana = (await open({ model, clock })).scope(user);
    await ana.memories.create("I live in Lyon", { ttl: "1s" });
    await ana.remember("I live in Nice");
    expect((await ana.memories.list()).items).toMatchObject([{ text: "I live in Nice" }]);
  });
});
