import { randomBytes } from "node:crypto";
import { ChromaQuotaExceededError } from "chromadb";
import { describe, expect, test } from "vitest";
import { chroma } from "../../src/integrations/chroma/index.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import { freshStore } from "../support/stores.ts";
import { chromaClient, chromaTexts, chromaUrl, handbook, watchedEmbedder } from "./support.ts";

const document = { id: "handbook.md", text: handbook };
const unusedName = () => `docs${randomBytes(4).toString("hex")}`;

describe.skipIf(!chromaUrl)("Chroma", () => {
  const theirs = hashEmbedder({ id: "theirs", dimensions: 64 });
  const generate = async (texts) => (await theirs.embed(texts)).map((vector) => Array.from(vector, (x) => 3 * x));

  test.each(["an embedder", "its embedding function"])("searches the user's own collection with %s", async (how) => {
    const embeddingFunction = how === "an embedder" ? null : { generate };
    const collection = await chromaClient().createCollection({ name: unusedName(), embeddingFunction });
    const documents = ["Descale the kettle monthly", "The toaster has six settings"];
    const metadatas = [{ product: "kettle" }, { product: "toaster" }];
    await collection.add({ ids: ["k", "t"], documents, metadatas, embeddings: await generate(documents) });
    const existing = { manuals: { collection, embedder: embeddingFunction ? undefined : theirs } };
    const memory = await freshStore("sqlite").open({ knowledge: chroma(chromaClient(), { existing }) });

    const [hit] = await memory.knowledge.search(documents[0]);
    expect(hit).toMatchObject({ id: "k", collection: "manuals", text: documents[0], metadata: metadatas[0] });
    expect(hit.similarity).toBeCloseTo(1, 3);
    expect(await memory.knowledge.search("kettle", { metadata: metadatas[1] })).toMatchObject([{ id: "t" }]);
    const context = await memory.scope({ user_id: "ana" }).context("descale kettle", { collections: ["manuals"] });
    expect(context.text).toContain(documents[0]);

    await expect(memory.knowledge.add("manuals", document)).rejects.toThrow("only searches");
    await expect(memory.knowledge.drop("manuals")).rejects.toThrow("only searches");
    await memory.banks.delete("default");
    expect(await collection.count()).toBe(2);
  });

  test("a passage with a rare word is a candidate, however many are nearer in meaning", async () => {
    const collection = await chromaClient().createCollection({ name: unusedName(), embeddingFunction: { generate } });
    const documents = [...Array.from({ length: 20 }, (_, i) => `Error ${i}`), "Replace the fuse on seeing ZX5531"];
    await collection.add({ ids: documents, documents });
    const find = chroma(chromaClient(), { existing: { codes: { collection } } }).existing.get("codes");
    const keysFor = async (words) =>
      (await find({ text: "error", words, count: 3, metadata: {} })).map(({ key }) => key);
    expect(await keysFor([])).not.toContain(documents.at(-1));
    expect(await keysFor(["zx5531"])).toContain(documents.at(-1));
  });

  test("a document is removed whole from a server that gives 300 records a request, as Chroma Cloud does", async () => {
    const client = chromaClient();
    const overQuota = () => Promise.reject(new ChromaQuotaExceededError("Quota exceeded"));
    async function getOrCreateCollection(options) {
      const collection = await client.getOrCreateCollection(options);
      return {
        add: (records) => (records.ids.length > 300 ? overQuota() : collection.add(records)),
        delete: (records) => (records.ids.length > 300 ? overQuota() : collection.delete(records)),
        get: ({ limit = 300, ...rest }) => (limit > 300 ? overQuota() : collection.get({ ...rest, limit })),
        query: (selection) => (selection.nResults > 300 ? overQuota() : collection.query(selection)),
      };
    }
    const { knowledge } = await freshStore("sqlite").open({ knowledge: chroma({ getOrCreateCollection }) });
    const name = unusedName();
    const text = Array.from({ length: 1000 }, (_, i) => `# Part ${i}\n\nThe valve ${i} is shut.`).join("\n\n");
    await knowledge.add(name, { id: "valves.md", text });
    expect(await chromaTexts(name)).toHaveLength(1000);
    expect((await knowledge.search("valve", { limit: 500 })).length).toBeGreaterThanOrEqual(300);
    await knowledge.remove(name, "valves.md");
    expect(await chromaTexts(name)).toEqual([]);
  });

  test("a process without the client neither searches nor orphans a collection", async () => {
    const store = freshStore("sqlite");
    await (await store.open({ knowledge: chroma(chromaClient()) })).knowledge.add(unusedName(), document);
    const plain = await store.open();
    await expect(plain.knowledge.search("days")).rejects.toMatchObject({ code: "missing_dependency" });
    await expect(plain.banks.delete("default")).rejects.toMatchObject({ code: "missing_dependency" });
  });

  test("reindex moves a collection into Chroma, to another embedder, and back", async () => {
    const store = freshStore("sqlite");
    const name = unusedName();
    const plain = await store.open({ embedder: false });
    await plain.knowledge.add(name, document);
    const first = await store.open({ knowledge: chroma(chromaClient()) });
    expect(await first.knowledge.reindex(name)).toEqual({ documents: 1 });
    expect(await chromaTexts(name)).toHaveLength(3);

    const second = await store.open({ knowledge: chroma(chromaClient()), embedder: theirs });
    await expect(second.knowledge.search("days")).rejects.toMatchObject({ code: "embedder_mismatch" });
    await second.knowledge.reindex(name);
    expect(await chromaTexts(name)).toHaveLength(3);
    expect((await second.knowledge.search("couriers"))[0].heading).toContain("Abroad");

    await plain.knowledge.reindex(name);
    expect((await plain.knowledge.search("couriers"))[0].heading).toContain("Abroad");
  });

  test("a failure is reported, keeps the stored version, and mends when the call is repeated", async () => {
    const client = chromaClient();
    const embedder = watchedEmbedder();
    let down = false;
    const flaky = {
      getOrCreateCollection: (options) =>
        down ? Promise.reject(new Error("No.")) : client.getOrCreateCollection(options),
    };
    const { knowledge } = await freshStore("sqlite").open({ knowledge: chroma(flaky), embedder });
    const name = unusedName();
    await knowledge.add(name, document);
    embedder.down = true;
    await expect(knowledge.add(name, { ...document, text: "New." })).rejects.toMatchObject({
      code: "embedder_unavailable",
    });
    embedder.down = false;
    down = true;
    await expect(knowledge.add(name, { ...document, text: "New." })).rejects.toMatchObject({
      code: "store_unavailable",
    });
    expect((await knowledge.get(name, document.id)).text).toBe(handbook);
    await expect(knowledge.remove(name, document.id)).rejects.toMatchObject({ code: "erasure_incomplete" });
    down = false;
    expect(await knowledge.search("couriers")).toEqual([]);
    await knowledge.remove(name, document.id);
    expect(await chromaTexts(name)).toEqual([]);
  });
});
