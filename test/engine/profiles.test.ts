import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = z.object({
  name: z.string(),
  city: z.string().max(20).nullable(),
  email: z.email(),
  age: z.int().min(0),
  plan: z.enum(["basic", "pro"]).readonly(),
  pets: z.array(z.string()),
  address: z.object({ street: z.string(), zip: z.string().regex(/^\d{5}$/) }),
});
const objectOf = (...fields) => ({
  type: "object",
  properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])),
});
const values = (revisions) => revisions.map((revision) => revision.value);
const city = { profile: "user", field: "city" };

eachStore("profiles", ({ open, fresh }) => {
  const openAna = async (options) => (await open({ profiles: { user }, ...options })).scope({ user_id: "ana" });

  it("are empty until something is known, and take every kind of value", async () => {
    const ana = await openAna();
    expect(await ana.profiles()).toEqual({ user: {} });
    const all = {
      name: "Ana",
      email: "ana@example.org",
      age: 0,
      plan: "pro",
      pets: ["Miso"],
      address: { zip: "69001" },
    };
    expect(await ana.setProfile("user", all)).toEqual(all);
    expect(await ana.setProfile("user", { name: null })).toEqual({ ...all, name: undefined });
  });

  it.each([
    [{ name: "Ana", age: -1 }, "age"],
    [{ plan: "gold" }, "basic, pro"],
    [{ email: "nobody" }, "email"],
    [{ address: { zip: "x" } }, "address/zip"],
    [{ town: "Lyon" }, 'no field "town"'],
  ])("refuse %j whole", async (change, cause) => {
    const ana = await openAna();
    await expect(ana.setProfile("user", change)).rejects.toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(cause),
    });
    expect(await ana.profile("user")).toEqual({});
    await expect(ana.profile("usr")).rejects.toMatchObject({ code: "not_found" });
  });

  it("let the newest statement win, and read the past", async () => {
    const ana = await openAna();
    await ana.setProfile("user", { city: "Nice" }, { time: "2025-06-01" });
    await ana.setProfile("user", { city: "Lyon" }, { time: new Date("2025-01-01") });
    expect(await ana.profile("user")).toEqual({ city: "Nice" });
    expect(await ana.profile("user", { asOf: "2025-03-01" })).toEqual({ city: "Lyon" });
    expect(await ana.profiles({ asOf: "2024-12-31" })).toEqual({ user: {} });
    expect((await ana.history(city)).map(({ value, current }) => [value, current])).toEqual([
      ["Nice", true],
      ["Lyon", false],
    ]);
  });

  it("roll back, and keep each field's own metadata and expiry", async () => {
    const clock = manualClock();
    const ana = await openAna({ clock });
    await ana.setProfile("user", { city: "Lyon", name: "Ana" });
    await ana.setProfile("user", { city: "Nice" });
    const [, first] = await ana.history(city);
    await ana.memories.rollback(first.memory, first.id);
    expect(values(await ana.history(city))).toEqual(["Lyon", "Nice", "Lyon"]);
    await ana.memories.update(first.memory, { metadata: { source: "form" }, ttl: "1h" });
    const { items } = await ana.memories.list({ subject: "user", field: "city" });
    expect(items).toMatchObject([
      { value: "Lyon", metadata: { source: "form" }, expiresAt: "2026-01-01T01:00:00.000Z" },
    ]);
    clock.advance("1h");
    expect(await ana.profile("user")).toEqual({ name: "Ana" });
    expect(await ana.history(city)).toEqual([]);
  });

  it("apply only to scopes with their keys", async () => {
    const memory = await open({ profiles: { user, repo: { schema: objectOf("language"), scopeKeys: ["repo"] } } });
    expect(await memory.scope({ user_id: "ana" }).profiles()).toEqual({ user: {} });
    expect(await memory.scope({ user_id: "ana", repo: "x" }).profiles()).toEqual({ user: {}, repo: {} });
    await expect(memory.scope({ user_id: "ana" }).setProfile("repo", { language: "Go" })).rejects.toThrow("repo");
  });

  it("lose nothing when their schema changes, and an old process does not undo the change", async () => {
    const store = fresh();
    const [older, newer] = [{ user: objectOf("name", "city") }, { user: objectOf("name", "job") }];
    const first = await store.open({ profiles: { ...older, other: objectOf("x") } });
    const ana = first.scope({ user_id: "ana" });
    await ana.setProfile("user", { name: "Ana", city: "Lyon" });
    await store.open({ profiles: newer });
    await store.open({ profiles: older });
    expect(await ana.setProfile("user", { job: "nurse" })).toEqual({ name: "Ana", job: "nurse" });
    expect(values(await ana.history(city))).toEqual(["Lyon"]);
    await first.configure({ profiles: older });
    expect(await ana.profiles()).toEqual({ user: { name: "Ana", city: "Lyon" }, other: {} });
  });

  it.each([
    [{ type: "string" }, "at least one property"],
    [{ type: "object", properties: { me: { $ref: "#" } } }, "refers to itself"],
    [{ type: "object", properties: { code: { type: "string", pattern: `(${"a".repeat(1900)}){999}` } } }, "too large"],
    [{ type: "object", properties: { me: { $ref: "https://example.org/x" } } }, "inside the schema"],
    [{ type: "object", properties: { me: { type: "strin" } } }, "strin"],
    [z.object({ born: z.date() }), "Date"],
  ])("refuse a schema that cannot work (%#)", async (schema, cause) => {
    await expect(open({ profiles: { user: schema } })).rejects.toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(cause),
    });
  });

  it("come out the same in any order of arrival", async () => {
    const claims = [
      { when: "I live in Lyon", profiles: { user: { city: "Lyon" } } },
      { when: "I adopted Miso", profiles: { user: { pets: ["Miso"] } } },
      { when: "I live in Nice", profiles: { user: { city: "Nice" } } },
      { when: "I adopted Tofu", profiles: { user: { pets: ["Tofu"] } } },
      {
        when: "I gave Miso away",
        fields: [{ profile: "user", field: "pets", op: "remove", value: ["Miso"] }],
        confirms: true,
      },
    ];
    const memory = await open({ profiles: { user }, model: scriptedModel(claims) });
    const events = claims.map(({ when }, month) => ({ text: when, time: `2025-0${month + 1}-01` }));
    let run = 0;
    const property = fc.asyncProperty(fc.shuffledSubarray(events, { minLength: events.length }), async (arrivals) => {
      const ana = memory.scope({ run: String(run++) });
      for (const event of arrivals) await ana.remember(event);
      expect(await ana.profile("user")).toEqual({ city: "Nice", pets: ["Tofu"] });
      expect(values(await ana.history({ profile: "user", field: "pets" }))).toEqual([
        ["Tofu"],
        ["Miso", "Tofu"],
        ["Miso"],
      ]);
    });
    await fc.assert(property, { seed: 4, numRuns: 12 });
  });
});

eachStore("banks", ({ open }) => {
  it("keep their data and configuration apart, and are erased whole", async () => {
    const memory = await open({ profiles: { user } });
    const other = await memory.banks.open("clinic");
    await other.scope({ user_id: "ana" }).record("I keep bees");
    expect(await memory.scope({ user_id: "ana" }).search("bees")).toEqual([]);
    expect((await other.config()).profiles).toEqual({});
    expect((await memory.banks.list()).map((bank) => bank.name)).toEqual(["clinic", "default"]);
    await memory.banks.delete("clinic");
    await expect(other.scope({ user_id: "ana" }).record("hi")).rejects.toMatchObject({ code: "not_found" });
    expect(await (await memory.banks.open("clinic")).scopes()).toEqual([]);
  });

  it("change only the settings that are given", async () => {
    const memory = await open();
    await memory.configure({ retention: { eventTtl: "30d", archiveAfter: false }, learning: { facts: false } });
    const config = await memory.configure({ retention: { eventTtl: null } });
    expect([config.retention, config.learning]).toEqual([{ archiveAfter: false }, { facts: false }]);
    await expect(memory.configure({ retention: { eventTtl: 30 } })).rejects.toMatchObject({ code: "invalid_input" });
  });
});

eachStore("a number that JSON cannot carry", ({ open }) => {
  it("is refused, and clears nothing", async () => {
    const memory = await open({ profiles: { user: { type: "object", properties: { age: { type: "number" } } } } });
    const scope = memory.scope({ user_id: "ana" });
    await scope.setProfile("user", { age: 30 });
    await expect(scope.setProfile("user", { age: Number.NaN })).rejects.toMatchObject({ code: "invalid_input" });
    await expect(scope.entities.set("self", { attributes: { age: 1 / 0 } })).rejects.toThrow("age is Infinity");
    expect(await scope.profile("user")).toEqual({ age: 30 });
  });
});
