import { expect, it } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const facts = async (scope) => (await scope.memories.list({ kinds: ["fact"] })).items.map((fact) => fact.text).sort();
const objectOf = (...fields) => ({
  type: "object",
  properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])),
});

eachStore("facts written directly", ({ open }) => {
  it("are created, updated, deleted and rolled back with no model", async () => {
    const ana = (await open()).scope({ user_id: "ana" });
    const { id } = await ana.memories.create("I drink tea", { topics: ["preferences"], metadata: { a: 1, b: 2 } });
    expect(await ana.memories.update(id, { value: "I drink coffee", metadata: { a: null } })).toMatchObject({
      text: "I drink coffee",
      topics: ["preferences"],
    });
    expect((await ana.memories.get(id)).metadata).toEqual({ b: 2 });
    expect(await ana.memories.delete(id)).toMatchObject({ state: "deleted", value: null });
    expect([await facts(ana), await ana.search("drink")]).toEqual([[], []]);
    await expect(ana.memories.update(id, { value: "x" })).rejects.toMatchObject({ code: "not_found" });

    const history = await ana.history({ memory: id });
    expect(history.map((revision) => revision.value)).toEqual([null, "I drink coffee", "I drink tea"]);
    await ana.memories.rollback(id, history[2].id);
    expect((await ana.search("drink")).map((hit) => hit.text)).toEqual(["I drink tea"]);
  });

  it("merge on equal text only, and an id is taken once", async () => {
    const ana = (await open()).scope({ user_id: "ana" });
    await Promise.all(
      ["Contact me by SMS", "contact me by SMS.", "Contact  me by SMS"].map((text) => ana.memories.create(text)),
    );
    expect(await facts(ana)).toHaveLength(1);
    await ana.memories.create("Invoice 5531 is paid", { id: "a" });
    await expect(ana.memories.create("Invoice 5532 is paid", { id: "a" })).rejects.toMatchObject({ code: "conflict" });
  });
});

eachStore("a date added by the caller", ({ open }) => {
  it("goes with the event that the fact came from", async () => {
    const ana = (await open({ model: scriptedModel([{ when: "Lyon", facts: ["I moved to Lyon"] }]) })).scope({
      user_id: "ana",
    });
    const { changes } = await ana.remember({ id: "1", text: "I moved to Lyon" });
    const dated = await ana.memories.update(changes[0].memory.id, { happenedOn: "2021-09" });
    expect(dated).toMatchObject({ text: "I moved to Lyon", happenedOn: "2021-09" });
    await ana.forget({ events: ["1"] });
    expect(await facts(ana)).toEqual([]);
  });
});

eachStore("entities", ({ open }) => {
  it("merge under both names, and part again", async () => {
    const ana = (await open()).scope({ user_id: "ana" });
    await ana.entities.set("Dr Wulan Putri", {
      type: "person",
      attributes: { job: "dentist", city: "Bogor" },
      time: "2025-01-01",
    });
    await ana.entities.set("Bu Wulan", { attributes: { city: "Depok" }, time: "2025-06-01" });
    const apart = await ana.entities.list();
    await ana.entities.merge("bu wulan", "Dr Wulan Putri");
    expect(await ana.entities.list()).toMatchObject([
      { name: "Dr Wulan Putri", type: "person", aliases: ["Bu Wulan"], attributes: { job: "dentist", city: "Depok" } },
    ]);
    expect((await ana.history({ entity: "Bu Wulan", field: "city" })).map((revision) => revision.value)).toEqual([
      "Depok",
      "Bogor",
    ]);
    expect((await ana.context("When do I see Bu Wulan?")).text).toContain("dentist");
    await ana.entities.merge("Dr Wulan Putri", "Bu Wulan");
    await ana.entities.unmerge("Bu Wulan");
    expect(await ana.entities.list()).toEqual(apart);
  });

  it("are private to their scope, and the user is `self`", async () => {
    const memory = await open();
    const [sari, budi] = ["sari", "budi"].map((user_id) => memory.scope({ user_id }));
    await sari.entities.set("Mama", { attributes: { city: "Bogor" } });
    await budi.entities.set("Mama", { aliases: ["Ibu"], attributes: { city: "Medan" } });
    await budi.entities.set("self", { attributes: { height: 180 } });
    expect((await sari.entities.get("Mama")).attributes).toEqual({ city: "Bogor" });
    expect((await budi.entities.list()).map((entity) => entity.attributes)).toEqual([
      { height: 180 },
      { city: "Medan" },
    ]);
    await expect(sari.entities.get("Ibu")).rejects.toMatchObject({ code: "not_found" });
  });
});

eachStore("learning again", ({ fresh }) => {
  const said = [
    { id: "1", text: "I live in Lyon and I am a nurse" },
    { id: "2", text: "I own a kayak" },
    { id: "3", text: "I play the cello" },
  ];
  const rules = [
    { when: "Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon", job: "nurse" } } },
    { when: "kayak", facts: ["I own a kayak"] },
    { when: "cello", facts: ["I play the cello"] },
  ];

  async function learned() {
    const store = fresh();
    const memory = await store.open({ model: scriptedModel(rules), profiles: { user: objectOf("city") } });
    const ana = memory.scope({ user_id: "ana" });
    await ana.remember(said);
    return { store, memory, ana };
  }

  it("fills a new field and doubles nothing", async () => {
    const { memory, ana } = await learned();
    await memory.configure({ profiles: { user: objectOf("city", "job") } });
    expect(await memory.relearn()).toEqual({ scopes: 1, events: 3 });
    await memory.settle();
    expect(await ana.profile("user")).toEqual({ city: "Lyon", job: "nurse" });
    expect(await ana.history({ profile: "user", field: "city" })).toHaveLength(1);
    expect(await facts(ana)).toHaveLength(3);
  });

  it("replaces a worse model's claims, while the caller's edits and deletes stand", async () => {
    const { store, ana } = await learned();
    await ana.memories.delete((await ana.search("kayak", { kinds: ["fact"] }))[0].id);
    await ana.setProfile("user", { city: "Nice" });
    const better = [{ ...rules[0], facts: ["I am a nurse"] }, { when: "kayak", facts: ["Own a kayak"] }, rules[2]];
    const memory = await store.open({ model: scriptedModel(better) });
    await memory.relearn({ redo: true });
    await memory.settle();
    expect(await facts(ana)).toEqual(["I am a nurse", "I play the cello"]);
    expect(await ana.profile("user")).toEqual({ city: "Nice" });
    expect(store.errors).toEqual([]);
  });
});
