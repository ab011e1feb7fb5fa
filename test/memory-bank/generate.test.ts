import { expect, it, vi } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { gate } from "../support/stores.ts";
import { ana, budi, eachServer, idOf, profileConfig, rules, said, turn } from "./support.ts";

const contents = (...texts) => ({ scope: ana, directContentsSource: { events: texts.map((text) => said(text)) } });
const text = (value) => ({ stringValue: value });
const summary = (generated) => generated.map(({ action, memory }) => `${action} ${memory.fact}`);

function heldModel() {
  const { opened, open } = gate();
  return { model: scriptedModel(() => opened.then(() => rules)), open };
}

eachServer("Memory Bank's generate", (start) => {
  it("creates, updates, confirms and deletes", async () => {
    const { api, generate, clock, facts } = await start();
    const [created] = await generate("I live in Lyon");
    expect(created).toEqual({ action: "CREATED", memory: expect.objectContaining({ fact: "I live in Lyon" }) });
    const { name } = created.memory;
    expect(await generate("I live in Lyon", { revisionLabels: { run: "2" } })).toMatchObject([
      { action: "UPDATED", memory: { name } },
    ]);
    clock.advance("1s");
    const [moved] = await generate("I moved to Nice");
    expect(moved).toMatchObject({ action: "UPDATED", memory: { name, fact: "I moved to Nice" } });
    expect(await api.get(moved.previousRevision)).toMatchObject({
      labels: { run: "2" },
      extractedMemories: [{ fact: "I live in Lyon" }],
    });
    const [kayak] = await generate("I own a kayak");
    expect(await generate("I sold the kayak")).toEqual([
      { action: "DELETED", memory: { name: kayak.memory.name }, previousRevision: expect.any(String) },
    ]);
    expect([await generate("Good morning"), await facts()]).toEqual([[], ["I moved to Nice"]]);
  });

  it.each(["generate", "ingestEvents"])("%s knows a conversation that is resent with no ids", async (verb) => {
    const { api, bank, memory } = await start();
    const own = memory.scope(ana);
    const send = (...texts) => {
      const events = texts.map((text, n) => ({ content: { role: n % 2 ? "model" : "user", parts: [{ text }] } }));
      return api.post(`${bank}/memories:${verb}`, { scope: ana, directContentsSource: { events } });
    };
    const stored = async () => (await own.events.list()).items.map(({ text }) => text).reverse();
    await send("Hello", "Hi", "My PIN is 4417", "Noted");
    await own.forget({ text: "4417" });
    await send("Hello", "Hi", "My PIN is 4417", "Noted", "Hello", "Hi");
    expect(await stored()).toEqual(["Hello", "Hi", "Noted", "Hello", "Hi"]);
    await send("Hello", "Welcome back");
    await send("Hello");
    await send("Hello");
    expect((await stored()).slice(5)).toEqual(["Hello", "Welcome back", "Hello", "Hello"]);
  });

  it("keeps a profile whose fields are memories with revisions", async () => {
    const { api, bank, generate, retrieve, facts } = await start({ config: profileConfig });
    await generate("I live in Lyon");
    await generate("I moved to Nice");
    expect(await api.post(`${bank}/memories:retrieveProfiles`, { scope: ana })).toEqual({
      profiles: { user: { schemaId: "user", profile: { city: "Nice" } } },
    });
    const memoryTypes = ["STRUCTURED_PROFILE"];
    const [{ memory }, ...others] = await retrieve({ memoryTypes });
    expect([memory.structuredContent, memory.fact, others]).toEqual([
      { schemaId: "user", data: { city: "Nice" } },
      undefined,
      [],
    ]);
    expect((await api.get(`${memory.name}/revisions`)).memoryRevisions).toMatchObject([
      { structuredData: { city: "Nice" }, extractedMemories: [{ structuredData: { city: "Nice" } }] },
      { structuredData: { city: "Lyon" } },
    ]);
    expect(await retrieve({ memoryTypes, similaritySearchParams: { searchQuery: "city" } })).toMatchObject([
      { memory },
    ]);
    expect(await facts()).toEqual(["I moved to Nice"]);
  });

  it("applies each metadata strategy", async () => {
    const { generate } = await start();
    const metadataAfter = async (metadata, metadataMergeStrategy) => {
      const [{ action, memory }] = await generate("I like tea", { metadata, metadataMergeStrategy });
      return [action, Object.keys(memory.metadata).join("")];
    };
    expect(await metadataAfter({ a: text("1") })).toEqual(["CREATED", "a"]);
    expect(await metadataAfter({ b: text("1") })).toEqual(["UPDATED", "ab"]);
    expect(await metadataAfter({ c: text("1") }, "OVERWRITE")).toEqual(["UPDATED", "c"]);
    expect(await metadataAfter({ d: text("1") }, "REQUIRE_EXACT_MATCH")).toEqual(["CREATED", "d"]);
    expect(await metadataAfter({ c: text("1") }, "REQUIRE_EXACT_MATCH")).toEqual(["UPDATED", "c"]);
  });

  it("narrows to topics, skips consolidation, and follows the bank's customization and TTLs", async () => {
    const customizationConfigs = [{ scopeKeys: ["team"], disableNaturalLanguageMemories: true }];
    const ttlConfig = { granularTtlConfig: { generateCreatedTtl: "60s" } };
    const { generate } = await start({ config: { customizationConfigs, ttlConfig } });
    const allowedTopics = [{ managedMemoryTopic: "USER_PREFERENCES" }];
    expect(await generate("I like tea and I own a kayak", { allowedTopics })).toMatchObject([
      { memory: { fact: "I like tea", topics: allowedTopics, expireTime: "2026-01-01T00:01:00.000Z" } },
    ]);
    expect(summary(await generate("I like tea", { disableConsolidation: true }))).toEqual(["CREATED I like tea"]);
    expect(await generate("I like tea", { scope: { ...ana, team: "a" } })).toEqual([]);
  });

  it("consolidates direct memories as written, each with its topics", async () => {
    const { api, bank, create } = await start();
    await create("Invoice 5531 is paid");
    const topics = [{ customMemoryTopicLabel: "billing" }];
    const body = (directMemories) => ({ scope: ana, direct_memories_source: { direct_memories: directMemories } });
    const { response } = await api.post(
      `${bank}/memories:generate`,
      body([{ fact: "Invoice 5531 is paid" }, { fact: "Pays by card", topics }]),
    );
    expect(summary(response.generatedMemories)).toEqual(["UPDATED Invoice 5531 is paid", "CREATED Pays by card"]);
    expect(response.generatedMemories.map(({ memory }) => memory.topics)).toEqual([undefined, topics]);
    for (const bad of [
      body(Array(6).fill({ fact: "x" })),
      { ...body([]), ...contents("x") },
      { scope: ana },
      { directContentsSource: {} },
    ]) {
      expect(await api.refusal("POST", `${bank}/memories:generate`, bad)).toMatch(/^INVALID_ARGUMENT/);
    }
  });

  it("keeps the parts that it cannot read, and learns from no thought or tool call", async () => {
    const { generate, memory } = await start();
    const parts = [
      { text: "I like tea" },
      { text: "I own a kayak", thought: true },
      { inline_data: { mime_type: "image/png", data: "a-_b" } },
      { fileData: { fileUri: "gs://bucket/a.png" } },
      { function_call: { name: "f", args: { user_note: "I live in Lyon" } } },
    ];
    expect(summary(await generate("", { directContentsSource: { events: [{ content: { parts } }] } }))).toEqual([
      "CREATED I like tea",
    ]);
    const [event] = (await memory.scope(ana).events.list()).items;
    expect(event.payload.content.parts.slice(2)).toEqual([
      { inlineData: { mimeType: "image/png", data: "a+/b" } },
      parts[3],
      { functionCall: parts[4].function_call },
    ]);
  });

  it("learns from a stretch of a session, and answers again for one that it has learned", async () => {
    const { api, bank, memory, facts } = await start();
    const session = (await api.post(`${bank}/sessions`, { userId: "ana" })).response.name;
    await api.post(`${session}:appendEvent`, turn("I like tea", "2025-01-01T00:00:00Z"));
    await api.post(`${session}:appendEvent`, turn("I own a kayak", "2025-01-02T00:00:00Z"));
    await memory.settle();
    expect(await facts()).toEqual([]);
    const generate = async (source, fields) =>
      (await api.post(`${bank}/memories:generate`, { vertexSessionSource: { session, ...source }, ...fields })).response
        .generatedMemories;
    expect(summary(await generate({ startTime: "2025-01-01T00:00:00Z", endTime: "2025-01-02T00:00:00Z" }))).toEqual([
      "CREATED I like tea",
    ]);
    const again = await generate({}, { metadata: { run: text("2") } });
    expect(summary(again)).toEqual(["CREATED I own a kayak", "UPDATED I like tea"]);
    expect(again[1].memory.metadata).toEqual({ run: text("2") });
    await api.delete(again[0].memory.name);
    expect(summary(await generate())).toEqual(["UPDATED I like tea"]);
    expect((await memory.scope(ana).events.list()).items).toHaveLength(2);

    const elsewhere = { vertexSessionSource: { session: `reasoningEngines/1/sessions/${idOf(session)}` } };
    expect(await api.refusal("POST", `${bank}/memories:generate`, elsewhere)).toMatch(/session in this bank/);
  });

  it("learns a session into another scope, where erasing the session follows", async () => {
    const { api, bank, memory, facts, store } = await start();
    const session = (await api.post(`${bank}/sessions`, { userId: "ana" })).response.name;
    await api.post(`${session}:appendEvent`, turn("I own a kayak"));
    const scope = { team: "rowing" };
    for (const action of ["CREATED", "UPDATED"]) {
      const { response } = await api.post(`${bank}/memories:generate`, { vertexSessionSource: { session }, scope });
      expect(summary(response.generatedMemories)).toEqual([`${action} I own a kayak`]);
    }
    expect([await facts({ scope }), await facts()]).toEqual([["I own a kayak"], []]);
    await memory.scope(ana).forget({ session: idOf(session) });
    expect(await store.dump()).not.toContain("kayak");
  });

  it("answers a slow model with a running operation, and keeps its session until it is done", async () => {
    const { model, open } = heldModel();
    const { api, bank, facts } = await start({ model, waits: { generateMs: 0, pollMs: 0 } });
    const session = (await api.post(`${bank}/sessions`, { userId: "ana" })).response.name;
    await api.post(`${session}:appendEvent`, turn("I like tea"));
    const operation = await api.post(`${bank}/memories:generate`, { vertexSessionSource: { session } });
    expect(operation).toEqual({ name: expect.stringContaining(`${bank}/operations/`) });
    expect(await api.get(operation.name)).toEqual(operation);
    expect(await api.refusal("DELETE", session)).toMatch(/^FAILED_PRECONDITION.*still being generated/);
    open();
    await vi.waitUntil(async () => (await api.get(operation.name)).done, 30_000);
    await api.delete(session);
    expect(summary((await api.get(operation.name)).response.generatedMemories)).toEqual(["CREATED I like tea"]);
    expect([await facts(), model.calls.length]).toEqual([["I like tea"], 2]);
  });

  it("reports a failure as an HTTP error at first and through polling later, and loses nothing", async () => {
    let down = true;
    const model = scriptedModel(() => (down ? [{ when: /./, error: "The endpoint is down." }] : rules));
    const { api, bank, clock, memory, facts } = await start({ model });
    expect(await api.refusal("POST", `${bank}/memories:generate`, contents("I like tea"))).toMatch(
      /^UNAVAILABLE.*recorded.*endpoint is down/,
    );
    const { name } = await api.post(`${bank}:ingestEvents`, { ...contents("I own a kayak"), scope: budi });
    expect(await api.get(name)).toEqual({
      name,
      done: true,
      error: { code: 14, message: expect.stringContaining("down") },
    });
    down = false;
    clock.advance("1m");
    await memory.settle();
    expect([await facts(), (await api.get(name)).error]).toEqual([["I like tea"], undefined]);
  });

  it("says so when no process has a model, and waits when another has", async () => {
    const { api, bank, store, clock } = await start({ model: false, waits: { pollMs: 0 } });
    expect(await api.refusal("POST", `${bank}/memories:generate`, contents("I like tea"))).toMatch(
      /^FAILED_PRECONDITION.*no language model/,
    );
    const { name } = await api.post(`${bank}:ingestEvents`, contents("I own a kayak"));
    expect(await api.get(name)).toMatchObject({ done: true, error: { code: 9 } });

    const { model, open } = heldModel();
    const settled = (await store.open({ model, clock })).send("settle", { bank: idOf(bank), input: {} });
    await vi.waitUntil(() => model.calls.length > 0, 30_000);
    expect(await api.get(name)).toEqual({ name });
    open();
    await settled;
    expect(summary((await api.get(name)).response.generatedMemories)).toEqual(["CREATED I own a kayak"]);
  });
});

eachServer("Memory Bank's ingest", (start) => {
  const events = (...texts) => ({
    scope: ana,
    streamId: "",
    directContentsSource: { events: texts.map((text) => ({ ...said(text), event_id: text })) },
  });
  const rule = (generation_rule) => ({ generationTriggerConfig: { generation_rule } });

  it("learns each event once, however often the conversation is resent, and never an erased one", async () => {
    const { api, bank, model, memory, facts } = await start();
    const ingest = async (body) =>
      (await api.get((await api.post(`${bank}/memories:ingestEvents`, body)).name)).response.generatedMemories;
    expect(summary(await ingest(events("I like tea")))).toEqual(["CREATED I like tea"]);
    expect(summary(await ingest(events("I like tea", "I own a kayak")))).toEqual(["CREATED I own a kayak"]);
    await memory.scope(ana).forget({ events: ["I like tea"] });
    const calls = model.calls.length;
    expect(await ingest(events("I like tea", "I own a kayak"))).toEqual([]);
    expect([await facts(), model.calls.length]).toEqual([["I own a kayak"], calls]);
    expect(await api.post(`${bank}:ingestEvents`, { scope: ana })).toMatchObject({ done: true });
  });

  it("holds a stream under one operation until its count is reached or it is flushed", async () => {
    const { api, bank, memory, facts } = await start();
    const ingest = (body) => api.post(`${bank}:ingestEvents`, { ...rule({ event_count: 2 }), ...body });
    const first = await ingest(events("I like tea"));
    const other = await ingest({ ...events("I live in Lyon"), streamId: "other" });
    expect(await ingest(events("I like tea"))).toEqual(first);
    await memory.settle();
    expect([await api.get(first.name), await facts()]).toEqual([{ name: first.name }, []]);
    expect(await ingest(events("I like tea", "I own a kayak"))).toEqual(first);
    expect((await api.get(first.name)).response.generatedMemories).toHaveLength(2);
    expect((await ingest(events("Hello"))).name).not.toBe(first.name);
    expect(await ingest({ scope: ana, streamId: "other", forceFlush: true })).toEqual(other);
    expect(summary((await api.get(other.name)).response.generatedMemories)).toEqual(["CREATED I live in Lyon"]);
  });

  it("flushes after an idle time, on an interval, by the bank's rule, and after a day at the latest", async () => {
    const { api, bank, clock } = await start({ config: { generationConfig: rule({ idle_duration: "180s" }) } });
    const names = [];
    for (const trigger of [
      rule({ idle_duration: "60s" }),
      rule({ fixed_interval: "120s" }),
      {},
      rule({ event_count: 9 }),
    ]) {
      const body = { ...events(`Hello ${names.length}`), ...trigger, streamId: `s${names.length}` };
      names.push((await api.post(`${bank}:ingestEvents`, body)).name);
    }
    for (const [count, wait] of ["59s", "1s", "60s", "60s", "1d"].entries()) {
      clock.advance(wait);
      for (const [index, name] of names.entries()) expect((await api.get(name)).done ?? false).toBe(index < count);
    }
    for (const bad of [
      { idle_duration: "90s" },
      { overlap_event_count: 1 },
      { event_count: 2, overlap_event_count: 2 },
    ]) {
      expect(await api.refusal("POST", `${bank}:ingestEvents`, { scope: ana, ...rule(bad) })).toMatch(
        /^INVALID_ARGUMENT/,
      );
    }
  });

  it("orders by eventTime, and overwrites metadata by default", async () => {
    const { api, bank, retrieve } = await start();
    for (const [words, eventTime, key] of [
      ["I moved to Nice", "2025-06-01T00:00:00Z", "a"],
      ["I live in Lyon", "2025-01-01T00:00:00", "b"],
    ]) {
      const body = {
        scope: ana,
        directContentsSource: { events: [{ ...said(words), eventTime }] },
        metadata: { [key]: text("1") },
      };
      await api.get((await api.post(`${bank}:ingestEvents`, body)).name);
    }
    const found = await retrieve();
    expect(found.map(({ memory }) => [memory.fact, memory.metadata])).toEqual([["I moved to Nice", { b: text("1") }]]);
  });

  it("lets a waiting event replace a fact whose metadata was updated meanwhile", async () => {
    const { api, bank, clock, generate, facts } = await start();
    const [{ memory }] = await generate("I live in Lyon");
    clock.advance("1s");
    const { name } = await api.post(`${bank}:ingestEvents`, {
      ...events("I moved to Nice"),
      ...rule({ idle_duration: "60s" }),
    });
    clock.advance("1s");
    await api.patch(memory.name, { metadata: { seen: text("1") } });
    clock.advance("1m");
    await api.get(name);
    expect(await facts()).toEqual(["I moved to Nice"]);
  });

  it("learns an event that a session of the same scope holds under the same id", async () => {
    const { api, bank, facts } = await start();
    const session = (await api.post(`${bank}/sessions`, { userId: "ana" })).response.name;
    await api.post(`${session}:appendEvent`, turn("I like tea"));
    const [{ name, content }] = (await api.get(`${session}/events`)).sessionEvents;
    const body = { scope: ana, directContentsSource: { events: [{ content, eventId: idOf(name) }] } };
    await api.get((await api.post(`${bank}:ingestEvents`, body)).name);
    expect(await facts()).toEqual(["I like tea"]);
  });
});
