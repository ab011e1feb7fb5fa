import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };
const facts = async (scope) => (await scope.memories.list({ kinds: ["fact"] })).items.map(({ text }) => text);
const schemaOf = (properties) => ({ user: { type: "object", properties } });
const city = schemaOf({ city: { type: "string" } });
const model = () =>
  scriptedModel([
    { when: "own a kayak", facts: ["I own a kayak"] },
    { when: "sold", facts: [{ retires: "I own a kayak" }] },
    { when: "Lyon", profiles: { user: { city: "Lyon" } } },
    { when: "Nice", profiles: { user: { city: "Nice" } } },
  ]);

eachStore("what was retired, replaced or has expired", ({ open }) => {
  async function setUp(retention = {}) {
    const clock = manualClock("2026-07-01T00:00:00Z");
    const memory = await open({ clock, model: model(), profiles: city });
    await memory.configure({ retention });
    const relearn = async () => {
      await memory.relearn({ redo: true });
      await memory.settle();
    };
    return { clock, memory, relearn, ana: memory.scope(user) };
  }

  it("stays retired when an older statement of it arrives late, and returns with a newer one", async () => {
    const { ana } = await setUp();
    await ana.remember({ text: "I own a kayak", time: "2026-01-01" });
    await ana.remember({ text: "I sold the kayak", time: "2026-06-01" });
    await ana.remember({ text: "Yes, I own a kayak", time: "2026-03-01" });
    expect(await facts(ana)).toEqual([]);
    await ana.remember({ text: "Again I own a kayak", time: "2026-06-20" });
    expect(await facts(ana)).toEqual(["I own a kayak"]);
  });

  it.each(["revisionTtl", "memoryTtl"])("stays deleted and outdated once %s has removed its history", async (ttl) => {
    const { clock, memory, relearn, ana } = await setUp({ [ttl]: "7d" });
    const { changes } = await ana.remember("I own a kayak");
    await ana.memories.delete(changes[0].memory.id);
    clock.advance("8d");
    await memory.maintain();
    await relearn();
    expect(await facts(ana)).toEqual([]);
    expect(await ana.search("kayak")).toMatchObject([{ kind: "event", outdated: true }]);
  });

  it("marks a repeat as outdated, though its revision expired before the value changed", async () => {
    const { clock, memory, ana } = await setUp({ revisionTtl: "7d" });
    await ana.remember("I live in Lyon");
    await ana.remember("Lyon is still my home");
    for (const next of ["I moved to Nice", "Hello"]) {
      clock.advance("8d");
      await memory.maintain();
      await ana.remember(next);
    }
    const hits = (await ana.search("Lyon")).filter(({ text }) => text.includes("Lyon"));
    expect(hits).toMatchObject([{ outdated: true }, { outdated: true }]);
  });

  it.each([true, false])("is not learned again from the same words, swept: %s", async (swept) => {
    const { clock, memory, relearn, ana } = await setUp({ memoryTtl: "1d" });
    await ana.remember(["I own a kayak", "I live in Lyon"]);
    clock.advance("2d");
    if (swept) await memory.maintain();
    await relearn();
    expect([await facts(ana), await ana.profile("user")]).toEqual([[], {}]);

    const copy = await open({ clock, model: model() });
    await copy.import(memory.export());
    await copy.relearn();
    await copy.settle();
    expect(await copy.scope(user).profile("user")).toEqual({});
    await ana.remember("I still live in Lyon");
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
  });

  it("leaves out a summary's point that quotes a replaced statement, or marks it for a request about the past", async () => {
    const { ana } = await setUp();
    await ana.session("s").append({ text: "I live in Lyon", time: "2026-01-01" });
    await ana.session("s").end({ wait: true });
    const summary = async () => (await ana.search("Lyon", { kinds: ["summary"] }))[0];
    expect((await summary()).outdated).toBeUndefined();
    await ana.remember("I moved to Nice");
    expect((await ana.context("Do I live in Lyon?")).text).not.toContain("Lyon");
    expect((await ana.context("Did I live in Lyon before?")).text).toMatch(/2026-01-01, outdated\] .*I live in Lyon/);
  });

  it("keeps an expired session's summary when its id is used again", async () => {
    const { clock, ana } = await setUp();
    const session = ana.session("s");
    await ana.sessions.create({ id: "s", ttl: "1d" });
    await session.append("We hiked the volcano");
    await session.end({ wait: true });
    clock.advance("2d");
    await session.append("Planning a wedding");
    expect(await session.summary()).toBeFalsy();
    await session.end({ wait: true });
    expect((await ana.memories.list({ kinds: ["summary"] })).items).toHaveLength(2);
    expect((await ana.forget({ session: "s" })).memories).toBe(2);
  });

  it("keeps the history of a field that a redo could not ask about", async () => {
    const { memory, relearn, ana } = await setUp();
    await ana.remember(["I live in Lyon", "I own a kayak"]);
    await memory.configure({ profiles: schemaOf({ job: { type: "string" } }), learning: { facts: false } });
    await relearn();
    await memory.configure({ profiles: city });
    expect([await ana.profile("user"), await facts(ana)]).toEqual([{ city: "Lyon" }, ["I own a kayak"]]);
  });

  it("gives way when a field's new schema refuses it", async () => {
    const { memory, ana } = await setUp();
    await ana.remember("I live in Lyon");
    await memory.configure({ profiles: schemaOf({ city: { type: "array", items: { type: "string" } } }) });
    await memory.relearn();
    await memory.settle();
    expect(await ana.profile("user")).toEqual({ city: ["Lyon"] });
    await memory.configure({ profiles: schemaOf({ city: { type: "array", items: { enum: ["Nice"] } } }) });
    await ana.remember("I moved to Nice");
    expect(await ana.profile("user")).toEqual({ city: ["Nice"] });
  });
});
