import { copyFileSync, readFileSync } from "node:fs";
import pg from "pg";
import { expect, it } from "vitest";
import { formatVersion } from "../../src/store/migrate.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { embedder, readEverything, writtenAt } from "./contents.ts";

const formats = Array.from({ length: formatVersion }, (_, index) => index + 1);

eachStore(
  "a store that an earlier release wrote",
  ({ kind, fresh }) => {
    async function restore(format) {
      const fixture = (ending) => new URL(`fixtures/${format}-${kind}.${ending}`, import.meta.url);
      const store = fresh();
      if (kind === "sqlite") copyFileSync(fixture("db"), store.location.store);
      else {
        // Opening any store installs pgvector, which a dump of one schema leaves out.
        await fresh().open();
        const client = new pg.Client(store.location.store);
        await client.connect();
        await client.query(
          readFileSync(fixture("sql"), "utf8").replaceAll("format_fixture", store.location.postgresSchema),
        );
        await client.end();
      }
      return { store, recorded: JSON.parse(readFileSync(fixture("json"), "utf8")) };
    }

    it.each(formats)("reads back whole from format %i", async (format) => {
      const { store, recorded } = await restore(format);
      // A later release may add fields, but may not change or drop one.
      expect(await readEverything(store.location, recorded)).toMatchObject(recorded.contents);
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
