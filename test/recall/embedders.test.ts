import { expect, it, onTestFinished, vi } from "vitest";
import { Batcher } from "../../src/engine/search/embed.ts";
import { ModelHealth } from "../../src/engine/search/model-health.ts";
import { reembed } from "../../src/engine/search/reembed.ts";
import { resolveEmbedder } from "../../src/models/index.ts";
import { encodeRecord } from "../../src/recall/record.ts";
import { openStore } from "../../src/store/open.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";
import { ana, filler, moodyEmbedder, texts } from "./support.ts";

async function reembedding(store, embedder, options = {}) {
  const opened = await openStore(store.location);
  onTestFinished(() => opened.close());
  return reembed({ store: opened, embedder: resolveEmbedder(embedder), ...options });
}

const similarityOf = async (memory, query) => (await memory.scope(ana).search(query))[0].similarity;

eachStore("the embedder", ({ fresh }) => {
  it("can be down: writes are found by keyword, it is reported once, and they are embedded later", async () => {
    const store = fresh();
    const moody = moodyEmbedder();
    const memory = await store.open({ embedder: moody.embedder });
    const scope = memory.scope(ana);
    moody.before = () => Promise.reject(new Error("503"));
    for (const text of ["I keep bees", "I sell honey"]) {
      await scope.record(text);
      expect(texts(await scope.search(text, { minSimilarity: 0.5 }))).toEqual([text]);
    }
    await memory.settle();
    expect(store.errors).toMatchObject([{ code: "embedder_unavailable", message: expect.stringContaining("503") }]);
    expect((await memory.status()).unembedded).toBe(2);

    moody.before = async () => {};
    await memory.settle();
    expect((await memory.status()).unembedded).toBe(0);
    expect(await similarityOf(memory, "I keep bees")).toBeCloseTo(1);
  });

  it("can hang without stopping a write, a search or closing", async () => {
    const store = fresh();
    const moody = moodyEmbedder();
    moody.before = () => new Promise(() => {});
    const memory = await store.open({ embedder: moody.embedder });
    const scope = memory.scope(ana);
    const [, first] = await Promise.all([scope.record("I keep bees"), scope.search("nothing")]);
    expect(first).toEqual([]);
    for (let i = 0; i < 20; i++) expect(texts(await scope.search("bees"))).toEqual(["I keep bees"]);
    await memory.close();
    expect(store.errors).toMatchObject([{ code: "embedder_unavailable" }]);
  });

  it("can refuse one text without holding up the others", async () => {
    const store = fresh();
    const moody = moodyEmbedder();
    moody.before = async (texts, { purpose }) => {
      if (purpose === "document" && texts.some((text) => text.includes("poison"))) throw new Error("400");
    };
    const memory = await store.open({ embedder: moody.embedder });
    await memory.scope(ana).record([...filler(5, "poison"), ...filler(100)]);
    await memory.settle();
    expect((await memory.status()).unembedded).toBe(5);
    expect(texts(await memory.scope(ana).search("poison"))[0]).toContain("poison");
    expect(store.errors).toHaveLength(1);
  });

  it("gets smaller calls when it cannot finish large ones, and what it finished is kept", async () => {
    const store = fresh();
    const moody = moodyEmbedder();
    const embedded = () => moody.documents.filter((text) => text !== "hello");
    moody.before = async (texts) => {
      if (texts.length > 3) throw new Error("timed out");
      if (embedded().length >= 20) throw new Error("503");
    };
    const memory = await store.open({ embedder: moody.embedder });
    await memory.scope(ana).record(filler(40));
    await memory.settle();
    expect((await memory.status()).unembedded).toBeLessThanOrEqual(20);
    moody.before = async () => {};
    await memory.settle();
    expect(embedded().sort()).toEqual(filler(40).sort());
  });

  it("stores no vector for a text that was erased while it was being embedded", async () => {
    const store = fresh();
    const moody = moodyEmbedder();
    const [asked, answer] = [gate(), gate()];
    moody.before = () => {
      asked.open();
      return answer.opened;
    };
    const memory = await store.open({ embedder: moody.embedder });
    const recording = memory.scope(ana).record({ id: "code", text: "The locker code is 7Q2K" });
    await asked.opened;
    await (await store.open({ embedder: false })).scope(ana).forget({ events: ["code"] });
    answer.open();
    await recording;
    await memory.settle();
    expect(await store.dump()).not.toContain("7Q2K");
    expect(store.errors).toEqual([]);
  });

  it("is remembered: another one is refused, with the command that changes it", async () => {
    const store = fresh();
    const memory = await store.open({ embedder: hashEmbedder({ dimensions: 64 }) });
    await memory.scope(ana).record("I keep bees");
    for (const other of [{ dimensions: 32 }, { id: "other", dimensions: 64 }]) {
      await expect(store.open({ embedder: hashEmbedder(other) })).rejects.toMatchObject({
        code: "embedder_mismatch",
        message: expect.stringContaining("ingat reembed"),
      });
    }
    expect(await (await store.open({ embedder: false })).scope(ana).search("bees")).toHaveLength(1);

    await memory.scope(ana).forget({ all: true });
    const emptied = await store.open({ embedder: hashEmbedder({ dimensions: 32 }) });
    await emptied.scope(ana).record("I sell honey");
    expect(await similarityOf(emptied, "I sell honey")).toBeCloseTo(1);
  });

  it("is one and the same when two processes start on an empty store with different ones", async () => {
    const store = fresh();
    const [first, second] = [await store.open(), await store.open({ embedder: hashEmbedder({ id: "other" }) })];
    await first.scope(ana).record("I keep bees");
    await second.scope(ana).record("I sell honey");
    expect(await similarityOf(second, "honey")).toBeUndefined();
    expect(store.errors).toMatchObject([{ code: "embedder_mismatch" }]);
    await first.settle();
    expect(await similarityOf(first, "I sell honey")).toBeCloseTo(1);
  });
});

it.each([undefined, 600_000])("embeds everything with a slow embedder whose own limit is %s ms", async (timeoutMs) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const moody = moodyEmbedder();
  const msPerText = timeoutMs ? 70_000 : 1000;
  moody.before = (texts) => new Promise((resolve) => setTimeout(resolve, msPerText * texts.length));
  const health = new ModelHealth(
    new AbortController().signal,
    () => {},
    (cause) => cause,
  );
  const batcher = new Batcher({ ...resolveEmbedder(moody.embedder), timeoutMs }, health);
  const record = encodeRecord({ kind: "document", pk: 1, text: "", time: 0 });
  const sizes = [];
  const run = async () => {
    for await (const { embedded } of batcher.embed(filler(64).map((text, pk) => ({ pk, text, record }))))
      sizes.push(embedded.length);
  };
  let running = true;
  const finished = run().finally(() => {
    running = false;
  });
  while (running) await vi.advanceTimersByTimeAsync(msPerText);
  await finished;
  expect(moody.documents).toEqual(filler(64));
  expect(Math.max(...sizes.slice(1))).toBeLessThanOrEqual(5);
});

eachStore("what is embedded", ({ open }) => {
  it("is a user's turn and its statements, before an outline of each long reply", async () => {
    const moody = moodyEmbedder();
    const memory = await open({ embedder: moody.embedder });
    const reply = { role: "assistant", text: filler(100).join(" ") };
    const turn = "Thanks. I keep bees on the roof. Any tips?";
    await memory.scope(ana).record([...Array(70).fill(reply), turn]);
    await memory.settle();
    expect(moody.documents.slice(0, 2)).toEqual([turn, "I keep bees on the roof."]);
    expect(moody.documents).toHaveLength(72);
    expect(moody.documents[2].length).toBeLessThan(reply.text.length / 5);
    expect((await memory.scope(ana).search("p99"))[0].role).toBe("assistant");
  });
});

eachStore("reembed", ({ fresh }) => {
  it("resumes, keeps the store searchable, and switches every process", async () => {
    const store = fresh();
    const old = await store.open();
    await old.scope(ana).record(["I keep bees", ...filler(299)]);
    await old.settle();
    const moody = moodyEmbedder({ id: "new", dimensions: 40 });
    const stop = new AbortController();
    const stopEarly = ({ done }) => done > 0 && stop.abort();
    await expect(
      reembedding(store, moody.embedder, { signal: stop.signal, onProgress: stopEarly }),
    ).rejects.toMatchObject({
      code: "aborted",
    });
    await old.scope(ana).record("I sell honey");
    expect(await similarityOf(old, "I keep bees")).toBeCloseTo(1);
    expect(await similarityOf(old, "I sell honey")).toBeCloseTo(1);
    await expect(store.open({ embedder: moody.embedder })).rejects.toMatchObject({ code: "embedder_mismatch" });

    const onProgress = vi.fn();
    const result = await reembedding(store, moody.embedder, { onProgress });
    expect(result).toMatchObject({ embedder: "new", dimensions: 40, refused: 0 });
    expect(result.embedded).toBeLessThan(301);
    expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ done: 301, total: 301 }));

    await old.scope(ana).record("I make candles");
    expect(await similarityOf(old, "bees")).toBeUndefined();
    expect(store.errors).toMatchObject([{ code: "embedder_mismatch" }]);
    const renewed = await store.open({ embedder: moody.embedder });
    await renewed.settle();
    for (const text of ["I keep bees", "I sell honey", "I make candles"]) {
      expect(await similarityOf(renewed, text)).toBeCloseTo(1);
    }
    const opened = await openStore(store.location);
    onTestFinished(() => opened.close());
    expect(await opened.db.selectFrom("search_vectors").select("embedder_pk").distinct().execute()).toHaveLength(1);
  });

  it("can be given up for the old embedder without embedding anything again", async () => {
    const store = fresh();
    const memory = await store.open();
    await memory.scope(ana).record(filler(300));
    await memory.settle();
    const moody = moodyEmbedder({ id: "new" });
    moody.before = async () => {
      if (moody.documents.length > 100) throw new Error("quota");
    };
    await expect(reembedding(store, moody.embedder)).rejects.toMatchObject({ code: "embedder_unavailable" });
    expect(await reembedding(store, hashEmbedder())).toMatchObject({ embedded: 0 });
    expect(await similarityOf(memory, filler(1)[0])).toBeCloseTo(1);
  });

  it("gives vectors to a store that was written with no embedder", async () => {
    const store = fresh();
    await (await store.open({ embedder: false })).scope(ana).record("I keep bees");
    expect(await reembedding(store, hashEmbedder())).toMatchObject({ embedded: 1, reanalysed: 0 });
    expect(await similarityOf(await store.open(), "I keep bees")).toBeCloseTo(1);
  });
});
