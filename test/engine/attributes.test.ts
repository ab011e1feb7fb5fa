import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const own = (key, value) => [{ entity: null, key, value }];
const manager = (entity) => [{ entity, type: "person", key: "relation", value: "manager" }];
const rules = [
  { when: "manager is Helen", facts: [{ text: "My manager is Helen", attributes: manager("Helen") }] },
  { when: "Raj", facts: [{ text: "My new manager is Raj", replaces: "Helen", attributes: manager("Raj") }] },
  { when: "48k", facts: [{ text: "My salary is 48k", attributes: own("salary", "48k") }] },
  { when: "forget", facts: [{ retires: "salary" }] },
  {
    when: "peanuts",
    facts: [
      { text: "I am allergic to peanuts", standing: true, cues: ["restaurant"], attributes: own("allergy", "peanuts") },
    ],
  },
  { when: "shellfish", facts: [{ text: "I am allergic to shellfish", attributes: own("allergy", "shellfish") }] },
  { when: "500 mg", facts: [{ text: "My metformin dose is 500 mg", attributes: own("dose", "500 mg") }] },
  {
    when: "1000",
    facts: [{ text: "My metformin dose is 1000 mg", replaces: "metformin", attributes: own("dose", "1000 mg") }],
    confirms: true,
  },
  { when: "own a kayak", facts: ["I own a kayak"] },
  { when: "sold", facts: [{ retires: "kayak" }] },
  { when: "Barclays", facts: [{ text: "I work at Barclays as an analyst" }] },
  { when: "Monzo", facts: [{ text: "I am two weeks into Monzo", replaces: "Barclays" }], confirms: true },
];

eachStore("a fact and what comes with it", ({ open }) => {
  async function setUp() {
    const [clock, model] = [manualClock(), scriptedModel(rules)];
    const memory = await open({ clock, model });
    const ana = memory.scope({ user_id: "ana" });
    const learn = async (text, id) =>
      (await ana.remember({ text, id })).changes.find(({ memory }) => memory.kind === "fact").memory;
    const of = async (name) => (await ana.entities.get(name)).attributes;
    const current = async () => (await ana.memories.list()).items.map(({ text }) => text).sort();
    return { clock, model, memory, ana, learn, of, current };
  }

  it("takes its attributes along when it is replaced, and brings them back with a rollback", async () => {
    const { ana, learn, of, current } = await setUp();
    const { id } = await learn("My manager is Helen");
    await learn("My new manager is Raj");
    expect(await current()).toEqual(["My new manager is Raj", "Raj, relation: manager"]);
    await ana.memories.rollback(id, (await ana.history({ memory: id })).at(-1).id);
    expect([await of("Helen"), await of("Raj")]).toEqual([{ relation: "manager" }, {}]);
  });

  it("takes them along when it is forgotten, and keeps the user's turn", async () => {
    const { ana, learn, current } = await setUp();
    await learn("My salary is 48k", "turn");
    await ana.remember("Please forget my salary");
    expect(await current()).toEqual([]);
    expect((await ana.events.get("turn")).text).toContain("48k");
  });

  it("leaves another fact's value of the same attribute when it is deleted", async () => {
    const { ana, learn, of } = await setUp();
    await learn("I am allergic to peanuts");
    await ana.memories.delete((await learn("I am allergic to shellfish")).id);
    expect(await of("self")).toEqual({ allergy: "peanuts" });
  });

  it("does not bring back a value that its attribute had replaced, nor undo the caller's later one", async () => {
    const { ana, learn, of } = await setUp();
    await ana.entities.set("self", { attributes: { salary: "30k" } });
    const salary = await learn("My salary is 48k");
    const allergy = await learn("I am allergic to shellfish");
    await ana.entities.set("self", { attributes: { allergy: "prawns" } });
    for (const { id } of [salary, allergy]) await ana.memories.delete(id);
    expect(await of("self")).toEqual({ allergy: "prawns" });
  });

  it("expires together with its attributes, swept or not", async () => {
    const { clock, memory, ana, learn, current } = await setUp();
    await ana.memories.update((await learn("My salary is 48k")).id, { ttl: "1d" });
    clock.advance("2d");
    expect(await current()).toEqual([]);
    await memory.maintain();
    expect(await ana.history({ entity: "self", field: "salary" })).toEqual([]);
  });

  it("keeps its attributes tied to it through an export", async () => {
    const { memory, learn, current } = await setUp();
    await learn("My manager is Helen");
    const { id } = await learn("My new manager is Raj");
    const copy = await open();
    await copy.import(memory.export());
    const there = copy.scope({ user_id: "ana" });
    expect((await there.memories.list()).items.map(({ text }) => text).sort()).toEqual(await current());
    await there.memories.delete(id);
    expect((await there.memories.list()).items).toEqual([]);
  });

  it("is erased with a fact that it borrowed words from", async () => {
    const { ana, learn, current } = await setUp();
    await learn("My metformin dose is 500 mg", "first");
    await learn("The dose went up to 1000 mg");
    expect(await current()).toEqual(["My metformin dose is 1000 mg", "User, dose: 1000 mg"]);
    await ana.forget({ events: ["first"] });
    expect(await current()).toEqual([]);
  });

  it("takes back the attribute of a borrowing fact on a rollback", async () => {
    const { ana, learn, of } = await setUp();
    const { id } = await learn("My metformin dose is 500 mg");
    await learn("The dose went up to 1000 mg");
    await ana.memories.rollback(id, (await ana.history({ memory: id })).at(-1).id);
    expect(await of("self")).toEqual({ dose: "500 mg" });
  });

  it("stays retired or forgotten through a redo, and forgotten when the request is erased", async () => {
    const { memory, ana, current } = await setUp();
    await ana.remember(["My salary is 48k", "I own a kayak"].map((text) => ({ text, session: "first" })));
    await ana.remember(["Please forget my salary", "I sold the kayak"].map((text) => ({ text, session: "second" })));
    await memory.relearn({ redo: true });
    await memory.settle();
    expect(await current()).toEqual([]);
    await ana.forget({ session: "second" });
    await memory.settle();
    expect(await current()).toEqual(["I own a kayak"]);
    const exported = [];
    for await (const record of memory.export()) exported.push(record);
    expect(JSON.stringify(exported)).not.toContain("Please forget");
  });

  it("is found by its cues until they are erased, and never ages while it is standing", async () => {
    const { clock, memory, ana, learn } = await setUp();
    const { id } = await learn("I am allergic to peanuts");
    const byCue = () => ana.search("restaurant", { kinds: ["fact"], keywordsOnly: true });
    expect(await byCue()).toMatchObject([{ id, text: "I am allergic to peanuts" }]);
    await ana.forget({ text: "restaurant" });
    expect(await byCue()).toEqual([]);
    clock.advance("400d");
    await memory.maintain();
    expect(await ana.memories.get(id)).toMatchObject({ state: "active", standing: true });
  });

  it("is seen by the model among fifty others, though the news shares no word with it", async () => {
    const { ana, learn, current } = await setUp();
    await learn("I work at Barclays as an analyst");
    for (let n = 0; n < 50; n++) await ana.memories.create(`I spent two weeks in town ${n}`);
    await learn("Two weeks into Monzo now");
    expect((await current()).filter((text) => /Monzo|Barclays/.test(text))).toEqual(["I am two weeks into Monzo"]);
  });
});
