import { expect, it } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const namesOf = (entities) => entities.map(({ name }) => name);

eachStore("correcting entities", ({ open }) => {
  const openAna = async (options) => (await open(options)).scope({ user_id: "ana" });

  it("renames one, keeping the old name until it is taken away", async () => {
    const ana = await openAna();
    const { id } = await ana.entities.set("my daughter", { attributes: { age: 7 } });
    expect(await ana.entities.update("my daughter", { name: "mia" })).toMatchObject({ id, aliases: ["my daughter"] });
    const renamed = await ana.entities.update(id, { name: "Mia", type: "person", aliases: ["Mimi"] });
    expect(renamed).toMatchObject({ id, name: "Mia", type: "person", aliases: ["Mimi"] });
    expect((await ana.memories.list({ kinds: ["entity"] })).items[0].text).toBe("Mia, age: 7");
    await expect(ana.entities.get("my daughter")).rejects.toMatchObject({ code: "not_found" });

    await ana.entities.set("Tom", {});
    await expect(ana.entities.update(id, { name: "tom" })).rejects.toThrow("Merge the two");
    await expect(ana.entities.update(id, { name: " " })).rejects.toThrow("must not be blank");
    await expect(ana.entities.update("self", { name: "Ana" })).rejects.toThrow("alias instead");
    await expect(ana.entities.update("Nobody", { type: "person" })).rejects.toMatchObject({ code: "not_found" });
  });

  it("keeps the source of what an update leaves as it was", async () => {
    const entities = [{ name: "Maya", type: "person", attributes: { job: "dentist" } }];
    const ana = await openAna({ model: scriptedModel([{ when: "Maya", facts: ["Maya is a dentist"], entities }]) });
    await ana.remember({ id: "turn", text: "Maya is a dentist." });
    const { name, type, aliases, attributes } = await ana.entities.get("Maya");
    await ana.entities.update("Maya", { name, type, aliases, attributes });
    await ana.forget({ events: ["turn"] });
    expect(await ana.entities.list()).toEqual([]);
  });

  it("refuses an update from an older reading, and after an erasure", async () => {
    const memory = await open();
    const ana = memory.scope({ user_id: "ana" });
    const { id } = await ana.entities.set("Maya", { attributes: { city: "Lyon" } });
    const move = (expected) => ana.entities.update(id, { attributes: { city: "Nice" }, expected });
    for (const stale of [{ attributes: { city: "Paris" } }, { attributes: { city: null } }, { aliases: ["Mai"] }])
      await expect(move(stale)).rejects.toMatchObject({ code: "conflict" });
    expect((await move({ name: "Maya", attributes: { city: "Lyon", job: null } })).attributes).toEqual({
      city: "Nice",
    });
    await ana.forget({ all: true });
    await expect(move({})).rejects.toMatchObject({ code: "conflict" });
    await expect(ana.entities.set("Maya", { existingScope: true })).rejects.toMatchObject({ code: "conflict" });
    expect(await memory.scopes()).toEqual([]);
  });

  it("changes a merged entity on the side that holds the value, and keeps each side's name", async () => {
    const ana = await openAna();
    const { id } = await ana.entities.set("Bu Wulan", { aliases: ["Wulie"], attributes: { city: "Bandung" } });
    await ana.entities.set("Dr Putri", {});
    expect((await ana.entities.merge("Bu Wulan", "Dr Putri")).parts).toEqual([{ id, name: "Bu Wulan" }]);
    await expect(ana.entities.update("Dr Putri", { aliases: [] })).rejects.toThrow("Part them");
    await expect(ana.entities.update("Dr Putri", { name: "Wulie" })).rejects.toThrow("Part them");
    await ana.entities.update("Dr Putri", { aliases: ["Bu Wulan"], attributes: { city: "Bogor" } });
    expect(await ana.entities.unmerge(id)).toMatchObject({ aliases: [], attributes: { city: "Bogor" } });
  });

  it("takes the user's listed name for the user", async () => {
    const ana = await openAna();
    await ana.entities.set("The user", { attributes: { hat: 56 } });
    await ana.entities.set("User", { attributes: { shoes: 38 } });
    expect(await ana.entities.list()).toMatchObject([{ id: "self", aliases: [], attributes: { hat: 56, shoes: 38 } }]);
  });

  it("relates an entity to those that its attributes name, through aliases and merges", async () => {
    const ana = await openAna();
    const maya = await ana.entities.set("Maya", { aliases: ["Mai"] });
    const tom = await ana.entities.set("Tom", { attributes: { nickname: "Tommy" } });
    await ana.entities.set("Tommy", {});
    expect((await ana.entities.merge("Tommy", "Tom")).relations).toEqual([]);
    const { relations } = await ana.entities.set("self", { attributes: { sister: "mai", friends: ["Tommy", "Eko"] } });
    expect(relations).toEqual([
      { attribute: "sister", entity: maya.id },
      { attribute: "friends", entity: tom.id },
    ]);
  });

  it("lists them all, a page at a time, or by part of a name", async () => {
    const ana = await openAna();
    const names = ["Élodie", "Budi", "Melody", "Eko", "Tom"];
    for (const name of names) await ana.entities.set(name, {});
    expect(namesOf(await ana.entities.list())).toEqual(names);
    expect(namesOf(await ana.entities.list({ matching: "ELOD" }))).toEqual(["Élodie", "Melody"]);
    const first = await ana.entities.list({ limit: 2 });
    await ana.entities.merge("Budi", "Tom");
    const second = await ana.entities.list({ limit: 3, after: first[1].id });
    expect(namesOf([...first, ...second])).toEqual(names);
    expect(await ana.entities.list({ after: second[2].id })).toEqual([]);
  });
});
