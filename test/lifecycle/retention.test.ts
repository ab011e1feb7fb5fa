import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };
const profiles = {
  user: {
    type: "object",
    properties: { city: { type: "string" }, skills: { type: "array", items: { type: "string" } } },
  },
};
const ids = (hits) => hits.map(({ id }) => id);

eachStore("retention", ({ fresh }) => {
  async function start(options = {}) {
    const store = fresh();
    const clock = manualClock();
    const memory = await store.open({ clock, profiles, embedder: false, ...options });
    return { store, clock, memory, ana: memory.scope(user) };
  }

  it("archives what was not recalled for 180 days, counted from arrival, but never a profile", async () => {
    const { clock, memory, ana } = await start();
    await ana.record([
      { id: "old", text: "The violin needs strings", time: "2015-01-01T00:00:00Z" },
      { id: "used", text: "The boiler was serviced" },
    ]);
    const fact = await ana.memories.create("I play the oboe");
    await ana.setProfile("user", { city: "Lyon" });
    await ana.entities.set("Dewi", { attributes: { job: "surgeon" } });
    clock.advance("179d");
    expect((await memory.maintain()).archived).toEqual({ events: 0, memories: 0 });
    await ana.search("boiler");
    clock.advance("1d");

    const planned = await memory.maintain({ dryRun: true });
    expect(planned.archived).toEqual({ events: 1, memories: 1 });
    expect((await ana.events.get("old")).archived).toBe(false);
    expect(await memory.maintain()).toEqual({ ...planned, dryRun: false });
    expect(ids(await ana.search("violin oboe boiler"))).toEqual(["used"]);
    expect(ids(await ana.search("violin oboe", { archived: true })).sort()).toEqual([fact.id, "old"].sort());
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
    expect((await ana.context("Dewi")).text).toContain("surgeon");

    expect(await ana.restore({ memories: [fact.id] })).toEqual({ events: 0, memories: 1 });
    expect(await ana.restore({ all: true })).toEqual({ events: 1, memories: 0 });
    expect((await memory.maintain()).archived).toEqual({ events: 0, memories: 0 });
    expect(await ana.search("violin oboe")).toHaveLength(2);
    await expect(ana.restore({ events: ["none"] })).rejects.toMatchObject({ code: "not_found" });
  });

  it("follows each bank's own setting, and works through more than one slice", async () => {
    const { clock, memory, ana } = await start();
    const other = await memory.banks.open("other");
    await memory.configure({ retention: { archiveAfter: "7d" } });
    await other.configure({ retention: { archiveAfter: false } });
    await ana.record(Array.from({ length: 450 }, (_, n) => `Note ${n}`));
    await other.scope(user).record("Stays");
    clock.advance("400d");
    expect((await memory.maintain()).archived.events).toBe(450);
    expect((await other.maintain()).archived.events).toBe(0);
    expect(await other.scope(user).search("stays")).toHaveLength(1);
  });

  it("empties an expired event, keeps what was learned, and can still erase that", async () => {
    const model = scriptedModel([{ when: "kayak", facts: ["I own a kayak", "I am a pilot"] }]);
    const { store, clock, memory, ana } = await start({ model });
    const event = {
      id: "e",
      text: "I own a kayak, ZORVAK",
      speaker: "Quillon",
      payload: ["PAYL"],
      metadata: { m: "METAX" },
    };
    await ana.remember(event, { ttl: "1d" });
    clock.advance("1d");
    expect(await ana.search("zorvak")).toEqual([]);
    expect((await memory.maintain()).expired.events).toBe(1);
    expect(await store.dump()).not.toMatch(/zorvak|quillon|PAYL|METAX/i);
    expect((await memory.maintain()).expired.events).toBe(0);

    const [fact] = (await ana.memories.list()).items;
    expect((await ana.history({ memory: fact.id }))[0].quotes).toEqual([{ event: "e", start: 0, end: 21 }]);
    expect(await ana.record(event)).toEqual([{ id: "e", status: "duplicate" }]);
    expect(await ana.forget({ events: ["e"] })).toMatchObject({ memories: 1 });
  });

  it("sweeps expired memories, fields, entities, sessions and values", async () => {
    const { store, clock, memory, ana } = await start();
    const ttl = "1h";
    await ana.memories.create("Door ZORVAK1", { id: "door", ttl });
    await ana.setProfile("user", { city: "ZORVAK2" }, { ttl });
    await ana.entities.set("Zorvak3", { attributes: { job: "porter" }, ttl });
    await ana.entities.set("Dewi", { attributes: { room: "ZORVAK4" }, ttl });
    await ana.entities.set("Dewi", { attributes: { job: "surgeon" } });
    await ana.sessions.create({ id: "s", state: { code: "ZORVAK5" }, ttl });
    await ana.session("s").append("Turn ZORVAK6");
    await ana.values.put("k", "ZORVAK7", { ttl });
    clock.advance(ttl);

    const expired = { events: 1, memories: 4, revisions: 0, sessions: 1, values: 1 };
    expect((await memory.maintain({ dryRun: true })).expired).toEqual(expired);
    expect((await memory.maintain()).expired).toEqual(expired);
    expect(await store.dump()).not.toMatch(/zorvak/i);
    expect(await ana.entities.list()).toMatchObject([{ name: "Dewi", attributes: { job: "surgeon" } }]);
    expect((await ana.memories.create("A new door", { id: "door" })).id).toBe("door");
  });

  it("deletes expired history only where the value does not need it", async () => {
    const model = scriptedModel(
      ["Django", "Rust"].map((skill) => ({ when: skill, profiles: { user: { skills: [skill] } } })),
    );
    const { store, clock, memory, ana } = await start({ model });
    await memory.configure({ retention: { revisionTtl: "30d" } });
    await ana.setProfile("user", { city: "Zorvak" });
    await ana.remember("I know Django");
    clock.advance("20d");
    await ana.setProfile("user", { city: "Lyon" });
    await ana.remember("I know Rust");
    clock.advance("20d");

    expect((await memory.maintain({ dryRun: true })).expired.revisions).toBe(1);
    expect((await memory.maintain()).expired.revisions).toBe(1);
    expect(await store.dump()).not.toContain("Zorvak");
    expect(await ana.history({ profile: "user", field: "skills" })).toHaveLength(1);
    await expect(ana.profile("user", { asOf: "2026-01-10" })).rejects.toMatchObject({ code: "history_expired" });
    clock.advance("100d");
    expect((await memory.maintain()).expired.revisions).toBe(0);
    expect(await ana.profile("user")).toEqual({ city: "Lyon", skills: ["Django", "Rust"] });
  });

  it("keeps the expired revision that a rollback restored", async () => {
    const { clock, memory, ana } = await start();
    const { id } = await ana.memories.create("I drink tea", { revisionTtl: "1d" });
    await ana.memories.update(id, { value: "I drink coffee", revisionTtl: "1d" });
    await ana.memories.rollback(id, (await ana.history({ memory: id }))[1].id);
    clock.advance("2d");
    expect((await memory.maintain()).expired.revisions).toBe(0);
    expect((await ana.memories.get(id)).value).toBe("I drink tea");
  });

  it("gives a program that lives for a moment its turn as it closes", async () => {
    const { store, clock, ana } = await start();
    await ana.record("ZORVAK", { ttl: "1h" });
    clock.advance("2h");
    await (await store.open({ clock, embedder: false, worker: true })).close();
    expect(await store.dump()).not.toContain("ZORVAK");
  });
});
