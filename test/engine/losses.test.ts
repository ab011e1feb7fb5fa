import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };
const start = "2026-07-01T00:00:00Z";
const properties = { city: { type: "string" }, stack: { type: "string", description: "A list of languages" } };
const profiles = { user: { type: "object", properties } };
const cityRules = ["Lyon", "Nice"].map((city) => ({ when: city, profiles: { user: { city } } }));
const texts = ({ items }) => items.map(({ text }) => text);

eachStore("losses and wrong results", ({ open }) => {
  async function setUp(rules = cityRules) {
    const clock = manualClock(start);
    const memory = await open({ clock, model: scriptedModel(rules), profiles });
    return { clock, memory, ana: memory.scope(user) };
  }

  it("erases a text as whole words, and parts of words on request", async () => {
    const { ana } = await setUp();
    const kept = ["I like a banana", "Anatomy is hard", "Оксана пришла", "रामायण पढ़ी"];
    await ana.record([
      ...kept,
      "Ana's cat",
      "mail ana_s@example.com",
      "是Ana的",
      "Сана пришла",
      "राम आया",
      "我的狗叫汤圆",
    ]);
    for (const text of ["Ana", "сана", "राम", "汤圆"]) await ana.forget({ text });
    expect(texts(await ana.events.list()).sort()).toEqual(kept.sort());
    expect(await ana.forget({ text: "Ana", withinWords: true })).toMatchObject({ events: 2 });
  });

  it("gives a new value its own expiry", async () => {
    const { clock, ana } = await setUp();
    await ana.setProfile("user", { city: "Nice", stack: "Go" }, { ttl: "7d" });
    await ana.memories.create("I own a kayak", { ttl: "7d" });
    await ana.memories.create("The code is 4417", { ttl: "7d" });
    clock.advance("6d");
    await ana.remember("I moved to Lyon for good");
    await ana.memories.create("I own a kayak");
    clock.advance("2d");
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
    expect(texts(await ana.memories.list({ kinds: ["fact"] }))).toEqual(["I own a kayak"]);
  });

  it("lifts an expiry when the value is stated again, but not for an older statement that arrives late", async () => {
    const { clock, memory, ana } = await setUp();
    const budi = memory.scope({ user_id: "budi" });
    for (const each of [ana, budi]) await each.setProfile("user", { city: "Nice" }, { ttl: "7d" });
    await ana.remember("I live in Nice");
    await budi.remember({ text: "I live in Nice", time: "2026-06-01" });
    clock.advance("8d");
    expect([await ana.profile("user"), await budi.profile("user")]).toEqual([{ city: "Nice" }, {}]);
  });

  it("refuses a time well ahead of the clock, naming it, and takes a local time with no offset", async () => {
    const { ana } = await setUp();
    const time = "2062-07-01T00:00:00Z";
    const refusal = { code: "invalid_input", message: expect.stringContaining("2062-07-01") };
    await expect(ana.record(["Hello", { text: "I live in Lyon", time }])).rejects.toMatchObject(refusal);
    await expect(ana.setProfile("user", { city: "Lyon" }, { time })).rejects.toMatchObject(refusal);
    await expect(ana.memories.create("I live in Lyon", { time })).rejects.toMatchObject(refusal);
    await ana.record({ text: "Kia ora", time: "2026-07-01T13:00" });
    expect(texts(await ana.events.list())).toEqual(["Kia ora"]);
  });

  it("keeps what was erased out when an older export is imported", async () => {
    const { clock, memory, ana } = await setUp();
    const fact = await ana.memories.create("My locker is 7Q2K");
    await ana.setProfile("user", { city: "Lyon" });
    await ana.values.put("locker", "7Q2K");
    await ana.sessions.create({ id: "s", state: { locker: "7Q2K" } });
    await memory.knowledge.add("notes", [{ id: "a", text: "Locker 7Q2K" }]);
    await memory.knowledge.add("old", [{ id: "b", text: "Spare 7Q2K" }]);
    const older = await exported(memory);
    await ana.forget({ memories: [fact.id] });
    await ana.forget({ session: "s" });
    await ana.forget({ text: "7Q2K" });
    await memory.knowledge.remove("notes", "a");
    await memory.knowledge.drop("old");
    await memory.import(older);
    expect(JSON.stringify(await exported(memory))).not.toContain("7Q2K");
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });

    await ana.forget({ all: true });
    await ana.values.put("locker", "new");
    await memory.knowledge.add("notes", [{ id: "a", text: "Fresh" }]);
    const copy = await open({ clock });
    await copy.import(await exported(memory));
    await copy.import(older);
    expect(await copy.scope(user).profile("user")).toEqual({});
    expect((await copy.scope(user).values.get("locker")).value).toBe("new");
    expect((await copy.knowledge.get("notes", "a")).text).toBe("Fresh");
  });

  it("gives members only to a list", async () => {
    const change = (when, op, field, value = when) => ({
      when,
      fields: [{ profile: "user", field, op, value }],
      confirms: true,
    });
    const { ana } = await setUp([
      change("Portland, Oregon", "add", "city"),
      change("left Oregon", "remove", "city", "Oregon"),
      change("Rust", "add", "stack"),
    ]);
    await ana.setProfile("user", { city: "Portland, Maine", stack: "Go" });
    await ana.remember(["I live in Portland, Oregon", "I write Rust"]);
    await ana.remember("I have left Oregon");
    expect(await ana.profile("user")).toEqual({ city: "Portland, Oregon", stack: "Go, Rust" });
  });

  it("leaves a restored turn active when its session is summarized again", async () => {
    const { memory, ana } = await setUp([]);
    const session = ana.session("s");
    await session.append(["kayak", "canoe", "sloop"].map((id) => ({ id, text: `I own a ${id}` })));
    await session.end({ wait: true });
    await ana.restore({ events: ["kayak"] });
    await ana.forget({ events: ["canoe"] });
    await memory.settle();
    expect(texts(await ana.events.list())).toEqual(["I own a kayak"]);
    expect(texts(await ana.events.list({ archived: true }))).toEqual(["I own a sloop"]);
  });

  it("keeps a fact's parts through an edit of its wording, until a null removes one", async () => {
    const { ana } = await setUp();
    const parts = { happenedOn: "2021-09-01", endsOn: "2027", standing: true };
    const { id } = await ana.memories.create("I moved to Lyon", parts);
    expect(await ana.memories.update(id, { value: "I moved to central Lyon" })).toMatchObject(parts);
    const edited = await ana.memories.update(id, { happenedOn: null, standing: false });
    expect([edited.happenedOn, edited.endsOn, edited.standing]).toEqual([undefined, "2027", false]);
  });

  it("makes no claim when a fact is saved unchanged, so erasing its turn erases it", async () => {
    const { ana } = await setUp([{ when: "kayak", facts: ["I own a kayak"] }]);
    const { changes } = await ana.remember({ id: "turn", text: "I own a kayak" });
    const { id, value } = changes[0].memory;
    await ana.memories.update(id, { value, standing: false });
    expect(await ana.history({ memory: id })).toHaveLength(1);
    await ana.memories.update(id, { value, standing: true });
    await ana.forget({ events: ["turn"] });
    expect(texts(await ana.memories.list())).toEqual([]);
  });

  it("refuses an edit of what has changed or been erased since it was read", async () => {
    const { ana } = await setUp();
    const conflict = { code: "conflict" };
    const { id } = await ana.memories.create("I drink tea");
    await ana.memories.update(id, { value: "I drink coffee", expected: "I drink tea" });
    await expect(ana.memories.update(id, { standing: true, expected: "I drink tea" })).rejects.toMatchObject(conflict);
    await ana.forget({ all: true });
    await expect(ana.memories.create("I drink tea", { existingScope: true })).rejects.toMatchObject(conflict);
  });
});

async function exported(memory) {
  const records = [];
  for await (const record of memory.export()) records.push(record);
  return records;
}

eachStore(
  "Clocks that differ",
  ({ fresh }) => {
    it("never stamps a time that goes back within a scope", async () => {
      const store = fresh();
      const onClock = async (time) =>
        (await store.open({ clock: manualClock(time), model: scriptedModel(cityRules), profiles })).scope(user);
      const [fast, slow] = [await onClock("2026-07-01T00:00:02Z"), await onClock(start)];
      await fast.remember("I live in Lyon");
      await slow.remember("Sorry, I live in Nice");
      expect(await fast.profile("user")).toEqual({ city: "Nice" });
      expect(texts(await fast.events.list())[0]).toBe("Sorry, I live in Nice");
    });

    it("keeps the order, and the right dates, after one write on a clock a year fast", async () => {
      const store = fresh();
      const model = scriptedModel([...cityRules, { when: "dentist", facts: ["I see the dentist tomorrow"] }]);
      const onClock = async (time) => (await store.open({ clock: manualClock(time), model, profiles })).scope(user);
      await (await onClock("2027-07-01T00:00:00Z")).remember("I live in Lyon");
      const ana = await onClock(start);
      await ana.remember(["I live in Nice", "I see the dentist tomorrow"]);
      expect(await ana.profile("user")).toEqual({ city: "Nice" });
      expect((await ana.memories.list({ kinds: ["fact"] })).items).toMatchObject([{ happenedOn: "2026-07-02" }]);
      expect((await ana.events.list()).items[0].time).toBe("2026-07-01T00:00:00.000Z");
    });

    it("resumes the sweep after one opening on a clock a year fast", async () => {
      const store = fresh();
      await (await store.open({ clock: manualClock("2027-07-01T00:00:00Z"), worker: true })).close();
      const clock = manualClock(start);
      const memory = await store.open({ clock, worker: true });
      await memory.scope(user).record("The code is 7Q2K", { ttl: "1s" });
      clock.advance("2s");
      await memory.close();
      expect(await store.dump()).not.toContain("7Q2K");
    });
  },
  { client: false },
);
