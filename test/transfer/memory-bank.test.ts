import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { addressOf } from "../../src/memory-bank/importer.ts";
import { startServer } from "../../src/server/start.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { clientOf, idOf, profileConfig, rules, said } from "../memory-bank/support.ts";
import { freshStore } from "../support/stores.ts";
import { nothingAdded, scope } from "./support.ts";

const open = (options) => freshStore("sqlite").open(options);

test("a whole Memory Bank moves over REST, with no model call", async () => {
  const runtime = await freshStore("sqlite", openRuntime).open({ model: scriptedModel(rules) });
  const server = await startServer(runtime, { port: 0, graceMs: 0 });
  onTestFinished(server.close);
  const api = clientOf(
    { request: (path, init) => fetch(server.url + path, init) },
    { "content-type": "application/json" },
  );
  const memoryBankConfig = { ...profileConfig, ttlConfig: { defaultTtl: "86400s" } };
  const bank = (await api.post("projects/p/locations/l/reasoningEngines", { contextSpec: { memoryBankConfig } }))
    .response.name;
  for (const text of ["I live in Lyon", "I moved to Nice"])
    await api.post(`${bank}/memories:generate`, { scope, directContentsSource: { events: [said(text)] } });
  const fields = { scope: { user_id: "budi" }, metadata: { tier: { doubleValue: 2 } } };
  const made = (await api.post(`${bank}/memories`, { fact: "I like tea", ...fields })).response;

  const model = scriptedModel([]);
  const memory = await open({ model });
  const source = { memoryBank: `${server.url}/v1beta1/${bank}` };
  expect(await memory.import(source)).toMatchObject({ format: "memory-bank", added: { memories: 3 }, problems: [] });
  expect((await memory.import(source)).added).toEqual(nothingAdded);
  await memory.settle();
  expect(model.calls).toEqual([]);
  expect((await memory.config()).retention).toEqual({ memoryTtl: "86400s" });
  const ana = memory.scope(scope);
  expect(await ana.profile("user")).toEqual({ city: "Nice" });
  expect(await ana.history({ profile: "user", field: "city" })).toMatchObject([
    { value: "Nice", author: { type: "import" } },
    { value: "Lyon" },
  ]);
  expect(await memory.scope(fields.scope).memories.get(idOf(made.name))).toMatchObject({
    text: "I like tea",
    metadata: { tier: 2 },
    createdAt: new Date(made.createTime).toISOString(),
    expiresAt: new Date(made.expireTime).toISOString(),
  });
});

/** Answers each path and page token with `answer`'s `[status, body, headers]`. */
async function mock(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const path = pathname.replace("/v1beta1/memoryBanks/7", "");
    requests.push({ path, authorization: request.headers.authorization });
    const [status, body, headers] = answer(path, searchParams.get("pageToken"), requests.length);
    response.writeHead(status, headers).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, memoryBank: `http://127.0.0.1:${server.address().port}/v1beta1/memoryBanks/7` };
}

test("it follows pages, waits out a quota, and finds profile fields that the list leaves out", async () => {
  const times = { createTime: "2025-01-01T00:00:00.123456Z", updateTime: "2025-02-01T00:00:00Z" };
  const remote = (id, fields) => ({
    name: `projects/1/locations/l/memoryBanks/7/memories/${id}`,
    scope,
    ...times,
    ...fields,
  });
  const topics = [{ managedMemoryTopic: "USER_PREFERENCES" }];
  const field = remote("3", { structuredContent: { schemaId: "user", data: { city: "Lyon" } } });
  const unstructuredMemoryConfigs = [{ enableThirdPersonMemories: true }];
  const answers = {
    "": { managedSemanticMemoryConfig: { ...profileConfig, unstructuredMemoryConfigs } },
    "/memories": { memories: [remote("1", { fact: "I like tea", topics })], nextPageToken: "a+b" },
    "/memories a+b": { memories: [remote("2", { fact: "No scope", scope: {} })] },
    "/memories/1/revisions": { memoryRevisions: [{ name: "r/9", fact: "I like coffee", ...times }] },
    "/memories:retrieve": { retrievedMemories: [{ memory: field }] },
  };
  const { memoryBank, requests } = await mock((path, token, count) =>
    count === 2 ? [429, {}] : [200, answers[token ? `${path} ${token}` : path] ?? {}],
  );
  const memory = await open();
  const report = await memory.import({ memoryBank, token: "secret\n" });
  expect(report).toMatchObject({
    added: { memories: 2 },
    problems: [{ line: 2, message: expect.stringContaining("memories/2") }],
  });
  expect(requests.every(({ authorization }) => authorization === "Bearer secret")).toBe(true);
  expect((await memory.config()).learning).toEqual({ thirdPerson: true });
  const ana = memory.scope(scope);
  expect(await ana.profile("user")).toEqual({ city: "Lyon" });
  expect(await ana.memories.get("1")).toMatchObject({ topics: ["preferences"], time: "2025-02-01T00:00:00.000Z" });
  expect((await ana.history({ memory: "1" })).map(({ value }) => value)).toEqual(["I like tea", "I like coffee"]);
});

test("a refused token and a redirect are clear errors", async () => {
  const memory = await open();
  const refusing = await mock(() => [401, { error: { message: "Expired." } }]);
  await expect(memory.import({ memoryBank: refusing.memoryBank, token: "old" })).rejects.toMatchObject({
    code: "unauthenticated",
    message: expect.stringContaining("fresh token"),
  });
  const moved = await mock(() => [307, {}, { location: refusing.memoryBank }]);
  await expect(memory.import({ memoryBank: moved.memoryBank, token: "old" })).rejects.toThrow("307");
  expect(refusing.requests).toHaveLength(1);
});

test("a resource name gives its region's address", () => {
  const name = "projects/shop/locations/us-central1/reasoningEngines/123";
  expect(addressOf(name)).toBe(`https://us-central1-aiplatform.googleapis.com/v1beta1/${name}`);
  expect(() => addressOf("123")).toThrow("projects/PROJECT");
});
