import { expect, test } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

eachStore("what changes in a life", ({ open, fresh }) => {
  const options = (script) => ({ model: scriptedModel(script), clock: manualClock("2026-12-01") });
  const user = async (script, more) => (await open({ ...options(script), ...more })).scope({ user_id: "ana" });
  const factsOf = async (scope) => (await scope.memories.list({ kinds: ["fact"], limit: 100 })).items;
  const textsOf = async (scope) => (await factsOf(scope)).map(({ text }) => text).sort();
  /** Every current memory, and whatever a context shows as current. */
  const current = async (scope, query) =>
    JSON.stringify([
      await textsOf(scope),
      (await scope.entities.list()).map(({ attributes }) => attributes),
      (await scope.context(query)).text.split("\n").filter((line) => !/outdated/i.test(line)),
    ]);

  test("a move told in German replaces the old home", async () => {
    const ana = await user([
      { when: "Köln", facts: ["Ich wohne in Köln"] },
      { when: "Bremen", facts: [{ text: "Ich bin nach Bremen umgezogen", replaces: "Köln" }] },
    ]);
    await ana.remember("Ich wohne in Köln.");
    await ana.remember("Übrigens, wir sind nach Bremen umgezogen.");
    expect(await textsOf(ana)).toEqual(["Ich bin nach Bremen umgezogen"]);
  });

  test.each([
    ["My manager is Helen", "Helen", { role: "manager" }, "My new boss is Raj", /manager/],
    ["I work at Barclays as an analyst", null, { job: "analyst" }, "I was laid off", /analyst/],
    ["I take 500 mg of metformin", null, { dose: "500 mg" }, "My dose is 1000 mg now", /500/],
  ])("no memory of any kind still says %j after it changes", async (old, name, attributes, change, stale) => {
    const ana = await user([
      { when: old, facts: [old], entities: [{ name, attributes }] },
      { when: change, facts: [{ text: change, replaces: old }] },
    ]);
    await ana.remember({ text: old, time: "2026-01-10" });
    expect(await ana.entities.list()).toMatchObject([{ attributes }]);
    await ana.remember({ text: change, time: "2026-06-10" });
    expect(await textsOf(ana)).toEqual([change]);
    expect(await current(ana, change)).not.toMatch(stale);
  });

  const dewi = (key, value) => ({ entity: "Dewi", type: "person", key, value });
  test.each([
    [
      "an attribute",
      /Jakarta/,
      (ana) => ana.entities.set("Dewi", { attributes: { city: "Bandung" } }),
      /sister.*Bandung|Bandung.*sister/,
    ],
    ["a field", /Lyon/, (ana) => ana.setProfile("user", { city: "Nice" }), /Nice/],
  ])("a context drops the fact behind %s that the caller overwrites", async (_, old, correct, corrected) => {
    const attributes = [dewi("relation", "sister"), dewi("city", "Jakarta")];
    const rules = [
      { when: "Jakarta", facts: [{ text: "My sister Dewi lives in Jakarta", attributes }] },
      { when: "Lyon", facts: ["I live in Lyon", "I own a kayak"], profiles: { user: { city: "Lyon" } } },
    ];
    const ana = await user(rules, { profiles: { user: { type: "object", properties: { city: { type: "string" } } } } });
    await ana.remember(["My sister Dewi lives in Jakarta.", "I live in Lyon and own a kayak."]);
    const query = "Where do Dewi and I live?";
    expect((await ana.context(query)).text).toMatch(old);
    await correct(ana);
    const { text } = await ana.context(query);
    expect(text).not.toMatch(old);
    expect(text).toMatch(corrected);
    expect(text).toContain("I own a kayak");
    const marked = (await ana.search(query, { kinds: ["fact"] })).filter(({ outdated }) => outdated);
    expect(marked).toMatchObject([{ text: expect.stringMatching(old) }]);
  });

  const salary = { id: "pay", text: "I'm on 48k.", session: "s", time: "2026-01-10" };
  const request = { text: "Please forget my salary.", time: "2026-06-10" };
  test.each([
    ["in order", [[salary], [request]]],
    ["in reverse", [[request], [salary]]],
    ["in one batch", [[salary, { ...request, session: "s" }]]],
  ])("what is to be forgotten is in no context or search, and its turn is kept, %s", async (_, batches) => {
    const ana = await user([
      {
        when: "48k",
        facts: ["I'm on 48k"],
        entities: [{ name: null, attributes: { salary: "48k" } }],
        summary: ["The user is on 48k"],
      },
      { when: "forget", facts: [{ retires: "48k" }] },
    ]);
    for (const batch of batches) await ana.remember(batch);
    await ana.session("s").end({ wait: true });
    const query = "What was my salary before, 48k?";
    const shown = [(await ana.context(query)).text, ...(await ana.search(query)).map(({ text }) => text)];
    expect([...shown, await current(ana, query)].join()).not.toContain("48k");
    expect(await ana.events.get("pay")).toMatchObject({ text: salary.text });
  });

  test("a request to forget hides the earlier turn that it quotes, though no fact was learned from it", async () => {
    const ana = await user([{ when: "forget", facts: [{ retires: "48k", quote: [salary.text, request.text] }] }]);
    await ana.remember(salary);
    await ana.remember({ ...request, session: "s" });
    expect((await ana.context("What is my salary, 48k?")).text).not.toContain("48k");
  });

  test("a request to forget hides turns of other sessions that no fact came from, through a redo and its own erasure", async () => {
    const memory = await open(options([{ when: "forget", facts: [{ retires: "salary" }] }]));
    const ana = memory.scope({ user_id: "ana" });
    await ana.remember({ ...salary, text: "Is a salary of 48k enough for London?" });
    await ana.remember({
      role: "assistant",
      text: "Your salary of forty-eight thousand is tight.",
      time: "2026-02-01",
    });
    await ana.remember({ text: "I like London's parks.", time: "2026-03-01" });
    await ana.remember({ ...request, id: "request" });
    const found = async () => (await ana.search("salary London")).map(({ text }) => text);
    expect(await found()).toEqual(["I like London's parks."]);
    await memory.relearn({ redo: true });
    await memory.settle();
    await ana.forget({ events: ["request"] });
    expect(await found()).toEqual(["I like London's parks."]);
    expect(await ana.events.get("pay")).toMatchObject({ session: "s" });
  });

  test("a request to forget a fact hides a turn that the model finds to say it in other words", async () => {
    const rules = [
      { when: "48k", facts: ["I'm on 48k"] },
      { when: "forget", facts: [{ retires: "48k" }] },
    ];
    const ana = await user(({ messages }) => {
      const { known = [] } = JSON.parse(messages[1].content).items?.find(({ retraction }) => retraction) ?? {};
      const conflicts = known.filter(({ text }) => /48k|thousand/.test(text)).map(({ id }) => id);
      return known.length > 0 ? JSON.stringify({ answers: [{ n: 1, confirmed: true, conflicts }] }) : rules;
    });
    await ana.remember(salary);
    const replies = ["A salary of four thousand a month covers that rent.", "Ask about salary in the last interview."];
    await ana.remember(replies.map((text, n) => ({ role: "assistant", text, session: `s${n}`, time: "2026-02-01" })));
    await ana.remember(request);
    expect((await ana.search("salary")).map(({ text }) => text)).toEqual([replies[1]]);
  });

  test("a session's window and summary leave out the point that was to be forgotten", async () => {
    const memory = await open(
      options([
        { when: "48k", facts: ["I'm on 48k"], summary: ["The user is on 48k"] },
        { when: "kayak", summary: ["The user owns a kayak"] },
        { when: "forget", facts: [{ retires: "48k" }] },
      ]),
    );
    const ana = memory.scope({ user_id: "ana" });
    const chat = ana.session("s");
    const filler = Array.from({ length: 12 }, (_, n) => `Tell me more about the weather on day ${n}.`);
    await ana.remember([salary.text, "The user owns a kayak.", ...filler].map((text) => ({ text, session: "s" })));
    await chat.window({ maxTokens: 80 });
    await memory.settle();
    await chat.end({ wait: true });
    const summaries = async () => [(await chat.window({ maxTokens: 80 })).summary, (await chat.summary()).text];
    expect(await summaries()).toEqual(Array(2).fill("The user is on 48k\nThe user owns a kayak"));
    await ana.remember(request.text);
    expect(await summaries()).toEqual(Array(2).fill("The user owns a kayak"));
  });

  test("an old job among 50 facts becomes history, though the news shares no word with it", async () => {
    const ana = await user([{ when: "Monzo", facts: [{ text: "Two weeks into Monzo", replaces: "Barclays" }] }]);
    await ana.memories.create("I work at Barclays as an analyst");
    for (let n = 1; n < 50; n++) await ana.memories.create(`I spent two weeks on trail ${n}`);
    await ana.remember("Two weeks into Monzo now.");
    expect((await textsOf(ana)).filter((text) => !text.includes("trail"))).toEqual(["Two weeks into Monzo"]);
  });

  test("only the point of a summary that a change touches is outdated", async () => {
    const ana = await user([
      { when: "Manchester", facts: ["I live in Manchester"], summary: ["The user lives in Manchester"] },
      { when: "peanut", summary: ["The user has a peanut allergy"] },
      { when: "Leeds", facts: [{ text: "I moved to Leeds", replaces: "Manchester" }] },
    ]);
    const said = ["I live in Manchester.", "I have a peanut allergy."];
    await ana.remember(said.map((text) => ({ text, session: "s", time: "2026-01-10" })));
    await ana.session("s").end({ wait: true });
    await ana.remember("I moved to Leeds.");
    const shown = await current(ana, "Where do I live, and what is my peanut allergy?");
    expect(shown).toContain("The user has a peanut allergy");
    expect(shown).not.toContain("Manchester");
  });

  const both = { text: "I live in Lyon and have a cat", time: "2026-01-10" };
  const move = { text: "I moved to Nice", time: "2026-06-10" };
  test.each([
    ["in order", [[both], [move]]],
    ["in reverse", [[move], [both]]],
    ["in one batch", [[both, move]]],
  ])("the half of a fact that still holds stays current, %s", async (_, batches) => {
    const ana = await user([
      { when: "Lyon", facts: [both.text] },
      { when: "Nice", facts: [{ text: move.text, replaces: "Lyon", keeps: "I have a cat" }] },
    ]);
    for (const batch of batches) await ana.remember(batch);
    expect(await textsOf(ana)).toEqual(["I have a cat", "I moved to Nice"]);
  });

  test("erasing a turn erases the words and cues that other facts took from it", async () => {
    const store = fresh();
    const script = [
      { when: "metformin", facts: [{ text: "I take metformin", cues: ["pharmacy"] }] },
      { when: "1000", facts: ["My metformin dose is 1000 mg"] },
      { when: "vegan", facts: [{ text: "I am vegan", cues: ["metformin", "recipe"] }] },
    ];
    const ana = (await store.open(options(script))).scope({ user_id: "ana" });
    await ana.remember({ id: "first", text: "I take metformin" });
    await ana.remember("The dose went up to 1000mg");
    await ana.remember("I am vegan");
    expect(await textsOf(ana)).toHaveLength(3);
    await ana.forget({ events: ["first"] });
    expect(await textsOf(ana)).toEqual(["I am vegan"]);
    expect(await store.dump()).not.toMatch(/metformin|pharmac/);
  });
});
