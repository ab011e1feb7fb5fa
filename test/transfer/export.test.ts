import { describe, expect, test } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { record } from "../../src/engine/write/record.ts";
import { openStore } from "../../src/store/open.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { needsPostgres } from "../support/needs.ts";
import { eachStore, freshStore } from "../support/stores.ts";
import { asLines, eventsOf, exported, fileOf, nothingAdded, only, scope } from "./support.ts";

const profiles = { user: { type: "object", properties: { city: { type: "string" }, age: { type: "integer" } } } };
const rules = [
  { when: "live in Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
  { when: "to Nice", facts: [{ text: "I moved to Nice", replaces: "Lyon" }], profiles: { user: { city: "Nice" } } },
  { when: "Tofu", entities: [{ name: "Tofu", attributes: { colour: "grey" } }] },
  { when: "kayak", facts: ["I own a kayak"] },
];

/** Some of everything that a bank can hold. */
async function filled(store, clock = manualClock()) {
  const memory = await store.open({ profiles, model: scriptedModel(rules), clock });
  const ana = memory.scope(scope);
  await memory.configure({ retention: { archiveAfter: "90d" }, metadata: { team: "support" } });
  await memory.configure({ profiles: { user: { ...profiles.user, description: "A customer" } } });
  await ana.remember({ id: "lyon", text: "I live in Lyon", time: "2025-01-05T09:00:00+07:00", speaker: "Ana" });
  clock.advance("1h");
  await ana.remember([
    { id: "nice", text: "I moved to Nice", session: "s1", metadata: { z: 1, a: [null] } },
    { id: "cat", text: "My cat Tofu is grey", session: "s1" },
    { id: "tool", type: "tool_call", role: "assistant", payload: null, session: "s1" },
  ]);
  await ana.session("s1").setState({ step: 2 });
  await ana.session("s1").end({ wait: true });
  const note = await ana.memories.create("Ana likes tea", { metadata: { source: "form" }, ttl: "30d" });
  const [first] = await ana.history({ memory: note.id });
  await ana.memories.update(note.id, { value: "Ana likes coffee" });
  await ana.memories.rollback(note.id, first.id);
  await ana.memories.delete((await ana.memories.create("Ana is away")).id);
  const { id } = await ana.procedures.create({ name: "Refund", when: "a parcel is lost", steps: ["Pay back"] });
  await ana.procedures.outcome(id, "success");
  await ana.values.put("theme", { dark: true }, { namespace: ["ui"] });
  await ana.record({ id: "gone", text: "A secret" });
  await ana.forget({ events: ["gone"] });
  await memory.scope({ ...scope, repo: "shop" }).setProfile("user", { age: 30 });
  await memory.scope({ user_id: "budi" }).record({ id: "kayak", text: "I own a kayak" });
  await memory.knowledge.add("help", { id: "a.md", text: "# Returns\n\nWithin thirty days.", metadata: { v: 1 } });
  return { memory, ana, clock };
}

/** The rows themselves, so that a column that the format forgot shows. */
async function rowsOf({ location }) {
  const store = await openStore(location);
  const local = /^pk$|_pk$|^lease|^erasures$|^stamped_at$/;
  const rows = {};
  const tables = "scopes events sessions memories revisions sources tombstones jobs job_events items documents chunks";
  for (const table of tables.split(" ")) {
    const all = await store.query(`select * from ${store.table(table)}`, []);
    rows[table] = all
      .filter(({ key }) => table !== "scopes" || key.startsWith("{"))
      .map((row) =>
        JSON.stringify(Object.entries(row).map(([name, cell]) => (local.test(name) ? cell === null : cell))),
      )
      .sort();
  }
  await store.close();
  return rows;
}

describe.skipIf(!needsPostgres())("An export", () => {
  test("survives SQLite to PostgreSQL and back unchanged", async () => {
    const stores = ["sqlite", "postgres", "sqlite"].map((kind) => freshStore(kind));
    const { memory, clock } = await filled(stores[0]);
    const lines = asLines(await exported(memory));
    for (const store of stores.slice(1)) {
      const next = await store.open({ clock });
      expect((await next.import(fileOf(lines))).problems).toEqual([]);
      expect(asLines(await exported(next))).toBe(lines);
      expect(await rowsOf(store)).toEqual(await rowsOf(stores[0]));
    }
  });
});

eachStore("Export and restore", ({ fresh, remote }) => {
  test("a restored bank answers as the first did, and goes on learning", async () => {
    const { memory, ana, clock } = await filled(fresh());
    const model = scriptedModel(rules);
    const copy = await fresh().open({ clock, model });
    const report = await copy.import(memory.export());
    expect(report).toMatchObject({
      format: "ingat",
      added: { events: 5, sessions: 1, items: 1, documents: 1, jobs: 1 },
    });
    expect(model.calls).toEqual([]);

    const reads = (each) => [
      each.profiles(),
      each.history({ profile: "user", field: "city" }),
      each.memories.list(),
      each.entities.list(),
      each.session("s1").transcript(),
      each.search("Lyon tea", { archived: true, collections: ["help"] }),
    ];
    const again = copy.scope(scope);
    expect(await Promise.all(reads(again))).toEqual(await Promise.all(reads(ana)));
    expect(await copy.config()).toEqual(await memory.config());
    expect(await again.record({ id: "gone", text: "A secret" })).toMatchObject([{ status: "erased" }]);
    await copy.settle();
    expect((await copy.scope({ user_id: "budi" }).memories.list()).items).toMatchObject([{ text: "I own a kayak" }]);

    const before = await exported(copy);
    expect((await copy.import(memory.export())).added).toEqual(nothingAdded);
    expect(await exported(copy)).toEqual(before);
  });

  test("a dry run counts the same and stores nothing", async () => {
    const { memory, clock } = await filled(fresh());
    const records = await exported(memory);
    const copy = await fresh().open({ clock });
    const empty = await exported(copy);
    const rehearsal = await copy.import(records, { dryRun: true });
    expect(await exported(copy)).toEqual(empty);
    expect({ ...rehearsal, dryRun: false }).toEqual(await copy.import(records));
  });

  test("an erased event does not come back, nor what came of it", async () => {
    const store = fresh();
    const { memory, ana } = await filled(store);
    const records = await exported(memory);
    await ana.forget({ events: ["nice"] });
    const report = await memory.import(records);
    expect(report).toMatchObject({ added: { events: 0, memories: 0 }, problems: [] });
    expect(report.skipped.erased).toBeGreaterThan(1);
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
    expect(await store.dump()).not.toContain("Nice");
  });

  test("a scope or a person takes nobody else's data along", async () => {
    const { memory } = await filled(fresh());
    const scopesIn = (records) => only("scope", records).map((each) => each.scope);
    const person = await exported(memory, { containing: scope });
    expect(scopesIn(person)).toEqual([{ repo: "shop", ...scope }, scope]);
    expect(asLines(person)).not.toMatch(/kayak|budi|Returns|support|tombstone/);
    expect(scopesIn(await exported(memory, { scope }))).toEqual([scope]);
    const other = await memory.banks.open("other");
    await other.import(person, { scope });
    expect(await other.scope(scope).profile("user")).toEqual({ city: "Nice" });
    await expect(other.import(person, { scope: { user_id: "budi" } })).rejects.toThrow("keeps its own scopes");
  });

  test("what has expired is not exported, swept or not", async () => {
    const clock = manualClock();
    const memory = await fresh().open({ clock, profiles, model: scriptedModel(rules) });
    const ana = memory.scope(scope);
    await ana.remember({ id: "e", text: "Between us, I own a kayak" }, { ttl: "1d" });
    await ana.memories.create("Brief fact", { ttl: "1d" });
    await ana.values.put("k", "Brief value", { ttl: "1d" });
    await ana.sessions.create({ state: { note: "Brief state" }, ttl: "1d" });
    await ana.setProfile("user", { city: "Briefville" }, { revisionTtl: "1d" });
    await ana.setProfile("user", { city: "Nice" });
    const early = await exported(memory);
    clock.advance("2d");
    const late = await exported(memory);
    expect(asLines(late)).not.toMatch(/Brief|Between/);
    await memory.maintain();
    expect(await exported(memory)).toEqual(late);

    const copy = await fresh().open({ clock });
    await copy.import(early);
    expect(await exported(copy)).toEqual(late);
    await copy.scope(scope).forget({ events: ["e"] });
    expect(asLines(await exported(copy))).not.toContain("kayak");
  });

  test("a file that is cut off, or has lost a line, stores nothing", async () => {
    const { memory } = await filled(fresh());
    const records = await exported(memory);
    const copy = await fresh().open();
    const whole = asLines(records);
    await expect(copy.import(fileOf(asLines(records.slice(0, -1))))).rejects.toThrow("cut off");
    await expect(copy.import(fileOf(whole.slice(0, -40)))).rejects.toThrow("cut off");
    await expect(copy.import(fileOf(asLines(records.toSpliced(6, 1))))).rejects.toThrow("should have");
    await expect(copy.import(fileOf(asLines(records.slice(3))))).rejects.toThrow("starts with its header");
    await expect(copy.import(fileOf(whole.replace('"version":2', '"version":3')))).rejects.toThrow("version 3");
    expect(await copy.scopes()).toEqual([]);
  });

  test("it joins what a scope already holds", async () => {
    const { memory, clock } = await filled(fresh());
    clock.advance("1d");
    const copy = await fresh().open({ clock, profiles });
    const ana = copy.scope(scope);
    await ana.setProfile("user", { city: "Oslo" });
    await ana.record({ id: "own", text: "Hello", session: "s1" });
    await copy.import(memory.export());
    expect((await ana.history({ profile: "user", field: "city" })).map(({ value }) => value)).toEqual([
      "Oslo",
      "Nice",
      "Lyon",
    ]);
    const positions = (await eventsOf(copy)).flatMap(({ position }) => position ?? []);
    expect(positions.toSorted()).toEqual([0, 1, 2, 3]);
  });

  test("pages lose nothing, over many events and many scopes", async () => {
    const memory = await fresh().open({ embedder: false });
    const ids = Array.from({ length: 1100 }, (_, i) => `e${i}`);
    await memory.scope(scope).record(ids.map((id) => ({ id, text: id })));
    await memory.scope({ user_id: "big" }).record([1, 2, 3].map((id) => ({ id: `b${id}`, payload: "x".repeat(1e6) })));
    await memory.scope({ user_id: "zoe" }).record({ id: "last", text: "Hello" });
    const records = await exported(memory);
    expect(only("event", records).map(({ id }) => id)).toEqual([...ids, "b1", "b2", "b3", "last"]);
    expect(records.at(-1)).toEqual({ record: "end", records: records.length - 1 });
  });

  test("redaction applies to what is restored", async () => {
    const { memory, clock } = await filled(fresh());
    const store = fresh();
    await (await store.open({ clock, redact: (text) => text.replace(/Lyon|tea\b|thirty/g, "***") })).import(
      memory.export(),
    );
    expect(await store.dump()).not.toMatch(/Lyon|likes tea|thirty/);
  });

  // Copies are made through the engine, which a client cannot reach.
  if (!remote)
    test("erasure still follows a copy into another scope", async () => {
      const store = fresh();
      const memory = await store.open();
      await memory.scope({ user_id: "zoe" }).record({ id: "origin", text: "Shared words" });
      const runtime = await openRuntime({ ...store.location, model: false, embedder: false, worker: false });
      const { pk } = await runtime.engine.store.db.selectFrom("events").select("pk").executeTakeFirst();
      const event = { id: "copy", text: "Shared words", type: "message", role: "user", origin: pk };
      await record({ engine: runtime.engine, bank: "default", scope }, [event]);
      await runtime.close();
      expect(asLines(await exported(memory, { scope }))).not.toContain("zoe");
      const copy = await fresh().open();
      await copy.import(memory.export());
      expect(await copy.scope({ user_id: "zoe" }).forget({ events: ["origin"] })).toMatchObject({ events: 2 });
    });
});
