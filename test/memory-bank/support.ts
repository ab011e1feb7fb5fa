import { Hono } from "hono";
import { expect } from "vitest";
import { Banks } from "../../src/api/handles/memory.ts";
import { openRuntime } from "../../src/api/open.ts";
import { IngatError } from "../../src/core/errors.ts";
import { fullGrant } from "../../src/core/grant.ts";
import { googleErrorResponse } from "../../src/memory-bank/format/errors.ts";
import { memoryBankRoutes } from "../../src/server/routes.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, freshStore } from "../support/stores.ts";

export const ana = { user_id: "ana" };
export const budi = { user_id: "budi" };

export const rules = [
  { when: "live in Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
  {
    when: "moved to Nice",
    facts: [{ text: "I moved to Nice", replaces: "Lyon" }],
    profiles: { user: { city: "Nice" } },
  },
  { when: "like tea", facts: [{ text: "I like tea", topics: ["preferences"] }] },
  { when: "own a kayak", facts: [{ text: "I own a kayak", topics: ["personal_details"] }] },
  { when: "sold the kayak", facts: [{ retires: "kayak" }] },
];

export const userSchema = { type: "OBJECT", properties: { city: { type: "STRING" }, age: { type: "INTEGER" } } };
export const profileConfig = { structuredMemoryConfigs: [{ schemaConfigs: [{ id: "user", schema: userSchema }] }] };

export const said = (text, role = "user") => ({ content: { role, parts: [{ text }] } });
export const turn = (text, timestamp = "2026-01-01T00:00:00Z") => ({
  author: "user",
  invocationId: "i",
  timestamp,
  ...said(text),
});
export const idOf = (name) => name.split("/").at(-1);

/** `send` gives the status and the body. The verbs give the body, and expect a success. */
export function clientOf(app, headers = {}) {
  async function send(method, path, body) {
    const url = path.startsWith("/") ? path : `/v1beta1/${path}`;
    const response = await app.request(url, { method, headers, body: body && JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }
  const succeeding = (method) => async (path, body) => {
    const answer = await send(method, path, body);
    expect(answer, `${method} ${path}: ${answer.body.error?.message}`).toMatchObject({ status: 200 });
    return answer.body;
  };
  return {
    send,
    get: (path, query) => succeeding("GET")(query ? `${path}?${new URLSearchParams(query)}` : path),
    post: succeeding("POST"),
    patch: succeeding("PATCH"),
    delete: succeeding("DELETE"),
    /** The status and message of a refusal, as one line. */
    async refusal(method, path, body) {
      const { status, body: answer } = await send(method, path, body);
      expect(answer.error?.code, `${method} ${path}`).toBe(status);
      return `${answer.error.status}: ${answer.error.message}`;
    },
  };
}

async function serve(kind, { config, waits, ...options } = {}) {
  const store = freshStore(kind, openRuntime);
  const clock = manualClock();
  const model = scriptedModel(rules);
  const runtime = await store.open({ model, clock, ...options });
  const app = new Hono()
    .use((context, next) => {
      context.set("grant", fullGrant);
      return next();
    })
    .route("/", memoryBankRoutes(runtime.engine, { generateMs: 60_000, pollMs: 60_000, workerMs: 50, ...waits }))
    .onError((error) => (error instanceof IngatError ? googleErrorResponse(error) : Promise.reject(error)));
  const api = clientOf(app);
  const made = await api.post("projects/p/locations/l/reasoningEngines", { contextSpec: { memoryBankConfig: config } });
  const bank = made.response.name;
  const retrieve = async (body = {}) =>
    (await api.post(`${bank}/memories:retrieve`, { scope: ana, ...body })).retrievedMemories;
  return {
    api,
    bank,
    clock,
    model,
    store,
    runtime,
    /** The same bank through the library. */
    memory: await new Banks(runtime, idOf(bank)).open(idOf(bank)),
    create: async (fact, fields) => (await api.post(`${bank}/memories`, { fact, scope: ana, ...fields })).response,
    generate: async (text, fields) => {
      const body = { scope: ana, directContentsSource: { events: [said(text)] }, ...fields };
      return (await api.post(`${bank}/memories:generate`, body)).response.generatedMemories;
    },
    retrieve,
    facts: async (body) => (await retrieve(body)).map(({ memory }) => memory.fact),
  };
}

/** `start(options)` gives a new bank, with a scripted model, a manual clock and no worker. */
export function eachServer(title, suite) {
  eachStore(title, ({ kind }) => suite((options) => serve(kind, options)), { client: false });
}
