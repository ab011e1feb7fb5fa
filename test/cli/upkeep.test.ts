import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { needsPostgres } from "../support/needs.ts";
import { freshStore } from "../support/stores.ts";
import { endpoint } from "./endpoints.ts";
import { start, userSchema, workspace } from "./support.ts";

const rules = [{ when: "Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } }];

test("status gives the reason for a failure, and retry does the work", async () => {
  const { ingat, json } = workspace();
  const server = await endpoint(rules);
  server.status = 401;
  await json(["record", "I live in Lyon"]);
  expect((await ingat(["worker", "--once", ...server.model])).code).toBe(1);
  expect((await ingat(["status"])).stdout).toMatch(/user_id=ana +.*401/);
  server.status = 200;
  expect(await json(["retry", ...server.model])).toMatchObject({ jobs: 1, pending: { jobs: 0 }, failed: { jobs: 0 } });
  expect(await json(["search", "Lyon", "--kinds", "fact"])).toHaveLength(1);
});

test("relearn fills a field that a new schema added", async () => {
  const { json, file } = workspace();
  const server = await endpoint(rules);
  await json(["remember", "I live in Lyon", ...server.model]);
  const config = file("ingat.json", { profiles: { user: userSchema } });
  expect(await json(["relearn", "--config", config, ...server.model])).toMatchObject({ scopes: 1, events: 1 });
  expect(await json(["profile", "user"])).toEqual({ city: "Lyon" });
});

test("reembed moves a store that refuses another embedder", async () => {
  const { ingat, json } = workspace();
  const server = await endpoint();
  await json(["remember", "--fact", "I own a kayak", ...server.embedder("old")]);
  const search = ["search", "kayak", ...server.embedder("new")];
  expect(await ingat(search)).toMatchObject({ code: 4, stderr: expect.stringContaining("ingat reembed") });
  expect((await ingat(["doctor", ...server.embedder("new")])).stdout).toMatch(/embedder +failed +.*old/);
  expect((await ingat(["reembed"], { env: { INGAT_NO_EMBEDDER: "" } })).code).toBe(2);
  expect(await json(["reembed", ...server.embedder("new")])).toMatchObject({ embedder: "new", embedded: 1 });
  expect((await json(search))[0].similarity).toBeGreaterThan(0);
});

test("maintain expires what is due, and a dry run does not", async () => {
  const { json } = workspace();
  await json(["record", "kayak", "--ttl", "1ms"]);
  expect(await json(["maintain", "--dry-run"])).toMatchObject({ dryRun: true, expired: { events: 1 } });
  expect(await json(["maintain"])).toMatchObject({ dryRun: false, expired: { events: 1 } });
  expect(await json(["maintain"])).toMatchObject({ expired: { events: 0 } });
});

test("backup copies a store that is being written, privately, and overwrites nothing", async () => {
  const source = freshStore("sqlite");
  const { ingat, json, folder } = workspace({ INGAT_STORE: source.location.store });
  const ana = (await source.open({ embedder: false })).scope({ user_id: "ana" });
  await ana.record("I own a kayak");
  const copy = join(folder, "backups/today.db");
  let copying = true;
  const writing = (async () => {
    while (copying) await ana.record("more").then(() => new Promise(setImmediate));
  })();
  const { bytes } = await json(["backup", copy]).finally(() => (copying = false));
  await writing;
  expect(readdirSync(join(folder, "backups"))).toEqual(["today.db"]);
  expect(statSync(copy).size).toBe(bytes);
  expect(statSync(copy).mode & 0o077).toBe(0);
  expect(await json(["search", "kayak", "--store", copy])).toHaveLength(1);
  expect((await json(["doctor", "--store", copy]))[0]).toMatchObject({ check: "store", state: "ok" });
  expect((await ingat(["backup", copy])).code).toBe(4);
});

test("doctor goes on past a failure, and exits with 1", async () => {
  const { ingat, json, file } = workspace();
  const server = await endpoint();
  await json(["record", "kayak"]);
  const healthy = await json(["doctor", ...server.model, ...server.embedder()]);
  expect(healthy.map(({ state }) => state)).toEqual(["ok", "ok", "ok", "ok", "ok"]);
  server.status = 401;
  const { code, stdout } = await ingat(["doctor", "--store", file("notes.db", "x".repeat(200)), ...server.model]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/store +failed .*\n.*\nmodel +failed .*401.*\nembedder +ok/);
});

test("serve answers until it is stopped, and keys guard it", async () => {
  const { env, ingat, json } = workspace();
  const server = start(["serve", "--port", "0", "--json"], { env });
  const { url } = await vi.waitFor(() => JSON.parse(server.stdout.text), 30_000);
  const ask = (key) =>
    fetch(`${url}/api/v1/banks/default/scopes`, { method: "POST", headers: { authorization: `Bearer ${key}` } });
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  const key = (await ingat(["keys", "create", "--read-only"])).stdout.trim();
  expect([(await ask(key)).status, (await ask("wrong")).status]).toEqual([200, 401]);
  const [listed] = await json(["keys", "list"]);
  expect(listed).toEqual({ id: expect.any(String), readOnly: true, createdAt: expect.any(String) });
  await json(["keys", "revoke", listed.id]);
  expect((await ask(key)).status).toBe(401);
  expect((await ingat(["serve", "--port", new URL(url).port])).code).toBe(4);
  server.stop();
  expect((await server.ended).code).toBe(0);
});

describe.skipIf(!needsPostgres())("on PostgreSQL", () => {
  test("migrate prepares a store for --no-migrate, and backup names pg_dump", async () => {
    const { store, postgresSchema } = freshStore("postgres").location;
    const variables = { INGAT_STORE: store, INGAT_POSTGRES_SCHEMA: postgresSchema, INGAT_NO_MIGRATE: "1" };
    const { ingat, json } = workspace(variables);
    expect(await ingat(["record", "kayak"])).toMatchObject({ code: 4, stderr: expect.stringMatching("ingat migrate") });
    await json(["migrate"]);
    await json(["record", "kayak"]);
    expect(await json(["search", "kayak"])).toHaveLength(1);
    expect((await json(["doctor"]))[0].detail).toContain("PostgreSQL");
    expect(await ingat(["backup", "x.db"])).toMatchObject({ code: 2, stderr: expect.stringMatching("pg_dump") });
  });
});
