import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

const user = { user_id: "ana" };
const said = "Contact me by SMS";
const facts = async (scope) => (await scope.memories.list({ kinds: ["fact"] })).items;

eachStore(
  "known faults",
  ({ open, fresh }) => {
    it("makes one fact of simultaneous repeats from two processes", async () => {
      const store = fresh();
      const ana = (await store.open({ model: scriptedModel([{ when: said, facts: [said] }]), embedder: false })).scope(
        user,
      );
      const task = JSON.stringify({ location: store.location, said });
      const other = fork(new URL("repeater.js", import.meta.url), [task], { execArgv: ["--import", "tsx"] });
      onTestFinished(() => void other.kill());
      await once(other, "message");
      other.send("go");
      const [[code]] = await Promise.all([once(other, "exit"), ana.memories.create(said), ana.memories.create(said)]);
      const stored = await facts(ana);
      expect([code, stored.length]).toEqual([0, 1]);
      expect(await ana.history({ memory: stored[0].id })).toHaveLength(5);
    });

    it("makes one fact of simultaneous repeats on many connections", async () => {
      const ana = (await open()).scope(user);
      const fiveTimes = (write) => Promise.all(Array.from({ length: 5 }, write));
      // The scope and the connections exist beforehand, or making them would put the writes in a row.
      await fiveTimes(() => ana.record("Hello"));
      await fiveTimes(() => ana.memories.create(said));
      expect(await facts(ana)).toHaveLength(1);
    });

    it.each([
      ["answers 503", () => [{ when: "keep", error: "503" }]],
      ["never answers", () => new Promise(() => {})],
    ])("records and builds a context while the model %s", async (_, answer) => {
      const asked = gate();
      const model = scriptedModel(() => {
        asked.open();
        return answer();
      });
      const memory = await open({ model, worker: true, clock: manualClock() });
      const ana = memory.scope(user);
      await ana.record("I keep bees", { learn: { flush: "now" } });
      await asked.opened;
      await ana.record("I keep hens");
      expect((await ana.context("bees")).text).toContain("I keep bees");
      expect((await memory.status()).pending.events).toBe(2);
    });

    it("finds a word in a turn, a fact, a summary and an edited fact", async () => {
      const text = "My cat is called ZORVAK";
      const memory = await open({ model: scriptedModel([{ when: text, facts: [text] }]), embedder: false });
      await memory.configure({ retention: { keepTurns: true } });
      const ana = memory.scope(user);
      await ana.session("s").append(text);
      await ana.session("s").end({ wait: true });
      const { id } = await ana.memories.create("The hint is marmalade");
      await ana.memories.update(id, { value: "The hint is ZORVAK" });
      expect((await ana.search("ZORVAK")).map(({ kind }) => kind).sort()).toEqual(["event", "fact", "fact", "summary"]);
    });

    it("stores nothing from a worker whose job was taken over", async () => {
      const store = fresh();
      const [asked, thaw] = [gate(), gate()];
      const stalled = scriptedModel(async () => {
        asked.open();
        await thaw.opened;
        return [{ when: "Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } }];
      });
      const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };
      const a = await store.open({ clock: manualClock("2026-01-01T00:00Z"), model: stalled, profiles });
      await a.scope(user).record("I live in Lyon");
      const settling = a.settle();
      await asked.opened;
      const model = scriptedModel([{ when: "Lyon", facts: ["I live in Lyon"] }]);
      await (await store.open({ clock: manualClock("2026-01-01T00:01Z"), model })).settle();
      const finished = await a.scope(user).memories.list();
      thaw.open();
      await settling;
      expect(finished.items).toHaveLength(1);
      expect(await a.scope(user).memories.list()).toEqual(finished);
    });
  },
  { client: false },
);
