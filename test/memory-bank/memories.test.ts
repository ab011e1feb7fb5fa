import { expect, it } from "vitest";
import { ana, budi, eachServer, idOf, profileConfig } from "./support.ts";

const metadata = {
  source_app: { stringValue: "2026-01-01T00:00:00.000Z" },
  score: { doubleValue: 0 },
  seen: { boolValue: false },
  due: { timestampValue: "2026-03-01T10:00:00.123456Z" },
};

eachServer("Memory Bank's memories", (start) => {
  const history = async (api, name) => (await api.get(`${name}/revisions`)).memoryRevisions;

  it("stores a fact as given, even beside an equal one", async () => {
    const { api, bank, create, facts } = await start();
    const fields = { fact: "I like tea", scope: { user_id: "ana" }, metadata, description: "A note" };
    const operation = await api.post(`${bank}/memories`, {
      ...fields,
      display_name: "Tea",
      topics: [{ managed_memory_topic: 2 }, { customMemoryTopicLabel: "drinks" }],
      ttl: "60s",
      unheardOf: true,
    });
    const { "@type": type, ...memory } = operation.response;
    expect(memory).toEqual({
      ...fields,
      name: expect.stringMatching(`^${bank}/memories/\\d+$`),
      displayName: "Tea",
      topics: [{ managedMemoryTopic: "USER_PREFERENCES" }, { customMemoryTopicLabel: "drinks" }],
      memoryType: "NATURAL_LANGUAGE_COLLECTION",
      createTime: "2026-01-01T00:00:00.000Z",
      updateTime: "2026-01-01T00:00:00.000Z",
      expireTime: "2026-01-01T00:01:00.000Z",
    });
    expect(type).toBe("type.googleapis.com/google.cloud.aiplatform.v1beta1.Memory");
    expect(operation.name).toContain(`${memory.name}/operations/`);
    expect([await api.get(memory.name), await api.get(operation.name)]).toEqual([memory, operation]);
    await create("I like tea");
    expect(await facts()).toEqual(["I like tea", "I like tea"]);
  });

  it("refuses bad input and a taken id, also a deleted memory's", async () => {
    const { api, bank } = await start();
    const refusal = (body, query = "") =>
      api.refusal("POST", `${bank}/memories${query}`, { fact: "x", scope: ana, ...body });
    const { response } = await api.post(`${bank}/memories?memoryId=my-note`, { fact: "x", scope: budi });
    await api.delete(response.name);
    expect(await refusal({}, "?memoryId=my-note")).toBe(
      `INVALID_ARGUMENT: Memory with user-provided ID '${bank}/memories/my-note' already exists.`,
    );
    expect(await refusal({}, "?memoryId=Note_1")).toMatch(/^INVALID_ARGUMENT.*lower-case/);
    for (const body of [
      { fact: " " },
      { scope: {} },
      { scope: undefined },
      { scope: { user_id: "a*" } },
      { scope: Object.fromEntries([..."abcdef"].map((key) => [key, key])) },
      { metadata: { a: "plain" } },
      { metadata: { a: { stringValue: "a", boolValue: true } } },
      { ttl: "1s", expireTime: "2027-01-01T00:00:00Z" },
      { revisionTtl: "1s", disableMemoryRevisions: true },
    ]) {
      expect(await refusal(body)).toMatch(/^INVALID_ARGUMENT/);
    }
  });

  it("shares memories and metadata with the library", async () => {
    const { api, bank, create, memory, facts } = await start();
    const { memories } = memory.scope(ana);
    const { name } = await create("I like tea", { metadata });
    const { due, ...plain } = (await memories.get(idOf(name))).metadata;
    expect(plain).toEqual({ source_app: "2026-01-01T00:00:00.000Z", score: 0, seen: false });
    expect(new Date(due).toISOString()).toBe("2026-03-01T10:00:00.123Z");

    const own = await memories.create("I own a kayak", { metadata: { n: 2, tags: ["a"] } });
    const shown = await api.get(`${bank}/memories/${own.id}`);
    expect(shown.metadata).toEqual({ n: { doubleValue: 2 }, tags: { stringValue: '["a"]' } });
    await api.patch(shown.name, { metadata: { tags: shown.metadata.tags } });
    expect((await memories.get(own.id)).metadata).toEqual({ tags: ["a"] });
    await memories.delete(idOf(name));
    expect(await facts()).toEqual(["I own a kayak"]);
  });

  it("updates the fields that are present or masked, and never the scope", async () => {
    const { api, create } = await start();
    const { name } = await create("I like tea", { metadata, displayName: "Tea", ttl: "60s" });
    const operation = await api.patch(name, { fact: "I like green tea", scope: ana, metadata: {}, displayName: "" });
    expect(operation.response).toMatchObject({ fact: "I like green tea", metadata, displayName: "Tea" });
    expect(await api.get(operation.name)).toEqual(operation);
    await api.patch(`${name}?updateMask=display_name,expire_time,metadata`, {
      scope: {},
      fact: "Ignored",
      metadata: { user_id: { stringValue: "budi" } },
    });
    const { displayName, expireTime, ...now } = await api.get(name);
    expect([displayName, expireTime, now.fact, now.scope]).toEqual([undefined, undefined, "I like green tea", ana]);
    expect(now.metadata).toEqual({ user_id: { stringValue: "budi" } });
    expect((await history(api, name)).map(({ fact }) => fact)).toEqual([
      "I like green tea",
      "I like green tea",
      "I like tea",
    ]);
    expect(await api.refusal("PATCH", name, { scope: budi })).toMatch(/scope cannot be changed/);
    expect(await api.refusal("PATCH", `${name}?updateMask=fact`, {})).toMatch(/must not be empty/);
  });

  it("keeps revisions, and rolls a deleted memory back by a bare id or a full name", async () => {
    const { api, create } = await start();
    const { name } = await create("First", { revisionLabels: { data_source: "a" } });
    await api.patch(name, { fact: "Second" });
    const deletion = await api.delete(name);
    expect(await api.get(deletion.name)).toEqual(deletion);
    for (const method of ["GET", "PATCH", "DELETE"]) expect(await api.refusal(method, name)).toMatch(/^NOT_FOUND/);

    const revisions = await history(api, name);
    expect(revisions.map(({ fact }) => fact)).toEqual(["", "Second", "First"]);
    expect(await api.get(revisions[2].name)).toEqual(revisions[2]);
    expect(await api.get(`${name}/revisions`, { filter: 'labels.data_source="a"' })).toEqual({
      memoryRevisions: [revisions[2]],
    });
    const { nextPageToken: pageToken } = await api.get(`${name}/revisions`, { pageSize: 2 });

    const rollback = await api.post(`${name}:rollback`, { targetRevisionId: idOf(revisions[2].name) });
    expect([(await api.get(rollback.name)).done, (await api.get(name)).fact]).toEqual([true, "First"]);
    await api.post(`${name}:rollback`, { target_revision_id: revisions[1].name });
    expect((await api.get(name)).fact).toBe("Second");
    expect(await api.get(`${name}/revisions`, { pageSize: 1, pageToken })).toEqual({ memoryRevisions: [revisions[2]] });
    expect(await api.refusal("POST", `${name}:rollback`, { targetRevisionId: "1" })).toMatch(/^NOT_FOUND/);
  });

  it("expires memories and revisions by the request's TTL, or else the bank's", async () => {
    const config = { ttlConfig: { defaultTtl: "100s", memoryRevisionDefaultTtl: "50s" } };
    const { api, create, clock, facts } = await start({ config });
    const renewed = await create("Renewed");
    const lapsed = await create("Lapsed");
    const kept = await create("Kept", {
      expireTime: "2026-01-02T07:00:00+07:00",
      revisionExpireTime: "2026-01-01T01:00:00",
    });
    const secret = await create("No history", { disableMemoryRevisions: true });
    expect(await history(api, secret.name)).toEqual([]);
    clock.advance("60s");
    await api.patch(renewed.name, { description: "Touched" });
    expect(await history(api, renewed.name)).toHaveLength(1);
    clock.advance("60s");
    expect(await facts()).toEqual(["Kept", "Renewed"]);
    expect(await history(api, kept.name)).toMatchObject([{ expireTime: "2026-01-01T01:00:00.000Z" }]);
    expect(await api.refusal("GET", lapsed.name)).toMatch(/^NOT_FOUND/);
  });

  it("lists in order, with a token only when another item exists", async () => {
    const { api, bank, create, clock } = await start();
    const first = await create("a");
    for (const fact of "bcd") await create(fact, { scope: budi });
    clock.advance("1s");
    await api.patch(first.name, { fact: "A" });
    const pages = async (query, pageToken = "") => {
      const page = await api.get(`${bank}/memories`, { pageSize: 2, pageToken, ...query });
      const facts = page.memories.map(({ fact }) => fact).join("");
      return page.nextPageToken ? [facts, ...(await pages(query, page.nextPageToken))] : [facts];
    };
    expect(await pages({})).toEqual(["dc", "bA"]);
    expect(await pages({ orderBy: "update_time" })).toEqual(["bc", "dA"]);
    expect(await pages({ orderBy: "updateTime desc", filter: 'fact!="c"' })).toEqual(["Ad", "b"]);
    expect(await pages({ filter: `scope=${JSON.stringify(JSON.stringify(ana))}` })).toEqual(["A"]);
    expect(await pages({ filter: "scope.user_id=budi AND -fact=b" })).toEqual(["dc"]);
    expect(await pages({ filter: `update_time>${Date.parse(first.createTime) * 1000}` })).toEqual(["A"]);
    for (const query of ["pageToken=x", "pageSize=-1", "orderBy=fact", "filter=colour%3Dred"]) {
      expect(await api.refusal("GET", `${bank}/memories?${query}`)).toMatch(/^INVALID_ARGUMENT/);
    }
  });

  it("retrieves the whole of exactly one scope, or a page of it", async () => {
    const { api, bank, create, memory, facts } = await start({ embedder: false });
    for (let n = 0; n < 105; n++) await memory.scope(ana).memories.create(`Note ${n}`);
    await create("Wider", { scope: { ...ana, app_name: "shop" } });
    const all = await api.post(`${bank}/memories:retrieve`, { scope: ana });
    expect([all.retrievedMemories.length, all.nextPageToken]).toEqual([105, undefined]);
    expect(all.retrievedMemories[0]).toEqual({ memory: expect.objectContaining({ fact: "Note 104" }) });
    const page = await api.post(`${bank}/memories:retrieve`, { scope: ana, simpleRetrievalParams: { page_size: 104 } });
    expect(await facts({ simpleRetrievalParams: { page_token: page.nextPageToken } })).toEqual(["Note 0"]);
    expect(await facts({ filter: 'fact="Note 1"' })).toEqual(["Note 1"]);
    expect(await facts({ scope: { user_id: "Ana" } })).toEqual([]);
  });

  it("retrieves the nearest by Euclidean distance, three unless told, after filtering", async () => {
    const angles = { north: 0, near: 30, east: 60, far: 90, south: 180 };
    const vector = (text) =>
      Float32Array.of(Math.cos((angles[text] * Math.PI) / 180), Math.sin((angles[text] * Math.PI) / 180));
    const embedder = { id: "compass", dimensions: 2, embed: async (texts) => texts.map(vector) };
    const { create, retrieve, facts } = await start({ embedder });
    for (const fact of ["south", "east", "far", "near"])
      await create(fact, { metadata: { angle: { doubleValue: angles[fact] } } });
    const found = await retrieve({ similaritySearchParams: { search_query: "north" } });
    expect(found.map(({ memory, distance }) => `${memory.fact} ${distance.toFixed(2)}`)).toEqual([
      "near 0.52",
      "east 1.00",
      "far 1.41",
    ]);
    const filterGroups = [{ filters: [{ key: "angle", op: "GREATER_THAN", value: { double_value: 60 } }] }];
    const similaritySearchParams = { searchQuery: "north", topK: 1 };
    expect(await facts({ similaritySearchParams, filterGroups })).toEqual(["far"]);
    expect(await facts({ similaritySearchParams, filterGroups, filter: 'fact=~"s.*"' })).toEqual(["south"]);
  });

  it("purges at once, and only counts without force", async () => {
    const { api, bank, create, facts } = await start();
    await create("a", { scope: { user_id: "123" } });
    await create("b", { metadata });
    await create("c", { topics: [{ customMemoryTopicLabel: "my-label" }] });
    const purge = (body) => api.post(`${bank}/memories:purge`, body);
    const counted = await purge({ filter: "scope.user_id=123 OR topics.custom_memory_topic_label: my-label" });
    expect(counted).toMatchObject({ done: true, response: { purgeCount: 2 } });
    expect(await api.get(counted.name)).toEqual(counted);
    const filterGroups = [{ filters: [{ key: "due", value: { timestampValue: "2026-03-01T10:00:00Z" } }] }];
    expect((await purge({ filterGroups, force: true })).response.purgeCount).toBe(1);
    expect([await facts(), await facts({ scope: { user_id: "123" } })]).toEqual([["c"], ["a"]]);
    expect(await api.refusal("POST", `${bank}/memories:purge`, { force: true })).toMatch(/needs `filter`/);
  });

  it("writes a profile's field as a memory", async () => {
    const { api, bank, create, memory } = await start({ config: profileConfig });
    const field = await create(undefined, {
      structuredContent: { schemaId: "user", data: { age: 30 } },
      metadata,
      ttl: "9s",
    });
    expect(field).toMatchObject({ memoryType: "STRUCTURED_PROFILE", metadata, expireTime: "2026-01-01T00:00:09.000Z" });
    await api.patch(field.name, { structuredContent: { data: { age: 31 } } });
    expect(await memory.scope(ana).profile("user")).toEqual({ age: 31 });
    expect(await api.refusal("PATCH", field.name, { structuredContent: { data: { age: "old" } } })).toMatch(/integer/);
    expect(await api.refusal("PATCH", field.name, { structuredContent: { data: { city: "Nice" } } })).toMatch(
      /only the field/,
    );
    await api.delete(field.name);
    expect(await api.post(`${bank}/memories:retrieveProfiles`, { scope: ana })).toEqual({ profiles: {} });
  });

  it("keeps no text in operations or in an update's revision, so that erasure reaches everything", async () => {
    const { api, generate, memory, store } = await start();
    const [{ memory: learned }] = await generate("I own a kayak");
    const update = await api.patch(learned.name, { fact: learned.fact, metadata });
    const scoped = memory.scope(ana);
    await scoped.forget({ events: (await scoped.events.list()).items.map(({ id }) => id) });
    expect(await store.dump()).not.toContain("kayak");
    expect(await api.get(update.name)).toMatchObject({ done: true, error: { code: 5 } });
  });
});
