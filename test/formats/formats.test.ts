import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { formatVersion } from "../../src/store/migrate.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { embedder, readEverything, readScope, writtenAt } from "./contents.ts";
import { fixture, storeFrom } from "./restore.ts";

const formats = Array.from({ length: formatVersion }, (_, index) => index + 1);

eachStore(
  "a store that an earlier release wrote",
  ({ kind, fresh }) => {
    async function restore(format) {
      const store = await storeFrom(format, { kind, fresh });
      return { store, recorded: JSON.parse(readFileSync(fixture(`${format}-${kind}.json`), "utf8")) };
    }

    it.each(formats)("reads back whole from format %i", async (format) => {
      const { store, recorded } = await restore(format);
      // A later release may add fields, but may not change or drop one.
      expect(await readEverything(store.location, recorded)).toMatchObject(recorded.contents);
    });

    it.each(formats)("reads back whole from an export of version %i", async (version) => {
      const memory = await fresh().open({ embedder, clock: manualClock(writtenAt) });
      expect((await memory.import(fixture(`${version}-export.jsonl`))).problems).toEqual([]);
      const { scopes } = JSON.parse(readFileSync(fixture(`${version}-sqlite.json`), "utf8")).contents.banks[0];
      for (const recorded of scopes) expect(await readScope(memory.scope(recorded.scope))).toMatchObject(recorded);
    });

    it.each(formats)("goes on working from format %i", async (format) => {
      const { store } = await restore(format);
      const model = scriptedModel([{ when: "bees", facts: ["I keep bees"] }]);
      const memory = await store.open({ embedder, model, clock: manualClock(writtenAt) });
      const ana = memory.scope({ user_id: "ana" });
      const best = async (query, options) => (await ana.search(query, options))[0]?.text;
      expect(await best("汤圆")).toBe("我的狗叫汤圆");
      expect(await best("I drink tea", { minSimilarity: 0.9 })).toBe("I drink tea");
      expect(await best("adopted", { archived: true, kinds: ["event"] })).toBe("I adopted Miso");
      expect(await best("parcels", { collections: ["handbook"], kinds: ["document"] })).toContain("30 days");
      expect(await ana.record({ id: "secret", text: "My locker code is 7Q2K" })).toEqual([
        { id: "secret", status: "erased" },
      ]);

      await memory.retry();
      expect(await memory.settle()).toMatchObject({ pending: { jobs: 0 }, failed: { jobs: 0 } });
      expect(await best("bees", { kinds: ["fact"] })).toBe("I keep bees");
      await ana.forget({ events: ["nimes"] });
      expect(await ana.profile("user")).toEqual({ city: "Lyon", pets: ["Miso"] });
      expect(store.errors).toEqual([]);
    });
  },
  { client: false },
);
