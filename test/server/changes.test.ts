import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Banks } from "../../src/api/handles/memory.ts";
import { startWebhook } from "../../src/server/webhook.ts";
import { insertChanges } from "../../src/store/changes.ts";
import { findScope } from "../../src/store/scopes.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { needsPostgres } from "../support/needs.ts";
import { eachStore, freshStore, gate } from "../support/stores.ts";
import { testApp, testRuntime } from "./support.ts";
import { ana, bob } from "./world.ts";

const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };
const model = () => scriptedModel([{ when: "Zorvak", facts: ["I live in Zorvak"] }]);
const outline = ({ items }) => items.map(({ type, kind }) => `${type} ${kind}`);

async function inProcess(location, options = {}) {
  const runtime = await testRuntime({ ...location, ...options });
  return { engine: runtime.engine, memory: await new Banks(runtime, "default").open("default") };
}

eachStore("the change feed", ({ open, fresh }) => {
  it("tells what was learned, edited, deleted, expired and erased, in order", async () => {
    const clock = manualClock();
    const memory = await open({ model: model(), profiles, clock });
    const scope = memory.scope(ana);
    const start = await memory.changes();
    expect(start).toEqual({ items: [], next: expect.any(String) });

    await scope.remember({ id: "turn", text: "I live in Zorvak" });
    await scope.setProfile("user", { city: "Lyon" });
    const { id } = await scope.memories.create("I like tea");
    await scope.memories.update(id, { metadata: { checked: true } });
    await scope.memories.delete(id);
    await scope.memories.create("I have a cold", { ttl: "1d" });
    clock.advance("2d");
    await memory.maintain();
    await scope.forget({ events: ["turn"], dryRun: true });
    await scope.forget({ events: ["turn"] });

    const page = await memory.changes({ cursor: start.next });
    expect(outline(page)).toEqual([
      "learned fact",
      "edited profile",
      "edited fact",
      "edited fact",
      "deleted fact",
      "edited fact",
      "expired fact",
      "erased fact",
      "erased events",
    ]);
    expect(page.items[1]).toMatchObject({ scope: ana, profile: "user", field: "city" });
    expect(page.items[4].memory).toBe(id);
    expect(page.items[7].memory).toBe(page.items[0].memory);
    expect(JSON.stringify(page)).not.toMatch(/Zorvak|Lyon|tea|cold/);
    expect(await memory.changes({ cursor: page.next })).toEqual({ items: [], next: page.next });
  });

  it("pages through some scopes' changes", async () => {
    const memory = await open();
    const ids = [];
    for (let i = 0; i < 7; i++) {
      ids.push((await memory.scope({ tenant: "acme", user_id: `${i % 2}` }).memories.create(`Fact ${i}`)).id);
      await memory.scope({ tenant: "acme%", user_id: "0" }).memories.create(`Fact ${i}`);
    }
    const pages = [await memory.changes({ containing: { tenant: "acme" }, limit: 3 })];
    while (pages.length < 4)
      pages.push(await memory.changes({ containing: { tenant: "acme" }, limit: 3, cursor: pages.at(-1).next }));
    expect(pages.map(({ items }) => items.length)).toEqual([3, 3, 1, 0]);
    expect(pages.flatMap(({ items }) => items.map((item) => item.memory))).toEqual(ids);
    await expect(memory.changes({ cursor: "nonsense" })).rejects.toMatchObject({ code: "invalid_input" });
  });

  it("tells of an erased person without keeping their name", async () => {
    const store = fresh();
    const memory = await store.open();
    const person = { user_id: "zorvak@example.com" };
    const { id } = await memory.scope(person).memories.create("I like tea");
    const before = await memory.changes();
    await memory.forget({ containing: person });
    const { items } = await memory.changes({ containing: person, cursor: before.next });
    const { scopeId } = before.items[0];
    expect(items).toMatchObject([
      { type: "erased", memory: id, scopeId },
      { type: "erased", kind: "scope", scopeId },
    ]);
    expect(await store.dump()).not.toMatch(/zorvak/i);
  });

  it("drops changes after 30 days, and tells a reader that missed some", async () => {
    const clock = manualClock();
    const memory = await open({ clock });
    const behind = await memory.changes();
    await memory.scope(ana).memories.create("I like tea");
    const current = await memory.changes();
    clock.advance("31d");
    const { id } = await memory.scope(ana).memories.create("I like rain");
    await memory.maintain();
    await expect(memory.changes({ cursor: behind.next })).rejects.toMatchObject({ code: "history_expired" });
    for (const cursor of [current.next, undefined])
      expect((await memory.changes({ cursor })).items).toMatchObject([{ memory: id }]);
  });
});

it("gives a limited key only its own scopes' changes", async () => {
  const { call, keyFor } = await testApp();
  for (const scope of [ana, bob, { ...ana, agent_id: "cook" }]) await call("memories.create", { scope, text: "Tea" });
  const key = await keyFor({ scope: ana, readOnly: true });
  const scopes = async (body) => (await call("changes", body, { key })).body.items.map((item) => item.scope);
  expect(await scopes({})).toEqual([ana, { ...ana, agent_id: "cook" }]);
  expect(await scopes({ containing: { agent_id: "cook" } })).toEqual([{ ...ana, agent_id: "cook" }]);
  expect((await call("changes", { containing: bob }, { key })).status).toBe(403);
});

describe.skipIf(!needsPostgres())("a reader of the feed on PostgreSQL", () => {
  it("does not pass over a writer that commits late", async () => {
    const { engine, memory } = await inProcess(freshStore("postgres").location);
    await memory.scope(ana).record("Hello");
    const [written, commit] = [gate(), gate()];
    const slow = engine.store.transaction(async (db) => {
      const scope = await findScope(db, { bank: "default", key: JSON.stringify(ana) });
      await insertChanges(engine.store, { db, scope, now: 0 }, [{ type: "edited", kind: "fact", memoryId: "slow" }]);
      written.open();
      await commit.opened;
    });
    await written.opened;
    await memory.scope(bob).memories.create("Tea", { id: "quick" });
    const first = await memory.changes();
    commit.open();
    await slow;
    const second = await memory.changes({ cursor: first.next });
    expect([first, second].map(({ items }) => items.map((item) => item.memory))).toEqual([["quick"], ["slow"]]);
  });

  it("sees each change once, beside other writers and readers", async () => {
    const { open } = freshStore("postgres");
    const memories = [await open({ embedder: false }), await open({ embedder: false })];
    const { next: start } = await memories[0].changes();
    let writing = true;
    async function follow(memory) {
      const seen = [];
      for (let cursor = start; ; ) {
        const last = !writing;
        const { items, next } = await memory.changes({ cursor, limit: 7 });
        seen.push(...items.map((item) => item.memory));
        cursor = next;
        if (last && items.length === 0) return seen;
      }
    }
    const readers = Promise.all(memories.map(follow));
    const create = (_, i) => memories[i % 2].scope({ user_id: `${i % 9}` }).memories.create(`Fact ${i}`);
    const made = await Promise.all(Array.from({ length: 90 }, create));
    writing = false;
    const [first, second] = await readers;
    expect(first.toSorted()).toEqual(made.map(({ id }) => id).sort());
    expect(second).toEqual(first);
  });
});

const secret = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;

/** An endpoint that checks signatures as a receiver would, and gives `answers` first and then 204. */
async function receiver(...answers) {
  const received = [];
  const server = createServer(async (request, response) => {
    const payload = new Webhook(secret).verify(await text(request), request.headers);
    received.push({ path: request.url, id: request.headers["webhook-id"], ...payload });
    response.writeHead(...(answers.shift() ?? [204])).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { received, origin: `http://127.0.0.1:${server.address().port}` };
}

eachStore(
  "a webhook",
  ({ fresh }) => {
    function deliver(engine, url) {
      const webhook = startWebhook(engine, { url, secret });
      onTestFinished(webhook.close);
      return webhook;
    }
    const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

    it("gets each change once and in order from two processes, and goes on after a restart", async () => {
      const { location } = fresh();
      const [one, two] = [await inProcess(location), await inProcess(location)];
      const { received, origin } = await receiver();
      for (let i = 0; i < 5; i++) await one.memory.scope(ana).memories.create(`Fact ${i}`);
      const running = [one, two].map(({ engine }) => deliver(engine, origin));
      await eventually(async () => expect((await one.memory.status()).webhooks).toMatchObject([{ pending: 0 }]));
      await Promise.all(running.map((webhook) => webhook.close()));
      await one.memory.scope(ana).memories.create("Meanwhile");
      deliver(two.engine, origin);

      const { items } = await one.memory.changes();
      const sent = items.map((item) => ({ id: item.id, type: "ingat.edited", data: { bank: "default", ...item } }));
      await eventually(() => expect(received).toMatchObject(sent));
    });

    it("is tried again with backoff, shows in status, and is never redirected", async () => {
      const [clock, errors] = [manualClock(), []];
      const { engine, memory } = await inProcess(fresh().location, { clock, onError: (error) => errors.push(error) });
      const { received, origin } = await receiver([307, { location: "/elsewhere" }], [503, { "retry-after": "600" }]);
      await memory.scope(ana).memories.create("I like tea");
      const state = async () => (await memory.status()).webhooks[0];
      const url = `${origin}/secret-path`;
      const turn = async (expected) => {
        const webhook = deliver(engine, url);
        await eventually(async () => expect(await state()).toMatchObject(expected));
        await webhook.close();
      };
      const waitMs = async () => Date.parse((await state()).dueAt) - clock.now();

      await turn({ origin, pending: 1, attempts: 1, error: expect.stringContaining("307, a redirect") });
      expect(await waitMs()).toBe(1000);
      clock.advance("1s");
      await turn({ attempts: 2 });
      expect(await waitMs()).toBe(600_000);
      await memory.retry();
      await turn({ pending: 0, attempts: 0 });

      expect(received.map(({ path }) => path)).toEqual(Array(3).fill("/secret-path"));
      expect(new Set(received.map(({ id }) => id)).size).toBe(1);
      expect(errors.map(({ message }) => message)).toEqual([expect.not.stringContaining("secret-path")]);
    });
  },
  { client: false },
);

it("refuses a webhook that could not be signed or sent, naming why", async () => {
  const { engine } = await testRuntime();
  for (const [options, reason] of [
    [{ url: "example.com/hook", secret }, "expected an address"],
    [{ url: "http://user:pass@127.0.0.1:1", secret }, "no user name"],
    [{ url: "http://127.0.0.1:1", secret: undefined }, "INGAT_WEBHOOK_SECRET"],
    [{ url: "http://127.0.0.1:1", secret: "c2hvcnQ=" }, "24 bytes"],
  ])
    expect(() => startWebhook(engine, options)).toThrow(reason);
});
