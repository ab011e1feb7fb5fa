import { describe, expect, it } from "vitest";
import { operations } from "../../src/api/operations/index.ts";
import { IngatError } from "../../src/core/errors.ts";
import { requestLimits } from "../../src/server/body.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { testApp } from "./support.ts";
import { ana } from "./world.ts";

describe("a request's body", () => {
  it.each([
    ["cut off", '{"scope":', 400, "not JSON"],
    ["a list", "[]", 400, "JSON object"],
    ["not UTF-8", Buffer.from('{"scope":{"user_id":"é"}}', "latin1"), 400, "UTF-8"],
    ["nested too deep", `{"scope":${"[".repeat(1_000_000)}`, 413, "128 levels"],
    ["too long", " ".repeat(requestLimits.bodyBytes + 1), 413, "32 MiB"],
    ["too many events", { scope: ana, events: Array(10_001).fill({ text: "hi" }) }, 413, "10000"],
    ["without its scope", { events: [] }, 400, "The scope"],
    ["misspelt", { scope: ana, events: [], lern: false }, 400, "lern"],
  ])("is refused when it is %s", async (_, body, status, message) => {
    const { call } = await testApp();
    const error = { message: expect.stringContaining(message), retryable: false };
    expect(await call("record", body)).toMatchObject({ status, body: { error } });
  });

  it("is refused unread when its declared length is too long", async () => {
    const { call } = await testApp();
    const headers = { "content-length": String(requestLimits.bodyBytes + 1) };
    expect((await call("scopes", {}, { headers })).status).toBe(413);
  });

  it("may be absent, open with a byte order mark, or hold brackets and quotes in its text", async () => {
    const { call } = await testApp();
    expect((await call("scopes", "")).body).toEqual([]);
    const text = `\\"${"[{".repeat(200)}\\`;
    await call("record", `\uFEFF${JSON.stringify({ scope: ana, events: [{ id: "a", text }] })}`);
    expect((await call("events.get", { scope: ana, id: "a" })).body.text).toBe(text);
  });
});

describe("Host and Origin", () => {
  const welcoming = { allowedHosts: ["memory.test"], allowedOrigins: ["https://app.test/"] };

  it.each([
    [{}, { host: "localhost:7464" }, 200],
    [{}, { host: "[::1]:7464", origin: "http://[::1]:7464" }, 200],
    [{}, { host: "rebound.test:7464", origin: "http://rebound.test:7464" }, 403],
    [{}, { host: "localhost.test" }, 403],
    [{}, { host: "localhost:7464", origin: "http://localhost:3000" }, 403],
    [{}, { host: "localhost:7464", origin: "null" }, 403],
    [welcoming, { host: "Memory.test:443", origin: "https://app.test" }, 200],
    [welcoming, { host: "memory.test", origin: "http://app.test" }, 403],
    [{ host: "0.0.0.0" }, { host: "ingat:7464" }, 200],
    [{ host: "0.0.0.0", ...welcoming }, { host: "ingat:7464" }, 403],
  ])("with %j, %j gets %i", async (options, headers, status) => {
    const { app } = await testApp(options);
    expect((await app.request("/healthz", { headers })).status).toBe(status);
  });

  it("lets an allowed page ask first with no key, and read a refusal", async () => {
    const { app, call, keyFor } = await testApp(welcoming);
    await keyFor();
    const headers = { origin: "https://app.test", "access-control-request-headers": "authorization" };
    const preflight = await app.request("/api/v1/banks/default/scopes", { method: "OPTIONS", headers });
    expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([204, "authorization"]);
    const refused = await call("scopes", {}, { headers });
    expect([refused.status, refused.headers.get("access-control-allow-origin")]).toEqual([401, "https://app.test"]);
  });
});

it("limits each key's rate, and says when to come back", async () => {
  const clock = manualClock();
  const { call, keyFor } = await testApp({ rateLimit: 2 }, { clock });
  const [key, other] = [await keyFor(), await keyFor()];
  for (const status of [200, 200, 429]) expect((await call("scopes", {}, { key })).status).toBe(status);
  await clock.advance(45_000);
  const { headers, body } = await call("scopes", {}, { key });
  expect([headers.get("retry-after"), body.error.retryAfterMs, body.error.retryable]).toEqual(["15", 15_000, true]);
  expect((await call("scopes", {}, { key: other })).status).toBe(200);
  await clock.advance(15_000);
  expect((await call("scopes", {}, { key })).status).toBe(200);
});

describe("what the server tells", () => {
  it("logs requests and failures with no text, query, id, scope or key", async () => {
    const model = scriptedModel([{ when: "PRIVATE", error: "The provider quoted PRIVATE" }]);
    const { app, call, keyFor, logged } = await testApp({}, { model });
    const key = await keyFor();
    const scope = { user_id: "PRIVATE" };
    await call("remember", { scope, events: [{ text: "PRIVATE words" }] }, { key });
    await call("search", { scope, query: "PRIVATE", PRIVATE: 1 }, { key });
    await call("events.get", { scope, id: "PRIVATE" }, { key, bank: "PRIVATE" });
    await app.request("/PRIVATE?q=PRIVATE", { headers: { authorization: "Bearer PRIVATE" } });
    const metrics = await (await app.request("/metrics", { headers: { "x-goog-api-key": key } })).text();
    expect(logged.join("") + metrics).not.toMatch(new RegExp(`PRIVATE|${key.slice(-32)}`));
    expect(logged.map((line) => JSON.parse(line)).slice(0, 2)).toMatchObject([
      { level: "error", code: "model_unavailable" },
      { route: "POST /api/v1/banks/:bank/remember", status: 503, keyId: key.split("_")[1] },
    ]);
  });

  it("keeps an internal error's words from the client and the log, and logs where it arose", async () => {
    const { call, logged, runtime } = await testApp();
    runtime.send = () => Promise.reject(new TypeError("row PRIVATE\n    at PRIVATE"));
    const { status, body } = await call("profiles", { scope: ana });
    expect([status, body.error.code]).toEqual([500, "internal"]);
    expect(JSON.stringify(body) + logged.join("")).not.toContain("PRIVATE");
    expect(JSON.parse(logged[0]).cause).toMatchObject({ name: "TypeError" });
    expect(logged[0]).toContain("requests.test.ts");
  });

  it("is alive but not ready while its store is down, and tells only the log why", async () => {
    const { app, logged, runtime } = await testApp();
    expect((await app.request("/healthz")).status).toBe(200);
    runtime.engine.store.db.selectFrom = () => {
      throw new IngatError("store_unavailable", "db.internal refused");
    };
    const unready = await app.request("/healthz");
    expect([unready.status, (await app.request("/livez")).status]).toEqual([503, 200]);
    expect(await unready.text()).not.toContain("db.internal");
    expect(logged.join("")).toContain("db.internal");
  });

  it("counts requests and queued jobs", async () => {
    const { app, call } = await testApp();
    await call("record", { scope: ana, events: [{ text: "I live in Lyon" }] });
    await app.request("/healthz");
    const metrics = await (await app.request("/metrics")).text();
    expect(metrics).toContain('ingat_http_requests_total{route="GET /healthz",status="200"} 1');
    expect(metrics).toContain('ingat_http_requests_total{route="POST /api/v1/banks/:bank/record",status="200"} 1');
    expect(metrics).toContain('ingat_jobs{state="pending"} 1');
    expect(metrics).toContain("process_resident_memory_bytes");
  });

  it("describes every operation in its OpenAPI document, and serves no other name", async () => {
    const { app, call } = await testApp();
    const { paths } = await (await app.request("/openapi.json")).json();
    for (const name of Object.keys(operations))
      expect(paths[`/api/v1/banks/{bank}/${name}`].post.operationId).toBe(name);
    const { schema } = paths["/api/v1/banks/{bank}/search"].post.requestBody.content["application/json"];
    expect(schema).toMatchObject({ required: ["scope", "query"], properties: { scope: { type: "object" } } });
    for (const name of ["constructor", "eventsXlist"]) expect((await call(name)).status).toBe(404);
  });
});

it("refuses in Google's envelope on Google's paths, and in its own elsewhere", async () => {
  const { app, keyFor } = await testApp();
  await keyFor();
  const errorAt = async (path, headers = {}) => (await (await app.request(path, { headers })).json()).error;
  expect(await errorAt("/v1beta1/reasoningEngines")).toMatchObject({ code: 401, status: "UNAUTHENTICATED" });
  expect(await errorAt("/v1/reasoningEngines", { origin: "null" })).toMatchObject({ code: 403 });
  expect(await errorAt("/mcp")).toMatchObject({ code: "unauthenticated" });
});
