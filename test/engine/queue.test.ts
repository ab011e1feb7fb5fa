import { expect, it, vi } from "vitest";
import { IngatError } from "../../src/index.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

const echo = (request) =>
  JSON.parse(request.messages.at(-1).content).messages?.map(({ text }) => ({ when: text, facts: [text] })) ?? [];
const facts = async (scope) => (await scope.memories.list({ kinds: ["fact"] })).items.map((fact) => fact.text).sort();
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const ana = { user_id: "ana" };
const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };

eachStore("the queue", ({ open, fresh }) => {
  it("learns after the idle time, across a restart", async () => {
    const store = fresh();
    const clock = manualClock();
    const options = { clock, worker: true, model: scriptedModel(echo) };
    const first = await store.open(options);
    await first.scope(ana).record("I'm allergic to cashews");
    expect(await first.scope(ana).search("cashews")).toHaveLength(1);
    await first.close();
    expect(options.model.calls).toEqual([]);

    const second = await store.open(options);
    clock.advance("2s");
    await eventually(async () => expect(await facts(second.scope(ana))).toEqual(["I'm allergic to cashews"]));
  });

  it("flushes on a count, and on an interval while events keep coming", async () => {
    const clock = manualClock();
    const memory = await open({ clock });
    await memory.configure({ flush: { count: 3, idle: "10s", interval: "15s" } });
    const dueAfter = async (text) => {
      await memory.scope(ana).record(text);
      const { jobs } = await memory.status();
      expect(jobs).toHaveLength(1);
      return Date.parse(jobs[0].dueAt) - clock.now();
    };
    expect(await dueAfter("one")).toBe(10_000);
    clock.advance("8s");
    expect(await dueAfter("two")).toBe(7000);
    expect(await dueAfter("three")).toBe(0);
  });

  it("batches a scope's events into one call, and settles only the scope asked for", async () => {
    const model = scriptedModel([]);
    const memory = await open({ model });
    for (const text of ["I keep bees", "I keep hens"]) await memory.scope(ana).record(text);
    await memory.scope({ user_id: "budi" }).record("I keep goats");
    await memory.settle({ scope: ana });
    expect(model.calls).toHaveLength(1);
    expect(await memory.status()).toMatchObject({
      pending: { jobs: 1, events: 1 },
      usage: [{ model: "scripted", calls: 1 }],
    });
  });

  it("holds a stream for its own trigger, even when settled", async () => {
    const memory = await open({ model: scriptedModel(echo) });
    const learn = { stream: "chat", flush: { count: 2 } };
    await memory.scope(ana).record("I keep bees", { learn });
    expect((await memory.settle()).pending.events).toBe(1);
    await memory.scope(ana).record("I keep hens", { learn });
    expect((await memory.settle()).pending.events).toBe(0);
  });

  it("never shows the model what was recorded without learning", async () => {
    const model = scriptedModel([]);
    const memory = await open({ model });
    await memory.scope(ana).record({ text: "My PIN is 4417", session: "s" }, { learn: false });
    await memory.scope(ana).remember({ text: "I keep bees", session: "s" });
    await memory.relearn({ redo: true });
    await memory.settle();
    expect(model.calls).toHaveLength(2);
    expect(JSON.stringify(model.calls)).not.toContain("4417");
  });

  it("keeps events for a process that has a model, and says so once", async () => {
    const store = fresh();
    const without = await store.open({ model: undefined });
    await without.scope(ana).record("I keep bees");
    await expect(without.scope(ana).remember("I keep hens")).rejects.toMatchObject({ code: "no_model" });
    expect(store.errors.map((error) => error.message)).toEqual([expect.stringContaining("INGAT_MODEL_URL")]);
    await (await store.open({ model: scriptedModel(echo) })).settle();
    expect(await facts(without.scope(ana))).toEqual(["I keep bees", "I keep hens"]);
  });

  it("backs off, parks what keeps failing without blocking the rest, and resumes it", async () => {
    const store = fresh();
    const clock = manualClock();
    let broken = true;
    const model = scriptedModel((request) =>
      broken && /"I keep bees/.test(request.messages.at(-1).content) ? "Sorry?" : echo(request),
    );
    const memory = await store.open({ clock, model });
    await expect(memory.scope(ana).remember({ text: "I keep bees", session: "a" })).rejects.toMatchObject({
      code: "bad_model_reply",
    });
    await memory.settle();
    expect((await memory.status()).jobs).toMatchObject([
      { state: "retrying", attempts: 1, error: { code: "bad_model_reply" } },
    ]);
    for (let attempt = 0; attempt < 6; attempt++) {
      clock.advance("1h");
      await memory.settle();
    }
    expect(await memory.status()).toMatchObject({
      pending: { jobs: 0 },
      failed: { jobs: 1 },
      jobs: [{ state: "parked", attempts: 5 }],
    });
    expect(store.errors).toHaveLength(5);
    await memory.scope(ana).remember({ text: "I keep hens", session: "b" });

    broken = false;
    expect(await memory.retry()).toEqual({ jobs: 1 });
    await memory.settle();
    expect(await facts(memory.scope(ana))).toEqual(["I keep bees", "I keep hens"]);
  });

  it("parks only the failing part of a batch", async () => {
    const clock = manualClock();
    const memory = await open({
      clock,
      model: scriptedModel([
        { when: "bees", reply: "Sorry?" },
        { when: "hens", facts: ["I keep hens"] },
      ]),
    });
    await memory.scope(ana).record([
      { text: "I keep bees", session: "a" },
      { text: "I keep hens", session: "b" },
    ]);
    for (let attempt = 0; attempt < 5; attempt++) {
      await memory.settle();
      clock.advance("1h");
    }
    expect(await memory.settle()).toEqual({ pending: { jobs: 0, events: 0 }, failed: { jobs: 1, events: 1 } });
    expect(await facts(memory.scope(ana))).toEqual(["I keep hens"]);
  });

  const drain = async (memory, clock) => {
    while ((await memory.settle()).pending.jobs > 0) clock.advance("1h");
    return memory.settle();
  };
  const diary = Array.from({ length: 30 }, (_, n) => ({ text: `I own lamp ${100 + n}`, session: "a" }));

  it("learns the neighbours of a turn that a content filter blocks", async () => {
    const clock = manualClock();
    const model = scriptedModel((request) => {
      if (request.messages.at(-1).content.includes("lamp 112")) throw new IngatError("model_refused", "Filtered.");
      return echo(request);
    });
    const memory = await open({ clock, model });
    await memory.scope(ana).record(diary);
    expect((await drain(memory, clock)).failed).toEqual({ jobs: 1, events: 1 });
    expect(await facts(memory.scope(ana))).toEqual(diary.map(({ text }) => text).filter((text) => !/112/.test(text)));
  });

  it("stops trying turns one by one when the model refuses them all", async () => {
    const clock = manualClock();
    const error = new IngatError("model_refused", "No credit.");
    const memory = await open({ clock, model: scriptedModel([{ when: "lamp", error }]) });
    await memory.scope(ana).record(diary);
    expect((await drain(memory, clock)).failed).toEqual({ jobs: 4, events: 30 });
  });

  it("waits as long as the model asks", async () => {
    const clock = manualClock();
    const error = new IngatError("model_unavailable", "429", { retryAfterMs: 90_000 });
    const memory = await open({ clock, model: scriptedModel([{ when: "bees", error }]) });
    await memory.scope(ana).record("I keep bees");
    await memory.settle();
    expect(Date.parse((await memory.status()).jobs[0].dueAt) - clock.now()).toBe(90_000);
  });

  it("pauses as a whole when the model asks, says so once, and uses up no attempts", async () => {
    const store = fresh();
    const clock = manualClock();
    let limited = true;
    const model = scriptedModel((request) => {
      if (limited) throw new IngatError("model_unavailable", "429", { retryAfterMs: 60_000 });
      return echo(request);
    });
    const memory = await store.open({ clock, model, embedder: false });
    for (let i = 0; i < 40; i++) await memory.scope({ user_id: `${i}` }).record("I keep bees");
    await memory.settle();
    clock.advance("59s");
    await memory.settle();
    const refusal = { code: "model_unavailable", retryAfterMs: 1000 };
    await expect(memory.scope(ana).remember("I keep hens")).rejects.toMatchObject(refusal);
    const atFirst = model.calls.length;
    expect(atFirst).toBeLessThanOrEqual(4);

    for (let i = 0; i < 15; i++) {
      clock.advance("1h");
      expect((await memory.settle()).failed.jobs).toBe(0);
    }
    expect(model.calls).toHaveLength(atFirst + 15);
    expect(Math.max(...(await memory.status()).jobs.map((job) => job.attempts))).toBe(1);
    expect(store.errors).toMatchObject([{ message: expect.stringContaining("paused") }]);

    limited = false;
    await memory.retry();
    expect((await memory.settle()).pending.jobs).toBe(0);
    expect(await facts(memory.scope(ana))).toEqual(["I keep hens"]);
  });

  it("runs what a clock a year fast left queued, backing off or leased", async () => {
    const store = fresh();
    const [failing, leased] = [{ user_id: "failing" }, { user_id: "leased" }];
    const stuck = scriptedModel((request) => {
      if (JSON.stringify(request.messages.at(-1)).includes("hens")) return new Promise(() => {});
      throw new IngatError("model_unavailable", "Down");
    });
    await (await store.open({ clock: manualClock("2026-01-01T00:00:00Z") })).scope(failing).record("I keep goats");
    const fast = await store.open({ clock: manualClock("2027-01-01T00:00:00Z"), model: stuck });
    await fast.settle();
    await fast.scope(ana).record("I keep bees");
    void fast
      .scope(leased)
      .remember("I keep hens")
      .catch(() => {});
    await eventually(() => expect(stuck.calls).toHaveLength(2));

    const clock = manualClock("2026-01-01T00:00:00Z");
    const memory = await store.open({ clock, model: scriptedModel(echo), worker: true });
    await eventually(async () => {
      clock.advance("1s");
      expect((await memory.status()).pending.jobs).toBe(0);
    });
    expect(await facts(memory.scope(failing))).toEqual(["I keep goats"]);
  });

  it("gives every scope its turn behind one scope's long backlog", async () => {
    const model = scriptedModel([]);
    const memory = await open({ model, embedder: false });
    for (let i = 0; i < 40; i++) await memory.scope(ana).record(`Line ${i}`, { learn: { flush: "now" } });
    await memory.scope({ user_id: "bob" }).record("I keep bees");
    expect((await memory.settle()).pending.jobs).toBe(0);
    expect(model.calls.findIndex((call) => JSON.stringify(call).includes("I keep bees"))).toBeLessThan(3);
  });

  it("serves the user while the model hangs, and a stop loses nothing", async () => {
    const store = fresh();
    const model = scriptedModel(() => new Promise(() => {}));
    const memory = await store.open({ model, worker: true });
    await memory.scope(ana).record("I keep bees", { learn: { flush: "now" } });
    await eventually(() => expect(model.calls).toHaveLength(1));
    await memory.scope(ana).record("I keep hens");
    expect((await memory.scope(ana).context("bees")).text).toContain("I keep bees");
    await expect(memory.settle({ signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ code: "aborted" });
    await memory.close();

    const next = await store.open({ model: scriptedModel(echo) });
    await next.settle();
    expect([await facts(next.scope(ana)), store.errors]).toEqual([["I keep bees", "I keep hens"], []]);
  });

  it("keeps interleaved tenants apart when the model answers out of order", async () => {
    let call = 0;
    const model = scriptedModel(async (request) => {
      await new Promise((resolve) => setTimeout(resolve, call++ % 2 ? 0 : 15));
      return echo(request);
    });
    const memory = await open({ model });
    const notes = (tenant) => Array.from({ length: 10 }, (_, n) => `I filed ${tenant} report ${n}`);
    const write = (tenant, n) => memory.scope({ tenant }).remember(notes(tenant)[n]);
    await Promise.all(Array.from({ length: 10 }, (_, n) => [write("clinic", n), write("garage", n)]).flat());
    for (const tenant of ["clinic", "garage"]) expect(await facts(memory.scope({ tenant }))).toEqual(notes(tenant));
  });

  it("drops the late write of a stalled worker", async () => {
    const store = fresh();
    const thaw = gate();
    const stalled = scriptedModel(async () => {
      await thaw.opened;
      return [{ when: "Lyon", facts: ["Live in Lyon"], profiles: { user: { city: "Lyon" } } }];
    });
    const a = await store.open({ clock: manualClock("2026-01-01T00:00Z"), model: stalled, profiles });
    await a.scope(ana).record("I live in Lyon");
    const settling = a.settle();
    await eventually(() => expect(stalled.calls).toHaveLength(1));

    const clock = manualClock("2026-01-01T00:00:10Z");
    const b = await store.open({
      clock,
      model: scriptedModel([{ when: "Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } }]),
    });
    expect((await b.settle()).pending.jobs).toBe(1);
    clock.advance("1m");
    expect((await b.settle()).pending.jobs).toBe(0);
    thaw.open();
    await settling;
    expect(await facts(b.scope(ana))).toEqual(["I live in Lyon"]);
    expect(await b.scope(ana).history({ profile: "user", field: "city" })).toHaveLength(1);
  });

  it("learns again when the caller edits what the model was shown", async () => {
    const model = scriptedModel(async ({ task }) => {
      if (task !== "extract" && model.calls.length === 2)
        await facts.update(id, { value: "I live for opera", time: "2020-02-01" });
      return [{ when: "Nice", facts: [{ text: "I live in Nice", replaces: "Lyon" }] }];
    });
    const memory = await open({ model });
    const facts = memory.scope(ana).memories;
    const { id } = await facts.create("I live in Lyon", { time: "2020-01-01" });
    await memory.scope(ana).remember("I live in Nice");
    expect((await facts.list()).items.map((fact) => fact.text)).toEqual(["I live in Nice", "I live for opera"]);
  });
});
