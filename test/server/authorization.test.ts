import { describe, expect, it } from "vitest";
import { z } from "zod";
import { operations } from "../../src/api/operations/index.ts";
import { grantedTransport } from "../../src/server/granted.ts";
import { createKey, revokeKey } from "../../src/server/keys.ts";
import { cases } from "./cases.ts";
import { testApp } from "./support.ts";
import { ana, bob, seedWorld, worldModel } from "./world.ts";

const limits = {
  full: {},
  reader: { readOnly: true },
  bank: { bank: "default" },
  otherBank: { bank: "other" },
  scope: { scope: ana },
  scopeReader: { bank: "default", scope: ana, readOnly: true },
  scopeInOtherBank: { bank: "other", scope: ana },
  otherScope: { scope: { user_id: "cleo" } },
  narrowerScope: { scope: { ...ana, repo: "ingat" } },
};

async function setUp() {
  const server = await testApp({}, { model: worldModel() });
  const { store } = server.runtime.engine;
  const world = await seedWorld(server.runtime);
  const revoked = await createKey(store);
  await revokeKey(store, revoked.id);
  const keys = { none: undefined, unknown: "ingat_0_0", revoked: revoked.key };
  for (const [kind, limit] of Object.entries(limits)) keys[kind] = await server.keyFor(limit);
  const rowsChanged = async () => (await store.query("select total_changes() as count", []))[0].count;
  return { ...server, world, keys, rowsChanged };
}

describe("every operation against every kind of key", () => {
  it("has a case", () => {
    expect(Object.keys(cases).sort()).toEqual(Object.keys(operations).sort());
  });

  it.each(Object.entries(cases))("%s", async (name, { admits, body }) => {
    const { call, world, keys, rowsChanged } = await setUp();
    const before = await rowsChanged();
    for (const kind of Object.keys(keys).filter((kind) => !admits.includes(kind))) {
      const { status } = await call(name, body(world), { key: keys[kind] });
      expect([kind, status]).toEqual([kind, kind in limits ? 403 : 401]);
    }
    expect(await rowsChanged()).toBe(before);

    for (const kind of admits) {
      const answer = await call(name, body(world), { key: keys[kind] });
      // The first call can use up what the next would need.
      if (kind === admits[0]) expect(operations[name].output.parse(answer.body)).toEqual(answer.body);
      expect(kind === admits[0] ? [200] : [200, 400, 404, 409], kind).toContain(answer.status);
      if (limits[kind].scope) expect(JSON.stringify(answer.body)).not.toMatch(/FOREIGN|bob/);
      if (limits[kind].readOnly) expect(await rowsChanged(), kind).toBe(before);
    }
  });
});

it("needs a key for every route but the few that hold no data", async () => {
  const { app, keyFor } = await testApp();
  await keyFor();
  const open = [];
  for (const { method, path } of app.routes) {
    const response = await app.request(path.replaceAll("*", "x"), { method: method === "ALL" ? "POST" : method });
    if (response.status !== 401) open.push(path);
  }
  expect(open).toEqual([
    "/livez",
    "/healthz",
    "/openapi.json",
    "/api/v1/access",
    "/",
    "/inspector",
    "/inspector/:name{.+}",
  ]);
});

it("shows metrics only to a key that reads the whole store", async () => {
  const { app, keys } = await setUp();
  const admitted = [];
  for (const [kind, key] of Object.entries(keys)) {
    if ((await app.request("/metrics", { headers: { "x-goog-api-key": key ?? "" } })).ok) admitted.push(kind);
  }
  expect(admitted).toEqual(["full", "reader"]);
});

describe("a key that is limited to a scope", () => {
  async function asAna() {
    const { call, keys, runtime } = await setUp();
    return { runtime, call: (name, body) => call(name, body, { key: keys.scope }) };
  }

  it("meets no input that names a scope or a collection, but those that are checked", () => {
    const naming = Object.entries(operations).flatMap(([name, { input, level }]) => {
      const { properties } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
      return Object.entries(level === "scope" ? properties : {})
        .filter(
          ([field, schema]) => /scope|collection|bank/i.test(field) || JSON.stringify(schema).includes("minProperties"),
        )
        .filter(([field]) => !["alsoRead", "collections", "existingScope"].includes(field))
        .map(([field]) => `${name}: ${field}`);
    });
    expect(naming).toEqual([]);
  });

  it("cannot widen a call", async () => {
    const { call } = await asAna();
    const wider = [
      ...["settle", "status", "retry", "relearn", "export"].flatMap((name) => [
        [name, {}],
        [name, { scope: bob }],
      ]),
      ...["search", "context"].flatMap((name) => [
        [name, { scope: ana, query: "Lyon", alsoRead: [ana, bob] }],
        [name, { scope: ana, query: "Lyon", collections: ["docs"] }],
      ]),
      ["procedures.find", { scope: ana, task: "Lyon", alsoRead: [bob] }],
      ["scopes", { containing: bob }],
      ["scopes.search", { containing: bob, query: "Lyon" }],
      ["changes", { containing: bob }],
      ["scopes.forget", { containing: { team: "FOREIGN" }, dryRun: true }],
      ["scopes.forget", { scope: ana }],
      ["scopes.forget", { text: "Lyon", dryRun: true }],
      ["export", { containing: bob }],
      ["export", { scope: ana, containing: bob }],
      ["banks.delete", { scope: ana, containing: ana }],
      ["open", { profiles: { user: { schema: { properties: { town: {} } } } } }],
    ];
    for (const [name, body] of wider) expect([name, body, (await call(name, body)).status]).toEqual([name, body, 403]);
  });

  it("reaches and lists the scopes that contain its pairs", async () => {
    const { call } = await asAna();
    const atWork = { repo: "ingat", ...ana };
    await call("record", { scope: atWork, events: [{ text: "Tabs, please" }] });
    expect((await call("scopes", {})).body).toEqual([atWork, ana]);
    expect((await call("scopes", { containing: { repo: "ingat" } })).body).toEqual([atWork]);
    expect((await call("search", { scope: ana, query: "tabs", alsoRead: [atWork] })).body[0].scope).toEqual(atWork);
  });

  it("cannot tell another scope's id from one that does not exist", async () => {
    const { call } = await asAna();
    const probes = (id) => [
      ["memories.get", { id }],
      ["memories.update", { id, value: "Mine" }],
      ["memories.delete", { id }],
      ["memories.rollback", { id, revision: "1" }],
      ["memories.create", { id, text: "Mine" }],
      ["procedures.outcome", { id, outcome: "failure" }],
      ["entities.get", { entity: id }],
      ["history", { memory: id }],
      ["forget", { memories: [id] }],
    ];
    async function answers(id) {
      const all = [];
      for (const [name, input] of probes(id)) all.push((await call(name, { scope: ana, ...input })).body);
      return JSON.stringify(all).replaceAll(id, "ID");
    }
    expect(await answers("their-fact")).toBe(await answers("no-such-fact"));
  });

  it("exports only its own, whatever its cursor says", async () => {
    const { call } = await asAna();
    for (const [stage, owner] of [
      [0, ""],
      [1, JSON.stringify(bob)],
      [1, '{"a'],
      [3, "docs"],
    ]) {
      const position = { stage, owner, part: 0, after: { pk: 0, key: "" }, count: 0 };
      const cursor = Buffer.from(JSON.stringify(position)).toString("base64url");
      for (const selection of [{ scope: ana }, { containing: ana }]) {
        const { status, body } = await call("export", { ...selection, cursor });
        expect(status).toBe(200);
        expect(JSON.stringify(body)).not.toMatch(/FOREIGN|bob/);
      }
    }
  });

  it("erases copies of its events in other scopes, without learning of those scopes", async () => {
    const { app, call, keys } = await setUp();
    async function google(path, body) {
      const init = { method: "POST", headers: { "x-goog-api-key": keys.full }, body: JSON.stringify(body) };
      return (await app.request(`/v1beta1/${path}`, init)).json();
    }
    const session = (await google("reasoningEngines/default/sessions", { userId: "ana" })).response.name;
    const content = { role: "user", parts: [{ text: "I live in Lyon" }] };
    await google(`${session}:appendEvent`, { author: "user", invocationId: "1", timestamp: new Date(), content });
    await google("reasoningEngines/default/memories:generate", { vertexSessionSource: { session }, scope: bob });

    const forget = (key) => call("forget", { scope: ana, all: true, dryRun: true }, { key });
    const [whole, own] = [(await forget(keys.full)).body, (await forget(keys.scope)).body];
    expect(whole.scopes.map(({ scope }) => scope)).toEqual([ana, bob]);
    expect(own).toMatchObject({ scopes: [{ scope: ana }], events: whole.events - 1 });
  });

  it("sees none of the bank's figures", async () => {
    const { call, runtime } = await asAna();
    expect((await runtime.send("status", { bank: "default", input: {} })).usage).not.toEqual([]);
    expect((await call("status", { scope: ana })).body).toMatchObject({
      usage: [],
      rejected: [],
      pending: { jobs: 1 },
    });
  });

  it("is held to the same rights through a transport", async () => {
    const { runtime } = await asAna();
    const { send } = grantedTransport(runtime, { scope: ana, readOnly: false });
    expect(await send("profiles", { bank: "default", scope: ana, input: {} })).toEqual({ user: { city: "Lyon" } });
    await expect(send("profiles", { bank: "default", scope: bob, input: {} })).rejects.toMatchObject({
      code: "forbidden",
    });
  });
});
