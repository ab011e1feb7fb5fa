import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { chroma } from "../../src/integrations/chroma/index.ts";
import { eachStore } from "../support/stores.ts";
import { chromaClient, chromaTexts, chromaUrl, handbook, watchedEmbedder } from "./support.ts";

const faq = { id: "faq.html", text: "<title>Questions</title><h2>Payment</h2><p>We accept bank transfers." };

for (const backend of ["built-in", "chroma"]) {
  describe.skipIf(backend === "chroma" && !chromaUrl)(backend, () => {
    eachStore("The knowledge base", ({ kind, fresh }) => {
      async function setUp(options = {}) {
        const store = fresh();
        const embedder = watchedEmbedder();
        const knowledge = backend === "chroma" ? chroma(chromaClient()) : undefined;
        const memory = await store.open({ embedder, knowledge, ...options });
        const name = `help${randomBytes(4).toString("hex")}`;
        const everything = async () => [await store.dump(), ...(knowledge ? await chromaTexts(name) : [])].join("\n");
        return { store, memory, embedder, name, everything, kb: memory.knowledge };
      }

      test("a hit cites its collection, document and heading", async () => {
        const { kb, name } = await setUp();
        const added = await kb.add(name, [{ id: "handbook.md", text: handbook, metadata: { team: "ops" } }, faq]);
        expect(added).toEqual([
          { id: "handbook.md", status: "added", chunks: 3, changed: 3 },
          { id: "faq.html", status: "added", chunks: 1, changed: 1 },
        ]);
        expect((await kb.search("courier delivering abroad"))[0]).toMatchObject({
          kind: "document",
          collection: name,
          id: "handbook.md",
          heading: "Handbook > Shipping > Abroad",
          text: "Couriers deliver to Indonesia in nine days.",
          metadata: { team: "ops" },
          similarity: expect.any(Number),
        });
        expect((await kb.search("payment"))[0]).toMatchObject({ id: "faq.html", title: "Questions" });
        expect(await kb.collections()).toEqual([{ name, backend, documents: 2 }]);
        expect(await kb.get(name, "handbook.md")).toMatchObject({ text: handbook, format: "markdown" });
        const first = await kb.list(name, { limit: 1 });
        const second = await kb.list(name, { cursor: first.next });
        expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(["faq.html", "handbook.md"]);
      });

      test("adding again embeds only what changed, and the old text is gone", async () => {
        const { kb, name, embedder, everything } = await setUp();
        await kb.add(name, { id: "handbook.md", text: handbook });
        embedder.texts.length = 0;
        expect(await kb.add(name, { id: "handbook.md", text: handbook })).toMatchObject([{ status: "unchanged" }]);
        const edited = { id: "handbook.md", text: handbook.replace("thirty", "sixty") };
        expect(await kb.add(name, edited)).toMatchObject([{ status: "updated", chunks: 3, changed: 1 }]);
        expect(await kb.add(name, { ...edited, metadata: { v: 2 } })).toMatchObject([
          { status: "updated", changed: 0 },
        ]);
        expect(embedder.texts).toEqual([expect.stringContaining("sixty")]);
        expect(await kb.search("days", { metadata: { v: 2 } })).toHaveLength(3);
        expect(await everything()).not.toContain("thirty");
      });

      test("metadata of any shape filters", async () => {
        const { kb, name } = await setUp();
        await kb.add(name, [
          { id: "a", text: "Tea is served.", metadata: { $plan: { tier: 1 }, lang: "en" } },
          { id: "b", text: "Tea is served.", metadata: { $plan: { tier: 2 }, lang: "en" } },
        ]);
        const hits = await kb.search("tea", { metadata: { $plan: { tier: 2 }, lang: "en" } });
        expect(hits.map(({ id }) => id)).toEqual(["b"]);
      });

      test("search and context draw on the chosen collections, and on no others", async () => {
        const { memory, kb, name } = await setUp();
        await kb.add(name, { id: "handbook.md", text: handbook });
        await kb.add(`${name}-staff`, { id: "staff", text: "Staff parcels go free." });
        const ana = memory.scope({ user_id: "ana" });
        const collections = [name];
        expect((await ana.search("parcels", { collections }))[0].id).toBe("handbook.md");
        await ana.record({ id: "e1", text: "My parcels were damaged." });
        expect((await ana.search("parcels")).map(({ id }) => id)).toEqual(["e1"]);
        const ids = (await ana.search("parcels", { collections })).map(({ id }) => id);
        expect(new Set(ids)).toEqual(new Set(["e1", "handbook.md"]));
        const { text } = await ana.context("Can unopened parcels be sent back?", { collections });
        expect(text).toMatch(/Handbook > Returns.*thirty days/);
        expect(text).not.toContain("Staff");
        expect(await memory.scopes()).toEqual([{ user_id: "ana" }]);
        await expect(ana.search("x", { collections: ["typo"] })).rejects.toMatchObject({ code: "not_found" });
        expect(await (await memory.banks.open("other")).knowledge.search("parcels")).toEqual([]);
      });

      test("a removed document is nowhere", async () => {
        const { store, kb, name, everything } = await setUp();
        await kb.add(name, [{ id: "handbook.md", text: handbook }, faq]);
        await kb.search("Indonesia");
        expect(await kb.remove(name, "handbook.md")).toEqual({ documents: 1 });
        expect(await kb.remove(name, "handbook.md")).toEqual({ documents: 0 });
        expect((await kb.search("Indonesia")).map(({ id }) => id)).not.toContain("handbook.md");
        expect(await everything()).not.toContain("Indonesia");
        expect(await everything()).toContain("transfers");
        const folder = dirname(store.location.store);
        for (const file of kind === "sqlite" ? readdirSync(folder) : []) {
          expect(readFileSync(join(folder, file)).includes("Indonesia")).toBe(false);
        }
      });

      test("dropping a collection or deleting its bank leaves nothing", async () => {
        const { memory, kb, name, everything } = await setUp();
        await kb.add(name, faq);
        await (await memory.banks.open("other")).knowledge.add(name, { id: "handbook.md", text: handbook });
        await memory.banks.delete("other");
        expect(await everything()).not.toContain("Indonesia");
        expect(await kb.search("transfers")).toHaveLength(1);
        expect(await kb.drop(name)).toEqual({ documents: 1 });
        expect(await everything()).not.toContain("transfers");
        expect(await kb.collections()).toEqual([]);
      });

      test("redaction runs before anything is stored or embedded", async () => {
        const { kb, name, embedder, everything } = await setUp({ redact: (text) => text.replaceAll("hunter2", "***") });
        await kb.add(name, { id: "a", title: "hunter2", text: "Log in with hunter2.", metadata: { key: "hunter2" } });
        expect((await kb.search("log in"))[0].text).toBe("Log in with ***.");
        expect((await everything()) + embedder.texts).not.toContain("hunter2");
      });

      test("keywords still find a passage while the embedder is down", async () => {
        const { store, kb, name, embedder } = await setUp();
        await kb.add(name, { id: "handbook.md", text: handbook });
        embedder.down = true;
        expect((await kb.search("COURIER"))[0].heading).toContain("Abroad");
        expect(store.errors).toMatchObject([{ code: "embedder_unavailable" }]);
      });

      test("of versions added at once, one stands whole", async () => {
        const { kb, name, everything } = await setUp();
        const versions = ["mango", "papaya", "durian"];
        await Promise.all(versions.map((fruit) => kb.add(name, { id: "a", text: `We sell ${fruit}.` })));
        const { text } = await kb.get(name, "a");
        expect((await kb.search("sell")).map((hit) => hit.text)).toEqual([text]);
        const held = await everything();
        expect(versions.filter((fruit) => held.includes(fruit))).toHaveLength(1);
      });

      test("one bad document stores none", async () => {
        const { kb, name } = await setUp();
        await expect(kb.add(name, [faq, { id: "b.html", text: "<p></p>" }])).rejects.toThrow('"b.html" has no text');
        expect(await kb.collections()).toEqual([]);
      });
    });
  });
}
