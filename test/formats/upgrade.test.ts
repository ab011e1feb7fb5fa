import { describe, expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { embedder, writtenAt } from "./contents.ts";
import { fixture, storeFrom } from "./restore.ts";

// The first release wrote these. In them, a turn dated 2062 outranks a later move, and Helen is still the manager
// although the fact was replaced.
eachStore(
  "what went stale in format 1",
  (stores) => {
    const options = (model) => ({ embedder, clock: manualClock(writtenAt), model });
    const sources = {
      "in a store": async (model) => (await storeFrom("1-stale", stores)).open(options(model)),
      async "in an export"(model) {
        const memory = await stores.open(options(model));
        expect((await memory.import(fixture("1-stale-export.jsonl"))).problems).toEqual([]);
        return memory;
      },
    };

    describe.each(Object.keys(sources))("%s", (source) => {
      const open = async (model = false) => {
        const memory = await sources[source](model);
        return { memory, ana: memory.scope({ user_id: "ana" }) };
      };
      const attributes = async (ana, name) => (await ana.entities.get(name)).attributes;

      it("counts a turn dated far ahead from its arrival, and keeps the time that it came with", async () => {
        const { ana } = await open();
        expect(await ana.profile("user")).toEqual({ city: "Nice" });
        const { items } = await ana.events.list();
        expect([items[0].id, items.at(-1).id]).toEqual(["nice", "oslo"]);
        expect(items.at(-1).time).toBe("2062-01-01T09:00:00.000Z");
      });

      it("lets an attribute go when the facts that share its quote have gone", async () => {
        const { ana } = await open();
        expect([await attributes(ana, "Helen"), await attributes(ana, "Raj")]).toEqual([{}, { relation: "manager" }]);
        expect(await ana.history({ entity: "Helen", field: "relation" })).toMatchObject([
          { value: "manager", current: false },
        ]);
        const [manager] = await ana.search("manager", { kinds: ["fact"] });
        await ana.memories.delete(manager.id);
        expect(await attributes(ana, "Raj")).toEqual({});
      });

      it("gives old facts their new parts on a redo", async () => {
        const fact = { text: "I have a peanut allergy", standing: true, cues: ["restaurant"] };
        const { memory, ana } = await open(scriptedModel([{ when: "peanut", facts: [fact] }]));
        await memory.relearn({ redo: true });
        await memory.settle();
        const [found] = await ana.search("restaurant", { kinds: ["fact"] });
        expect(await ana.memories.get(found.id)).toMatchObject({ text: fact.text, standing: true });
        expect(await ana.history({ memory: found.id })).toHaveLength(1);
      });
    });
  },
  { client: false },
);
