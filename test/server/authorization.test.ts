import { describe, expect, it } from "vitest";
import { z } from "zod";
import { operations } from "../../src/api/operations/index.ts";
import { grantedTransport } from "../../src/server/granted.ts";
import { createKey, revokeKey } from "../../src/server/keys.ts";
import { cases } from "./cases.ts";
import { testApp } from "./support.ts";
import { ana, bob, procedure, seedWorld, worldModel } from "./world.ts";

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
  expect(open).toEqual(["/livez", "/healthz", "/openapi.json", "/api/v1/access"]);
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
        .filter(([field]) => field !== "alsoRead" && field !== "collections")
        .map(([field]) => `${name}: ${field}`);
    });
    expect(naming).toEqual([]);
  });

  it("cannot widen a call", async () => {
    const { call } = await asAna();
    const wider = [
      ...["settle", "status", "retry", "relearn"].flatMap((name) => [
        [name, {}],
        [name, { scope: bob }],
      ]),
      ...["search", "context"].flatMap((name) => [
        [name, { scope: ana, query: "Lyon", alsoRead: [ana, bob] }],
        [name, { scope: ana, query: "Lyon", collections: ["docs"] }],
      ]),
      ["procedures.find", { scope: ana, task: "Lyon", alsoRead: [bob] }],
      ["scopes", { containing: bob }],
      ["scopes.forget", { containing: { team: "FOREIGN" }, dryRun: true }],
      ["scopes.forget", { scope: ana }],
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
      ["procedures.create", { id, ...procedure }],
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
