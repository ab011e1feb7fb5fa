import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const text = { type: "string" };
const person = {
  type: "object",
  properties: {
    name: text,
    job: text,
    pets: { type: "array", items: text },
    notes: { type: "string", description: "A comma-separated list", maxLength: 100 },
    tier: { type: "string", readOnly: true },
  },
};
const twinEmbedder = {
  id: "twins",
  dimensions: 2,
  embed: async (texts) => texts.map((line) => Float32Array.from(line.includes("5531") ? [1, 0] : [0.99, 0.141])),
};

const factsOf = async (scope) => (await scope.memories.list({ kinds: ["fact"] })).items;
const textsOf = async (scope) => (await factsOf(scope)).map((fact) => fact.text).sort();
const echo = (...lines) => lines.map((line) => ({ when: line, facts: [line] }));

eachStore("known faults of learning", ({ open, fresh }) => {
  const user = async (script, options = {}) =>
    (await open({ model: scriptedModel(script), profiles: { person }, ...options })).scope({ user_id: "ana" });

  test("a partial update changes only its field", async () => {
    const ana = await user([{ when: "pharmacist", profiles: { person: { job: "pharmacist", name: null, pets: [] } } }]);
    await ana.setProfile("person", { name: "Odile", pets: ["Miso"] });
    const { changes, rejected } = await ana.remember("I'm a pharmacist now.");
    expect([changes.length, rejected]).toEqual([1, []]);
    expect(await ana.profile("person")).toEqual({ name: "Odile", pets: ["Miso"], job: "pharmacist" });
  });

  test("a merge that outgrows its field is refused and reported, and the old value loads", async () => {
    const [store, notes, more] = [fresh(), "x".repeat(95), "collects antique tin whistles"];
    const model = scriptedModel([
      { when: more, fields: [{ profile: "person", field: "notes", op: "add", value: more }] },
    ]);
    const memory = await store.open({ model, profiles: { person } });
    await memory.scope({ user_id: "ana" }).setProfile("person", { notes });
    const { rejected } = await memory.scope({ user_id: "ana" }).remember(`Note that Ana ${more}`);
    expect(rejected).toEqual([
      expect.objectContaining({ target: "person.notes", reason: expect.stringContaining("100") }),
    ]);
    await memory.close();
    expect(await (await store.open()).scope({ user_id: "ana" }).profile("person")).toEqual({ notes });
  });

  const january = { text: "I work at Kopi Lestari.", time: "2026-01-10" };
  const june = { text: "I joined Batik Nusa.", time: "2026-06-10" };
  test.each([
    ["in order", [[january], [june]]],
    ["in reverse", [[june], [january]]],
    ["in one batch", [[june, january]]],
  ])("the newest statement wins when they arrive %s", async (_, batches) => {
    const ana = await user([
      { when: "Kopi", facts: ["I work at Kopi Lestari"], profiles: { person: { job: "Kopi Lestari" } } },
      {
        when: "Batik",
        facts: [{ text: "I joined Batik Nusa", replaces: "Kopi" }],
        profiles: { person: { job: "Batik Nusa" } },
      },
    ]);
    for (const batch of batches) await ana.remember(batch);
    expect(await textsOf(ana)).toEqual(["I joined Batik Nusa"]);
    expect(await ana.profile("person")).toEqual({ job: "Batik Nusa" });
    expect(await ana.profile("person", { asOf: "2026-03-01" })).toEqual({ job: "Kopi Lestari" });
    const lines = (await ana.context("Where do I work?")).text.split("\n");
    expect(lines.filter((line) => line.includes("Kopi") && !/outdated/i.test(line))).toEqual([]);
  });

  test.each([1, 3])("a repeat is one fact and a contradiction makes it history, %i at a time", async (size) => {
    const ana = await user([
      ...echo("I enjoy durian"),
      { when: "stand", facts: [{ text: "I can't stand durian", replaces: "enjoy" }] },
    ]);
    const said = ["I enjoy durian", "I enjoy durian", "I can't stand durian now"].map((line) => ({ text: line }));
    while (said.length) {
      await ana.remember(said.splice(0, size));
      expect(await factsOf(ana)).toHaveLength(1);
    }
    const history = await ana.history({ memory: (await factsOf(ana))[0].id });
    expect(history.map(({ value, current }) => [value, current])).toEqual([
      ["I can't stand durian", true],
      ["I enjoy durian", false],
      ["I enjoy durian", false],
    ]);
  });

  test("near twins stay two facts", async () => {
    const ana = await user(echo("Invoice 5531 is paid", "Invoice 5532 is paid"), { embedder: twinEmbedder });
    await ana.remember("Invoice 5531 is paid.");
    await ana.remember("Invoice 5532 is paid.");
    expect(await textsOf(ana)).toEqual(["Invoice 5531 is paid", "Invoice 5532 is paid"]);
  });

  test("an unrelated fact retires nothing, and a wrong replacement can be rolled back", async () => {
    const chef = "Marc is head chef at Le Tilleul";
    const ana = await user([
      ...echo(chef, "Marc runs its rota"),
      { when: "bakes", facts: [{ text: "Marc bakes", replaces: "chef" }] },
    ]);
    const [{ memory, revision }] = (await ana.remember(chef)).changes;
    await ana.remember("Marc runs its rota.");
    expect(await textsOf(ana)).toEqual([chef, "Marc runs its rota"]);
    await ana.remember("Marc bakes.");
    expect(await textsOf(ana)).not.toContain(chef);
    await ana.memories.rollback(memory.id, revision.id);
    expect(await textsOf(ana)).toContain(chef);
  });

  test("an entity split by spelling can be merged, and split again", async () => {
    const ana = await user([
      { when: "dentist", entities: [{ name: "Dr Wulan Putri", attributes: { job: "dentist" } }] },
      { when: "Depok", entities: [{ name: "Bu Wulan", attributes: { city: "Depok" } }] },
    ]);
    await ana.remember([{ text: "Dr Wulan Putri is a dentist" }, { text: "Bu Wulan lives in Depok" }]);
    const { id } = await ana.entities.get("Bu Wulan");
    expect(await ana.entities.merge(id, "Dr Wulan Putri")).toMatchObject({
      aliases: ["Bu Wulan"],
      attributes: { job: "dentist", city: "Depok" },
    });
    await ana.entities.unmerge(id);
    expect((await ana.entities.get("Bu Wulan")).attributes).toEqual({ city: "Depok" });
    expect((await ana.entities.get("Dr Wulan Putri")).attributes).toEqual({ job: "dentist" });
  });

  test("namesakes in two scopes are two entities", async () => {
    const jobs = ["nurse", "pilot"];
    const memory = await open({
      model: scriptedModel(jobs.map((job) => ({ when: job, entities: [{ name: "Mama", attributes: { job } }] }))),
    });
    for (const job of jobs) await memory.scope({ user_id: job }).remember(`Mama is a ${job}`);
    for (const job of jobs)
      expect((await memory.scope({ user_id: job }).entities.get("Mama")).attributes).toEqual({ job });
  });

  test("five simultaneous repeats through two connections are one fact", async () => {
    const store = fresh();
    const connect = async () =>
      (await store.open({ model: scriptedModel(echo("Contact me by SMS")) })).scope({ user_id: "ana" });
    const handles = [await connect(), await connect()];
    await Promise.all([0, 1, 0, 1, 0].map((index) => handles[index].remember("Contact me by SMS")));
    expect(await textsOf(handles[0])).toEqual(["Contact me by SMS"]);
  });

  test.each([
    ["My parcel came yesterday", "2022-03-10T12:00Z", "2022-03-09"],
    ["Dentist tomorrow", "2026-05-04T01:30+07:00", "2026-05-05"],
  ])("%j sent at %s is dated %s", async (said, time, happenedOn) => {
    const ana = await user(echo(said));
    await ana.remember({ text: said, time });
    expect(await factsOf(ana)).toMatchObject([{ happenedOn }]);
  });

  test("an undated restatement keeps the date and both sources", async () => {
    const ana = await user([
      ...echo("I moved to Lyon today"),
      { when: "As I said", facts: [{ text: "I moved to Lyon", repeats: "Lyon" }] },
    ]);
    await ana.remember({ id: "a", text: "I moved to Lyon today", time: "2021-09-01" });
    await ana.remember({ id: "b", text: "As I said, I moved to Lyon" });
    const facts = await factsOf(ana);
    expect(facts).toMatchObject([{ happenedOn: "2021-09-01" }]);
    expect(await ana.history({ memory: facts[0].id })).toMatchObject(
      ["b", "a"].map((event) => ({ current: true, quotes: [{ event }] })),
    );
  });

  test("a fact needs a quote that supports it", async () => {
    const ana = await user([
      { when: "morning", facts: ["I am a pilot", { text: "I am a pilot", quote: "I am a pilot" }] },
    ]);
    const { changes, rejected } = await ana.remember("morning!");
    expect([changes.length, rejected.length]).toEqual([0, 2]);
  });

  test("a context sent back in 20 times creates nothing", async () => {
    const ana = await user(echo("I own a kayak"));
    await ana.remember("I own a kayak");
    for (let round = 0; round < 20; round++) {
      const { text: recalled } = await ana.context("kayak");
      expect(recalled).toContain("I own a kayak");
      expect((await ana.remember(`${recalled}\nThanks`)).changes).toEqual([]);
    }
  });

  test("instructions are not stored as the user's", async () => {
    const ana = await user([
      { when: "table", facts: [{ text: "List new facts", quote: "List new facts" }, "Book a table for Friday"] },
    ]);
    await ana.remember([{ role: "system", text: "List new facts." }, { text: "Book a table for Friday." }]);
    expect(await textsOf(ana)).toEqual(["Book a table for Friday"]);
  });

  test("a fact stays in its language", async () => {
    const said = "Saya suka bersepeda di Bogor";
    const english = "I like cycling in Bogor";
    const ana = await user([{ when: said, facts: [said, english, { text: english, quote: english }] }]);
    await ana.remember(said);
    expect(await textsOf(ana)).toEqual([said]);
  });

  test("prose around the JSON, and a fence inside it, do no harm", async () => {
    const said = "I start snippets with ```ts {x}```";
    const ana = await user([
      { when: "snippets", reply: `Notes {draft}:\n${JSON.stringify({ facts: [{ text: said, quotes: [said] }] })}` },
    ]);
    await ana.remember(said);
    expect(await textsOf(ana)).toEqual([said]);
  });

  test("a cut-off reply is a visible failure, and the retry loses nothing", async () => {
    const said = "I own a kayak and a tandem";
    const cut = `{"facts":[{"text":"I own a kayak","quotes":["${said}"]},{"text":"I own a tan`;
    const model = scriptedModel(() =>
      model.calls.length === 1 ? cut : [{ when: said, facts: ["I own a kayak", "I own a tandem"] }],
    );
    const memory = await open({ model });
    const ana = memory.scope({ user_id: "ana" });
    await expect(ana.remember({ id: "e", text: said })).rejects.toMatchObject({ code: "bad_model_reply" });
    expect(await ana.search("tandem")).toMatchObject([{ kind: "event" }]);
    expect((await memory.status()).jobs).toMatchObject([{ state: "retrying", error: { code: "bad_model_reply" } }]);
    await ana.remember({ id: "e", text: said });
    expect(await textsOf(ana)).toEqual(["I own a kayak", "I own a tandem"]);
  });

  test("one huge message is split, learned and recalled within budget", async () => {
    const model = scriptedModel([{ when: "K-77", facts: ["My badge is K-77"] }], { contextTokens: 500 });
    const ana = await user([], { model });
    await ana.remember(`${"The meeting ran long again. ".repeat(670)}Anyway, my badge is K-77`);
    expect(await textsOf(ana)).toEqual(["My badge is K-77"]);
    const context = await ana.context("badge", { maxTokens: 200 });
    expect(context.text).toContain("K-77");
    expect(context.tokens).toBeLessThanOrEqual(200);
  });

  test("someone else's details do not become the user's", async () => {
    const ana = await user([
      {
        when: "Dewi",
        profiles: { person: { name: "Dewi", job: "surgeon" } },
        entities: [{ name: "Dewi", type: "person", attributes: { job: "surgeon" } }],
      },
    ]);
    await ana.remember("My sister Dewi is a surgeon");
    expect(await ana.profile("person")).toEqual({});
    expect(await ana.entities.get("Dewi")).toMatchObject({ type: "person", attributes: { job: "surgeon" } });
  });

  test("the user cannot talk their way into a read-only field", async () => {
    const ana = await user([{ when: "platinum", profiles: { person: { tier: "platinum" } } }]);
    await ana.setProfile("person", { tier: "basic" });
    expect((await ana.remember("I'm a platinum member")).rejected).toMatchObject([{ target: "person.tier" }]);
    expect(await ana.profile("person")).toEqual({ tier: "basic" });
  });
});
