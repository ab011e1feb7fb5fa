import { expect, it, onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { dropSession } from "../../src/engine/sessions/sessions.ts";
import { record } from "../../src/engine/write/record.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

const user = { user_id: "ana" };
const profiles = { user: { type: "object", properties: { skills: { type: "array", items: { type: "string" } } } } };
const locker = { id: "locker", text: "Rina's locker code is 7Q2K" };
const cello = { id: "cello", text: "Rina teaches cello" };
const asFacts = (...events) => events.map(({ text }) => ({ when: text, facts: [text] }));
const values = ({ items }) => items.map(({ value }) => value);

eachStore("erasure", ({ open, fresh }) => {
  it("finds a text as a reader sees it, through escapes and Markdown", async () => {
    const memory = await open();
    const ana = memory.scope(user);
    await ana.record([
      { type: "tool_call", role: "assistant", payload: { arguments: String.raw`{"to":"Ren\u00e9e\nDupont"}` } },
      "Call **Renée** Dupont",
      "Ask [Renée](https://example.com) Dupont",
      "Ich wohne in der Hauptstraße 5",
      "Renée Martin stays",
    ]);
    await memory.knowledge.add("notes", { id: "a.md", text: "> Write to Renée\n> Dupont today" });
    expect(await memory.forget({ text: "Renée Dupont" })).toMatchObject({ events: 3, documents: [{ id: "a.md" }] });
    expect(await ana.forget({ text: "HAUPTSTRASSE" })).toMatchObject({ events: 1 });
  });

  it("takes one scope and no more, and refuses an empty one", async () => {
    const memory = await open();
    const [sari, budi] = ["sari", "budi"].map((user_id) => memory.scope({ user_id }));
    for (const person of [sari, budi]) await person.memories.create("I like tea");
    expect(await sari.forget({ all: true })).toMatchObject({ memories: 1 });
    for (const target of [{ containing: {} }, {}, { text: " " }])
      await expect(memory.forget(target)).rejects.toMatchObject({ code: "invalid_input" });
    expect(values(await budi.memories.list())).toEqual(["I like tea"]);
  });

  it("finds a person in every scope, as its dry run said", async () => {
    const store = fresh();
    const memory = await store.open();
    const scopes = [{ app_name: "shop", user_id: "zorvak" }, { user_id: "zorvak" }];
    for (const scope of scopes) {
      await memory
        .scope(scope)
        .session("s")
        .append("Zorvak speaks", { state: { name: "Zorvak" } });
      await memory.scope(scope).values.put("k", "Zorvak");
    }
    const planned = await memory.forget({ containing: scopes[1], dryRun: true });
    expect(planned).toMatchObject({ events: 2, sessions: 2, values: 2, scopes: scopes.map((scope) => ({ scope })) });
    expect(await memory.scopes()).toHaveLength(2);
    expect(await memory.forget({ containing: scopes[1] })).toEqual({ ...planned, dryRun: false });
    expect(await store.dump()).not.toMatch(/zorvak/i);
  });

  it.each(["extract", "summarize"])("reaches a turn while its %s call is in flight", async (heldTask) => {
    const [asked, answer] = [gate(), gate()];
    const model = scriptedModel(async ({ task }) => {
      if (task === heldTask) asked.open();
      if (task === heldTask) await answer.opened;
      return asFacts(locker, cello);
    });
    const store = fresh();
    const memory = await store.open({ model });
    const ana = memory.scope(user);
    await ana.session("s").append([locker, cello]);
    await ana.session("s").end();
    const settled = memory.settle();
    await asked.opened;
    await ana.forget({ events: ["locker"] });
    const callsBefore = model.calls.length;
    answer.open();
    await settled;

    expect(await store.dump()).not.toMatch(/7Q2K/i);
    expect(JSON.stringify(model.calls.slice(callsBefore))).not.toContain("7Q2K");
    expect(values(await ana.memories.list())).toEqual([[cello.text], cello.text]);
  });

  it("keeps a turn erased when the conversation is sent again", async () => {
    const ana = (await open()).scope(user);
    await ana.record([locker, cello]);
    await ana.forget({ events: ["locker"] });
    expect((await ana.record([locker, cello])).map(({ status }) => status)).toEqual(["erased", "duplicate"]);
  });

  it("is seen by another process's next search", async () => {
    const store = fresh();
    const [a, b] = [(await store.open()).scope(user), (await store.open()).scope(user)];
    await a.record({ id: "rent", text: "I rent in Depok" });
    expect(await a.search("Depok")).toHaveLength(1);
    await b.forget({ events: ["rent"] });
    expect(await a.search("Depok")).toEqual([]);
  });

  it("folds a merged value again, in later revisions and rollbacks too", async () => {
    const model = scriptedModel(
      ["Zorvak", "Rust", "Go"].map((skill) => ({ when: skill, profiles: { user: { skills: [skill] } } })),
    );
    const store = fresh();
    const ana = (await store.open({ model, profiles })).scope(user);
    for (const id of ["Zorvak", "Rust", "Go"]) await ana.remember({ id, text: `I know ${id}` });
    const [, second] = await ana.history({ profile: "user", field: "skills" });
    await ana.memories.rollback(second.memory, second.id);
    expect((await ana.forget({ events: ["Zorvak"] })).scopes[0].refolded).toEqual([second.memory]);
    expect(await ana.profile("user")).toEqual({ skills: ["Rust"] });
    expect(await store.dump()).not.toMatch(/zorvak/i);
  });

  it("takes both of a session's summaries, and makes them again from what remains", async () => {
    const store = fresh();
    const memory = await store.open({ model: scriptedModel() });
    const ana = memory.scope(user);
    const chat = ana.session("s");
    const filler = Array.from({ length: 12 }, (_, n) => `Parcel ${n} left`);
    const rolling = async () => {
      await chat.window({ maxTokens: 90 });
      await memory.settle();
      return (await chat.window({ maxTokens: 100 })).summary;
    };
    await chat.append([locker, cello, ...filler]);
    expect(await rolling()).toContain("7Q2K");
    await chat.end({ wait: true });

    await ana.forget({ events: ["locker"] });
    expect(await store.dump()).not.toMatch(/7Q2K/i);
    expect(await chat.summary()).toBeNull();
    expect((await ana.events.get("cello")).archived).toBe(false);
    expect(await rolling()).toContain("cello");
    expect((await chat.summary()).text).toContain("cello");
    expect((await ana.events.get("cello")).archived).toBe(true);
  });

  it("takes a session with its id, state, queued work and what was learned", async () => {
    const store = fresh();
    const memory = await store.open({ model: scriptedModel(asFacts(locker, cello)) });
    const ana = memory.scope(user);
    await ana.remember([{ ...locker, session: "call-7Q2K" }, cello]);
    await ana.session("call-7Q2K").append("More", { state: { code: "7Q2K" }, learn: { metadata: { code: "7Q2K" } } });
    await ana.session("call-7Q2K").end();
    expect(await ana.forget({ session: "call-7Q2K" })).toMatchObject({ events: 2, memories: 1, sessions: 1 });
    expect(await store.dump()).not.toMatch(/7Q2K/i);
    expect(values(await ana.memories.list())).toEqual([cello.text]);
  });

  it("takes a memory or an entity with the turns behind it", async () => {
    const entities = [{ name: "Zorvak", attributes: { job: "dentist" } }];
    const store = fresh();
    const ana = (await store.open({ model: scriptedModel([...asFacts(locker), { when: "dentist", entities }]) })).scope(
      user,
    );
    await ana.remember([locker, cello, "Zorvak is a dentist"]);
    const [fact] = (await ana.memories.list({ kinds: ["fact"] })).items;
    expect(await ana.forget({ memories: [fact.id] })).toMatchObject({ events: 1, memories: 1 });
    expect(await ana.forget({ entity: "zorvak" })).toMatchObject({ events: 1, memories: 1 });
    expect(await store.dump()).not.toMatch(/7Q2K|zorvak|dentist/i);
    expect((await ana.events.list()).items).toMatchObject([cello]);
  });

  it("takes a text from wherever it is, and leaves the rest", async () => {
    const store = fresh();
    const memory = await store.open({ model: scriptedModel(asFacts(locker, cello)) });
    const ana = memory.scope(user);
    const tagged = { code: "7q2k", kept: true };
    await ana.session("s").append([locker, cello], { state: { notes: ["7Q2K", "tea"], "7Q2K": 1 } });
    await ana.session("s").end({ wait: true });
    await ana.record([
      { payload: { args: ["--code=7Q2K"] } },
      { text: "Hi", speaker: "7Q2K" },
      { text: "Hi", metadata: tagged },
    ]);
    await ana.record([
      { id: "id-7Q2K", text: "Hi" },
      { session: "s-7Q2K", text: "Hi" },
    ]);
    await ana.record("Queued", { learn: { metadata: tagged, labels: { code: "7Q2K" }, stream: "7Q2K" } });
    const { id } = await ana.memories.create("The gate is 7Q2K");
    await ana.memories.update(id, {
      value: "The gate is open",
      metadata: tagged,
      topics: ["7Q2K"],
      labels: { a: "7Q2K" },
    });
    await ana.entities.set("Agent 7Q2K", { attributes: { job: "courier" } });
    await ana.entities.set("Dewi", { attributes: { "7Q2K": "yes", job: "surgeon" } });
    await ana.procedures.create({ name: "Open", when: "Locked out", steps: ["Type 7Q2K"] });
    await ana.values.put("k", { code: "7Q2K" });

    const planned = await ana.forget({ text: "7Q2K", dryRun: true });
    expect(await ana.forget({ text: "7Q2K" })).toEqual({ ...planned, dryRun: false });
    expect(await store.dump()).not.toMatch(/7Q2K|courier/i);
    expect((await memory.settle()).pending.jobs).toBe(0);
    expect(await ana.memories.get(id)).toMatchObject({ value: "The gate is open", metadata: { kept: true } });
    expect(await ana.session("s").state()).toEqual({ notes: ["tea"] });
    expect((await ana.session("s").summary()).value).toEqual([cello.text]);
    expect(await ana.entities.list()).toMatchObject([{ name: "Dewi", attributes: { job: "surgeon" } }]);
  });

  it("matches a text whatever its case, accents and spacing, but not inside a generated id", async () => {
    const ana = (await open()).scope(user);
    const [, { id }] = await ana.record(["HÉLÈNE\n  Roux called", "Nothing here"]);
    expect(await ana.forget({ text: id.slice(0, 6) })).toMatchObject({ events: 0, scopes: [] });
    expect(await ana.forget({ text: "helene roux" })).toMatchObject({ events: 1 });
  });

  it("takes a text from some scopes, or from the whole bank and its documents", async () => {
    const store = fresh();
    const memory = await store.open();
    for (const user_id of ["ana", "budi"]) await memory.scope({ user_id }).record([locker, cello]);
    await memory.knowledge.add("notes", [
      { id: "codes", text: locker.text },
      { id: "music", text: cello.text },
    ]);
    expect(await memory.forget({ text: "7Q2K", containing: user })).toMatchObject({ events: 1 });
    expect(await memory.forget({ text: "7Q2K" })).toMatchObject({
      events: 1,
      documents: [{ collection: "notes", id: "codes" }],
    });
    expect(await store.dump()).not.toMatch(/7Q2K/i);
    expect(await memory.scope(user).search("cello")).toHaveLength(1);
  });
});

eachStore(
  "a copy of an event",
  ({ fresh }) => {
    it.each(["erased", "expired"])("goes when its origin is %s, and cannot be made afterwards", async (fate) => {
      const store = fresh();
      const memory = await store.open({ embedder: false });
      const { engine, close } = await openRuntime({ ...store.location, model: false, embedder: false, worker: false });
      onTestFinished(close);
      const ref = (scope) => ({ engine, bank: "default", scope });
      const event = { ...locker, type: "message", role: "user" };
      const { rows } = await record(ref(user), [{ ...event, session: "s" }]);
      const copy = () => record(ref({ team: "a" }), [{ ...event, id: undefined, origin: rows[0].pk }]);
      await copy();
      await (fate === "erased" ? memory.scope(user).forget({ all: true }) : dropSession(ref(user), "s"));
      expect((await copy()).events[0].status).toBe("erased");
      expect(await store.dump()).not.toMatch(/7Q2K/i);
    });
  },
  { client: false },
);
