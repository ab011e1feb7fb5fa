import { expect, it, onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { HitReader } from "../../src/engine/search/found.ts";
import { openStore } from "../../src/store/open.ts";
import { eachStore } from "../support/stores.ts";
import { ana, texts } from "./support.ts";

/** Parents come before their children. */
const tables = ["scopes", "scope_pairs", "events", "search_scopes", "search_entries", "search_codes", "search_vectors"];

/** Copies the tables, and returns a way to put them back with their key counters, as restoring a dump does. */
async function dump({ location }) {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  const copies = await Promise.all(tables.map((table) => store.db.selectFrom(table).selectAll().execute()));
  return async () => {
    await store.db.deleteFrom("scopes").execute();
    for (const [i, table] of tables.entries()) {
      await store.db.insertInto(table).values(copies[i]).execute();
      if (!copies[i][0].pk) continue;
      const last = Math.max(...copies[i].map(({ pk }) => pk));
      if (store.kind === "sqlite")
        await store.db.updateTable("sqlite_sequence").set({ seq: last }).where("name", "=", table).execute();
      else await store.query(`select setval(pg_get_serial_sequence('${store.table(table)}', 'pk'), ${last})`, []);
    }
  };
}

eachStore(
  "a store that goes back under a running process",
  ({ fresh }) => {
    it.each([0, 1, 2])("gives each user their own turns, with %i written since", async (count) => {
      const store = fresh();
      const memory = await store.open();
      await memory.scope(ana).record("My bank is Monzo");
      const restore = await dump(store);
      await memory.scope(ana).record("My bank card is blue");
      await memory.scope(ana).search("bank");
      await restore();
      await memory.scope({ user_id: "bob" }).record("My bank PIN is 4417");
      const later = ["I left that bank", "The bank called"].slice(0, count);
      for (const text of later) await memory.scope(ana).record(text);
      const own = ["My bank is Monzo", ...later].sort();
      expect(texts(await memory.scope(ana).search("bank")).sort()).toEqual(own);
      expect(texts((await memory.scope(ana).context("bank", { recent: 0 })).items).sort()).toEqual(own);
    });

    it("does not take a new scope for the one that had its key", async () => {
      const store = fresh();
      const memory = await store.open();
      await memory.scope({ user_id: "cy" }).record("Hello");
      const restore = await dump(store);
      await memory.scope(ana).record("I keep bees");
      await memory.scope(ana).search("bees");
      await restore();
      const bob = memory.scope({ user_id: "bob" });
      await bob.record("I sell honey");
      expect((await bob.search("honey", { explain: true }))[0].explanation.parts.keyword).toBeGreaterThan(0);
    });

    it("reads no row of another scope, whatever key the index gives", async () => {
      const store = fresh();
      const memory = await store.open();
      await memory.scope(ana).record("I keep bees");
      await memory.scope({ user_id: "bob" }).record("My PIN is 4417");
      await memory.scope({ user_id: "bob" }).memories.create("My PIN is 4417");
      const runtime = await openRuntime({ ...store.location, model: false, embedder: false, worker: false });
      onTestFinished(() => runtime.close());
      const candidates = ["event", "fact"].flatMap((kind) => [1, 2].map((pk) => ({ kind, pk })));
      const found = await new HitReader({ engine: runtime.engine, bank: "default", scope: ana }).candidates(
        candidates,
        "",
      );
      expect(found.map(({ hit }) => hit.text)).toEqual(["I keep bees"]);
    });
  },
  { client: false },
);
