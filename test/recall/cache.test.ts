import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { IndexCache } from "../../src/engine/search/index-cache.ts";
import { field, viewOf } from "../../src/recall/record.ts";
import { readEmbedders } from "../../src/store/search/embedders.ts";
import { readScopeState } from "../../src/store/search/versions.ts";
import { hashEmbedder, manualClock } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { ana, cosine, embedderOf, filler, ids, randomFrom, texts } from "./support.ts";

async function engineOn(store) {
  const runtime = await openRuntime({ ...store.location, model: false, embedder: hashEmbedder(), worker: false });
  onTestFinished(() => runtime.close());
  return runtime.engine;
}

eachStore(
  "the search index",
  ({ open, fresh }) => {
    it("sees what another process writes, edits and erases", async () => {
      const store = fresh();
      const [a, b] = [(await store.open()).scope(ana), (await store.open()).scope(ana)];
      await b.record({ id: "rent", text: "I rent in Depok" });
      expect(ids(await a.search("Depok"))).toEqual(["rent"]);
      const fact = await b.memories.create("I drive a Vespa");
      expect(texts(await a.search("Vespa"))[0]).toBe("I drive a Vespa");
      await b.memories.update(fact.id, { value: "I drive a Lambretta" });
      await b.forget({ events: ["rent"] });
      expect(texts(await a.search("Depok Vespa"))).toEqual(["I drive a Lambretta"]);
      await b.forget({ all: true });
      expect(await a.search("Lambretta")).toEqual([]);
      await b.record("I cycle now");
      expect(texts(await a.search("cycle"))).toEqual(["I cycle now"]);
    });

    it("answers from a cache that has caught up as from one loaded afresh", async () => {
      const store = fresh();
      const memory = await store.open();
      const text = fc.array(fc.constantFrom("tea", "bike", "rain", "cello", "Lyon"), { minLength: 1, maxLength: 4 });
      const action = fc.constantFrom("record", "record", "record", "fact", "edit", "delete", "forget");
      const steps = fc.array(fc.tuple(action, text, fc.nat()), { minLength: 15, maxLength: 25 });
      let run = 0;
      const property = fc.asyncProperty(steps, async (steps) => {
        const scope = memory.scope({ run: String(run++) });
        const [events, facts] = [[], []];
        for (const [action, words, n] of steps) {
          const text = `${words.join(" ")} n${events.length}f${facts.length}`;
          if (action === "record") events.push(...ids(await scope.record({ text, session: `s${n % 2}` })));
          if (action === "fact") facts.push((await scope.memories.create(text)).id);
          if (action === "edit" && facts.length) await scope.memories.update(facts[n % facts.length], { value: text });
          if (action === "delete" && facts.length) await scope.memories.delete(facts.splice(n % facts.length, 1)[0]);
          if (action === "forget" && events.length) await scope.forget({ events: events.splice(n % events.length, 1) });
          await scope.search("tea");
        }
        const cold = await store.open();
        const answer = async (scope) =>
          (await scope.search("tea in Lyon", { limit: 50 })).map(({ id, score }) => [id, score.toFixed(4)]).sort();
        expect(await answer(scope)).toEqual(await answer(cold.scope(scope.scope)));
        await cold.close();
      });
      await fc.assert(property, { seed: 5, numRuns: 4, endOnFailure: true });
    });

    it("equals exact search, for a small user beside a large one too", async () => {
      const vectorOf = (text) => {
        const random = randomFrom(Number(text.slice(1)));
        return Array.from({ length: 50 }, () => random() + (text[0] === "f" ? -0.2 : 0.5));
      };
      const memory = await open({ embedder: embedderOf(50, vectorOf) });
      const rows = (letter, count) => Array.from({ length: count }, (_, i) => `${letter}${i}`);
      const users = { crowd: rows("n", 2500), lea: rows("f", 8) };
      for (const [user_id, lines] of Object.entries(users))
        await memory.scope({ user_id }).record(lines, { learn: false });
      await memory.settle();
      for (const [user_id, lines] of Object.entries(users)) {
        for (const query of ["q9001", "q9002", "q9003"]) {
          const exact = lines
            .map((text) => [text, cosine(vectorOf(text), vectorOf(query))])
            .sort((a, b) => b[1] - a[1]);
          const hits = await memory.scope({ user_id }).search(query, { limit: 5 });
          expect(texts(hits)).toEqual(exact.slice(0, 5).map(([text]) => text));
          expect(hits[0].similarity).toBeCloseTo(exact[0][1], 5);
        }
      }
    });

    it("keeps archived rows out of the active cache, finds them on request, and takes them back", async () => {
      const store = fresh();
      const scope = (await store.open()).scope(ana);
      await scope.record(["The old boiler leaks", ...filler(200)]);
      expect(texts(await scope.search("boiler"))[0]).toBe("The old boiler leaks");
      const engine = await engineOn(store);
      const move = (state, count) =>
        engine.store.transaction(async (tx) => {
          const events = await tx
            .updateTable("events")
            .set({ state })
            .where("sequence", "<=", count)
            .returningAll()
            .execute();
          await engine.index.put(tx, events[0].scope_pk, { events });
        });
      // One removal is caught up with; two hundred are more than the log keeps.
      for (const count of [1, 200]) {
        await move("archived", count);
        expect(await scope.search("boiler", { limit: 1000 })).toHaveLength(201 - count);
        const [hit] = await scope.search("boiler", { archived: true });
        expect(hit).toMatchObject({ text: "The old boiler leaks", archived: true, similarity: expect.any(Number) });
        await move("active", count);
        expect(texts(await scope.search("boiler"))[0]).toBe("The old boiler leaks");
      }
    });

    it("stays within its budget, and loads an evicted scope again", async () => {
      const store = fresh();
      const memory = await store.open();
      for (let i = 0; i < 6; i++) await memory.scope({ n: String(i) }).record(filler(100 + i));
      const engine = await engineOn(store);
      const [embedder] = await readEmbedders(engine.store.db);
      const cache = new IndexCache(engine.store, 200_000);
      for (const i of [0, 1, 2, 3, 4, 5, 0]) {
        const state = await readScopeState(engine.store, { bank: "default", key: `{"n":"${i}"}` });
        expect(await cache.use([state], embedder, ([index]) => index.entries)).toBe(100 + i);
        expect(cache.bytes).toBeGreaterThan(0);
        expect(cache.bytes).toBeLessThanOrEqual(200_000);
      }
    });

    it("analyses again the entries of another analyser version", async () => {
      const store = fresh();
      await (await store.open()).scope(ana).record({ text: "We hiked up Rinjani", metadata: { trip: 1 } });
      const { db } = (await engineOn(store)).store;
      const { record } = await db.selectFrom("search_entries").select("record").executeTakeFirst();
      viewOf(record).setUint32(field.analyser, 999, true);
      record.fill(7, record.length - 5 * viewOf(record).getUint32(field.termCount, true));
      await db.updateTable("search_entries").set({ record }).execute();
      const scope = (await store.open({ embedder: false })).scope(ana);
      expect(await scope.search("hiking", { metadata: { trip: 1 } })).toHaveLength(1);
    });

    it("gives the entries of an older release their statements and terms, unasked", async () => {
      const store = fresh();
      const turn = "Thanks. I keep bees on the roof. Any tips?";
      await (await store.open()).scope(ana).record([turn, "Я купил собаку"]);
      const { db } = (await engineOn(store)).store;
      const read = () =>
        db
          .selectFrom("search_entries")
          .innerJoin("search_codes", "entry_pk", "pk")
          .select(["pk", "record", "codes"])
          .orderBy("pk")
          .execute();
      const current = await read();
      for (const { pk, record, codes } of await read()) {
        viewOf(record).setUint32(field.analyser, 1, true);
        await db.updateTable("search_entries").set({ record }).where("pk", "=", pk).execute();
        await db
          .updateTable("search_codes")
          .set({ codes: codes.subarray(0, 260) })
          .where("entry_pk", "=", pk)
          .execute();
      }
      await db.updateTable("search_scopes").set({ outdated: 1 }).execute();
      const memory = await store.open();
      expect(texts(await memory.scope(ana).search("собака"))[0]).toBe("Я купил собаку");
      await memory.settle();
      expect(await read()).toEqual(current);
      expect(await db.selectFrom("search_scopes").select("outdated").execute()).toEqual([{ outdated: 0 }]);
    });

    it("leaves no row of an erased event", async () => {
      const store = fresh();
      const scope = (await store.open()).scope(ana);
      await scope.record({ id: "code", text: "The locker code is 7Q2K" });
      await scope.forget({ events: ["code"] });
      const { db } = (await engineOn(store)).store;
      for (const table of ["search_entries", "search_codes", "search_vectors"]) {
        expect(await db.selectFrom(table).selectAll().execute(), table).toEqual([]);
      }
    });

    it("notes a recall without writing, and writes it when flushed", async () => {
      const store = fresh();
      const clock = manualClock();
      const memory = await store.open({ clock, embedder: false });
      await memory.scope(ana).record(["I keep bees", "It rained"]);
      const recorded = clock.now();
      const { db } = (await engineOn(store)).store;
      const ages = async () =>
        (await db.selectFrom("events").select("recalled_at").orderBy("pk").execute()).map(
          (row) => row.recalled_at - recorded,
        );
      clock.advance(5000);
      await memory.scope(ana).search("bees");
      expect(await ages()).toEqual([0, 0]);
      await memory.close();
      expect(await ages()).toEqual([5000, 0]);
    });
  },
  { client: false },
);
