import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { createKey } from "../../src/server/keys.ts";
import { startServer } from "../../src/server/start.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { learner, profiles, said } from "../integrations/support.ts";
import { freshStore } from "../support/stores.ts";
import { connect, secret } from "./support.ts";

async function serve(model = false) {
  const place = freshStore("sqlite");
  const memory = await place.open({ profiles });
  const runtime = await openRuntime({ ...place.location, model, embedder: false, worker: false, onError() {} });
  const server = await startServer(runtime, { port: 0, graceMs: 0 });
  onTestFinished(() => server.close().then(runtime.close));
  const headers = (key) => (key ? { authorization: `Bearer ${key}` } : {});
  return {
    place,
    memory,
    settle: () => runtime.send("settle", { bank: "default", input: {} }),
    key: async (grant) => (await createKey(runtime.engine.store, { name: "test", ...grant })).key,
    open(query, key, options) {
      const url = new URL(`${server.url}/mcp${query}`);
      return connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: headers(key) } }), options);
    },
    async status(query, key) {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
      const types = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      const init = { method: "POST", headers: { ...headers(key), ...types }, body };
      return (await fetch(`${server.url}/mcp${query}`, init)).status;
    },
  };
}

const ana = "?scope=user_id=ana";

it.each(["legacy", "auto"])("offers six honestly annotated tools, none taking a scope (%s protocol)", async (mode) => {
  const { tools, call } = await (await serve()).open(ana, undefined, { versionNegotiation: { mode } });
  const named = (hint) => tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
  expect(tools.map(({ name }) => name)).toEqual(["remember", "search", "context", "profile", "history", "forget"]);
  expect(named("readOnlyHint")).toEqual(["search", "context", "profile", "history"]);
  expect(named("destructiveHint")).toEqual(["forget"]);
  expect(await call("context")).toEqual({ text: "" });
  await expect(call("search", { query: "x", scope: { user_id: "bo" } })).rejects.toThrow(/scope/);
});

it("learns, shows history, and erases by the ids that it gave", async () => {
  const { open, place, settle } = await serve(learner());
  const { call } = await open(ana);
  await call("remember", { text: "I live in Lyon" });
  await call("remember", { text: "I live in Nice" });
  await settle();
  expect(await call("profile")).toEqual({ profiles: { user: { city: "Nice" } } });
  const { revisions } = await call("history", { profile: "user", field: "city" });
  expect(revisions.map(({ value }) => value)).toEqual(["Nice", "Lyon"]);
  await expect(call("history", { field: "city" })).rejects.toThrow(/history takes/);
  await expect(call("search", { query: "x", since: "lately" })).rejects.toThrow(/since/);

  expect(await call("forget", { ids: [revisions[0].memory] })).toMatchObject({ events: 2 });
  expect(await place.dump()).not.toMatch(/Nice|Lyon/);
  await expect(call("forget", { ids: [revisions[0].memory] })).rejects.toThrow(/Nothing was erased/);
});

it("saves once on a retry, and saves when the model is failing", async () => {
  const { open, memory } = await serve(scriptedModel([{ when: "", error: "down" }]));
  const { call } = await open(ana);
  const saved = await call("remember", { text: "Deploys run on Fridays" });
  expect(await call("remember", { text: "Deploys run on Fridays" })).toEqual({ id: saved.id });
  expect(await said(memory.scope({ user_id: "ana" }))).toEqual(["user: Deploys run on Fridays"]);
});

it("keeps a standing rule in every context, with no model, until it is forgotten", async () => {
  const { open, place } = await serve();
  const { call } = await open(ana);
  const rule = { text: "Always answer in bullet points.", standing: true };
  const { id } = await call("remember", rule);
  expect(await call("remember", rule)).toMatchObject({ id });
  expect((await call("context", { query: "Explain index funds" })).text).toContain(rule.text);
  await call("forget", { ids: [id] });
  expect(await place.dump()).not.toContain("bullet");
});

it("replaces a standing rule with a newer one", async () => {
  const model = scriptedModel([
    { when: "tabs", facts: ["I indent with tabs"] },
    { when: "spaces", facts: [{ text: "I indent with spaces", replaces: "tabs" }] },
  ]);
  const { open, memory } = await serve(model);
  const { call } = await open(ana);
  for (const text of ["I indent with tabs", "I indent with spaces"]) await call("remember", { text, standing: true });
  const { standing } = await memory.scope({ user_id: "ana" }).context("Explain index funds");
  expect(standing).toContain("spaces");
  expect(standing).not.toContain("tabs");
});

it("knows a retry whose text was redacted", async () => {
  const { open, memory } = await serve();
  const { call } = await open(ana);
  const saved = await call("remember", { text: `The token is ${secret}` });
  expect(await call("remember", { text: `The token is ${secret}` })).toEqual(saved);
  await call("remember", { text: "Deploys run on Fridays" });
  expect(await said(memory.scope({ user_id: "ana" }))).toHaveLength(2);
});

it("redacts secrets on a server that does not, unless the URL says otherwise", async () => {
  const { open, place } = await serve();
  await (await open(ana)).call("remember", { text: `The token is ${secret}` });
  expect(await place.dump()).not.toContain(secret);
  await (await open(`${ana}&redact=none`)).call("remember", { text: `The token is ${secret}` });
  expect(await place.dump()).toContain(secret);
});

it("reads a second scope, and never writes to it or erases from it", async () => {
  const { open, memory } = await serve();
  const user = memory.scope({ user_id: "a,b" });
  const [{ id }] = await user.record("I prefer tabs");
  const { call } = await open("?scope=repo=shop&scope=team=web&alsoRead=user_id=a%5C,b");
  await call("remember", { text: "The shop uses tabs too" });
  const { hits } = await call("search", { query: "tabs" });
  expect(hits.map(({ scope }) => scope)).toEqual(expect.arrayContaining([user.scope, { repo: "shop", team: "web" }]));
  await expect(call("forget", { ids: [id] })).rejects.toThrow(/only read/);
  expect(await said(user)).toHaveLength(1);
});

it("takes its scope and its tools from the key", async () => {
  const { open, key, status, memory } = await serve();
  await memory.scope({ user_id: "ana" }).record("I prefer tabs");
  const reader = await key({ bank: "default", scope: { user_id: "ana" }, readOnly: true });
  const { tools, call } = await open("", reader);
  expect(tools.map(({ name }) => name)).toEqual(["search", "context", "profile", "history"]);
  expect((await call("context", { query: "tabs" })).text).toContain("I prefer tabs");
  await expect(call("remember", { text: "x" })).rejects.toThrow(/remember/);
  expect(await status(ana)).toBe(401);
  for (const query of ["?scope=user_id=bo", "?alsoRead=user_id=bo", "?bank=other"]) {
    expect(await status(query, reader)).toBe(403);
  }
});

it("refuses a URL that does not name one clear scope", async () => {
  const { status } = await serve();
  expect(await status(ana)).toBe(200);
  for (const query of ["", "?scope=", "?scope=ana", "?user_id=ana", `${ana}&scope=user_id=bo`, `${ana}&redact=no`]) {
    expect(await status(query)).toBe(400);
  }
});
