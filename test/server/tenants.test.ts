import { expect, it } from "vitest";
import { IngatError } from "../../src/index.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, freshStore } from "../support/stores.ts";
import { testApp } from "./support.ts";
import { ana, bob } from "./world.ts";

const [acme, globex] = [{ tenant: "acme" }, { tenant: "globex" }];

eachStore(
  "a tenant's key",
  ({ kind }) => {
    const serve = (options = {}) => testApp({}, { ...freshStore(kind).location, ...options });

    it("reads the collections that are shared with it, and cannot tell that there are others", async () => {
      const { call, keyFor } = await serve();
      for (const collection of ["help", "acme", "globex", "drafts"])
        await call("knowledge.add", { collection, documents: [{ id: "page", text: `Refunds, says ${collection}` }] });
      await call("knowledge.share", { collection: "help", readers: "all" });
      await call("knowledge.share", { collection: "acme", readers: [acme, bob] });
      await call("knowledge.share", { collection: "globex", readers: [globex] });
      expect((await call("knowledge.share", { collection: "absent", readers: "all" })).status).toBe(404);
      expect((await call("knowledge.share", { collection: "drafts", readers: [{}] })).status).toBe(400);
      const listed = (await call("knowledge.collections")).body;
      expect(listed.map(({ readers }) => readers)).toEqual([[acme, bob], undefined, [globex], "all"]);

      const scope = { ...acme, ...ana };
      const [admin, key, tenantless] = [await keyFor(), await keyFor({ scope }), await keyFor({ scope: ana })];
      const found = async (name, body, key) =>
        (await call(name, { query: "refunds", ...body }, { key })).body.map((hit) => hit.collection).sort();
      expect(await found("knowledge.search", {}, key)).toEqual(["acme", "help"]);
      expect(await found("knowledge.search", {}, tenantless)).toEqual(["help"]);
      expect(await found("search", { scope, collections: ["acme"] }, key)).toEqual(["acme"]);
      expect((await call("knowledge.collections", {}, { key })).body).toEqual(
        ["acme", "help"].map((name) => ({ name, backend: "built-in", documents: 1 })),
      );

      const reads = (collection) => [
        ["knowledge.get", { collection, id: "page" }],
        ["knowledge.list", { collection }],
        ["knowledge.search", { query: "refunds", collections: ["help", collection] }],
        ["context", { scope, query: "refunds", collections: [collection] }],
      ];
      const answers = (calls, sender = key) =>
        Promise.all(calls.map(([name, body]) => call(name, body, { key: sender })));
      const statuses = async (calls, sender) => (await answers(calls, sender)).map(({ status }) => status);
      const bodies = async (calls) => (await answers(calls)).map(({ body }) => body);
      expect(await statuses(reads("acme"))).toEqual([200, 200, 200, 200]);
      // It may name a scope of that tenant, but its limit does not say that it belongs there.
      expect(await statuses(reads("acme"), tenantless)).toEqual([403, 403, 403, 403]);
      expect(await statuses(reads("globex"))).toEqual([403, 403, 403, 403]);
      expect(await bodies(reads("drafts"))).toEqual(await bodies(reads("absent")));
      const writes = [
        ["knowledge.add", { collection: "acme", documents: [{ id: "page", text: "Mine" }] }],
        ["knowledge.remove", { collection: "acme", ids: ["page"] }],
        ["knowledge.share", { collection: "drafts", readers: "all" }],
      ];
      expect(await statuses(writes)).toEqual([403, 403, 403]);

      await call("knowledge.share", { collection: "acme", readers: [] }, { key: admin });
      await call("knowledge.drop", { collection: "help" }, { key: admin });
      await call("knowledge.add", { collection: "help", documents: [{ id: "page", text: "New" }] }, { key: admin });
      expect(await statuses([...reads("acme"), ...reads("help")])).toEqual(Array(8).fill(403));
    });

    it("sees its own token use, and sees and retries the failed jobs of narrower scopes", async () => {
      const error = new IngatError("model_unavailable", "Down");
      const { call, keyFor } = await serve({ model: scriptedModel([{ when: "hens", error }]), clock: manualClock() });
      const remember = (scope, text) => call("remember", { scope, events: [{ text }] });
      for (const scope of [{ ...acme, ...ana }, { ...acme, ...bob }, globex]) await remember(scope, "I keep bees");
      for (const scope of [{ ...acme, ...ana }, globex]) await remember(scope, "I keep hens");
      const calls = async (body, key) => (await call("status", body, { key })).body.usage.map((row) => row.calls);
      const [each] = await calls({ scope: globex });
      expect([await calls({}), await calls({ scope: { tenant: "unused" } })]).toEqual([[3 * each], []]);

      const [admin, key] = [await keyFor(), await keyFor({ scope: acme })];
      expect(await calls({ containing: acme }, key)).toEqual([2 * each]);
      const { jobs, pending } = (await call("status", { containing: acme }, { key })).body;
      expect([jobs, pending.jobs]).toMatchObject([[{ scope: { ...acme, ...ana }, state: "retrying" }], 1]);
      expect((await call("retry", { containing: acme }, { key })).body).toEqual({ jobs: 1 });
      for (const name of ["status", "retry"]) expect((await call(name, { containing: ana }, { key })).status).toBe(403);

      await call("scopes.forget", { containing: acme }, { key });
      expect([await calls({ containing: acme }, key), await calls({}, admin)]).toEqual([[], [3 * each]]);
    });

    it("is not named in the metrics, which count model calls, tokens, rejections and the oldest job's age", async () => {
      const clock = manualClock();
      const model = scriptedModel([{ when: "bees", facts: ["I own 9 yachts"] }]);
      const { app, call } = await serve({ model, clock });
      await call("remember", { scope: acme, events: [{ text: "I keep bees" }] });
      await call("record", { scope: acme, events: [{ text: "Later" }] });
      clock.advance("90s");
      const [usage] = (await call("status")).body.usage;
      const text = await (await app.request("/metrics")).text();
      expect(text.split("\n")).toEqual(
        expect.arrayContaining([
          `ingat_model_calls_total{model="${model.id}"} ${model.calls.length}`,
          `ingat_model_tokens_total{model="${model.id}",direction="input"} ${usage.inputTokens}`,
          "ingat_rejections_total 1",
          "ingat_oldest_job_age_seconds 90",
        ]),
      );
      expect(text).not.toContain("acme");
    });
  },
  { client: false },
);
