import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { ana, embedderOf, filler, ids, texts } from "./support.ts";

eachStore("search", ({ open, fresh }) => {
  it("finds words in any script, with or without accents and endings, with no embedder", async () => {
    const scope = (await open({ embedder: false })).scope(ana);
    const lines = {
      汤圆: "我的狗叫汤圆",
      nimes: "Hélène habite à Nîmes",
      แมว: "ฉันเลี้ยงแมวสองตัว",
      ラーメン: "昨日ラーメンを食べました",
      서울: "나는 서울에 삽니다",
      hiking: "We hiked up the volcano",
      sepeda: "Saya suka bersepeda di Bogor",
      cheval: "Les chevaux sont dans le pré",
      US: "We flew to the US",
      dan: "Dan called",
      москве: "Я живу в Москве",
      "it is what it is": "It is what it is",
    };
    await scope.record(Object.values(lines));
    for (const [query, line] of Object.entries(lines)) expect(texts(await scope.search(query)), query).toEqual([line]);
  });

  it("returns plain JSON with the caller's id and the time as it was given", async () => {
    const scope = (await open()).scope(ana);
    const time = "2026-05-04T01:30:00.000+07:00";
    await scope.record({ id: "e1", text: "Dentist tomorrow", time, speaker: "Ana", session: "s", metadata: { a: 1 } });
    const [hit] = await scope.search("dentist");
    expect(hit).toMatchObject({ kind: "event", id: "e1", scope: ana, text: "Dentist tomorrow", time, speaker: "Ana" });
    expect(JSON.parse(JSON.stringify(hit))).toStrictEqual(hit);
  });

  it("keeps lookalike scopes apart, and ranks the scopes of alsoRead together", async () => {
    const memory = await open();
    const users = ["ayu_w", "ayu-w", "ayu", "%"];
    for (const user_id of users) await memory.scope({ user_id }).record(`A note of ${user_id}`);
    for (const user_id of users) {
      expect(texts(await memory.scope({ user_id }).search("note"))).toEqual([`A note of ${user_id}`]);
    }
    await memory.scope({ team: "ops" }).record(["The deploy window is Friday", "Lunch is at noon"]);
    const alsoRead = [{ user_id: "nobody" }, { team: "ops" }, { user_id: "ayu" }];
    const hits = await memory.scope({ user_id: "ayu" }, { alsoRead }).search("deploy window");
    expect(hits[0]).toMatchObject({ text: "The deploy window is Friday", scope: { team: "ops" } });
    expect(hits).toHaveLength(3);
  });

  it("searches every scope that has some pairs, however many, and no other", async () => {
    const memory = await open({ embedder: false });
    for (let i = 0; i < 70; i++)
      await memory.scope({ tenant: "acme", user: `u${i}` }).record(i % 30 === 9 ? "The printer jams" : "The lift jams");
    await memory.scope({ tenant: "other", user: "u9" }).record("The printer jams");
    const hits = await memory.search("printer jams", { containing: { tenant: "acme" }, limit: 3 });
    expect(hits.map(({ scope }) => `${scope.tenant} ${scope.user}`).sort()).toEqual([
      "acme u39",
      "acme u69",
      "acme u9",
    ]);
    expect(await memory.search("printer", { containing: { tenant: "nobody" } })).toEqual([]);
    await expect(memory.search("printer", {})).rejects.toThrow("containing");
  });

  it("returns only what holds a word, or only what is archived, on request", async () => {
    const clock = manualClock();
    const memory = await open({ clock });
    const scope = memory.scope(ana);
    await scope.record(["The boiler leaks", "Call a plumber"].map((text) => ({ text, session: "s" })));
    clock.advance("181d");
    await memory.maintain();
    await scope.record(["New boilers", "Good"].map((text) => ({ text, session: "t" })));
    expect(texts(await scope.search("boiler", { keywordsOnly: true }))).toEqual(["New boilers"]);
    expect(texts(await scope.search("boiler", { keywordsOnly: true, archived: "only" }))).toEqual(["The boiler leaks"]);
  });

  it("filters by time, type, session, metadata and kind before it cuts to the limit", async () => {
    const scope = (await open({ clock: manualClock("2026-06-01") })).scope(ana);
    await scope.record(Array.from({ length: 60 }, () => ({ text: "invoice", time: "2025-01-01" })));
    await scope.record([
      { id: "late", text: "An invoice came in the post", time: "2026-05-20" },
      { id: "error", text: "The invoice failed to upload", type: "error", time: "2024-01-01" },
      { id: "call", text: "We spoke about an invoice", session: "call", time: "2025-01-01" },
      { id: "tagged", text: "Another invoice to file", metadata: { tag: { a: 1, b: 2 }, n: 1 }, time: "2025-01-01" },
    ]);
    const fact = await scope.memories.create("I pay each invoice by card", { metadata: { n: 2 }, time: "2025-01-01" });
    const found = async (options) => ids(await scope.search("invoice", { limit: 2, ...options }));
    expect(await found({ since: "90d" })).toEqual(["late"]);
    expect(await found({ since: new Date("2026-05-20") })).toEqual(["late"]);
    expect(await found({ until: "2025-01-01" })).toEqual(["error"]);
    expect(await found({ types: ["error", "decision"] })).toEqual(["error"]);
    expect(await found({ session: "call" })).toEqual(["call"]);
    expect(await found({ metadata: { tag: { b: 2, a: 1 } } })).toEqual(["tagged"]);
    expect(await found({ metadata: { n: 2 } })).toEqual([fact.id]);
    expect(await found({ metadata: { n: "1" } })).toEqual([]);
    expect(await found({ kinds: ["fact"] })).toEqual([fact.id]);
  });

  it("applies minSimilarity to the exact cosine", async () => {
    const embedder = embedderOf(2, (text) => [Number(text), Math.sqrt(1 - Number(text) ** 2)]);
    const scope = (await open({ embedder })).scope(ana);
    await scope.record(["0.9", "0.7501", "0.7499", "0.1"]);
    expect(texts(await scope.search("1.0", { minSimilarity: 0.75 })).sort()).toEqual(["0.7501", "0.9"]);
  });

  it("searches profile fields only when asked", async () => {
    const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };
    const scope = (await open({ profiles })).scope(ana);
    await scope.setProfile("user", { city: "Lyon" });
    expect(await scope.search("Lyon")).toEqual([]);
    expect(await scope.search("Lyon", { kinds: ["profile"] })).toMatchObject([{ subject: "user", field: "city" }]);
  });

  it("finds a turn, its fact, its summary, an attribute and an edited fact by keyword, and not the edited-away text", async () => {
    const model = scriptedModel([{ when: "ZORVAK", facts: ["My cat is called ZORVAK"] }]);
    const memory = await open({ model, embedder: false });
    await memory.configure({ retention: { keepTurns: true } });
    const scope = memory.scope(ana);
    await scope.remember({ text: "My cat is called ZORVAK", session: "s" });
    await scope.session("s").end();
    await memory.settle();
    await scope.entities.set("Dewi", { attributes: { boat: "ZORVAK" } });
    const { id } = await scope.memories.create("The password hint is marmalade");
    expect(ids(await scope.search("marmalade"))).toEqual([id]);
    await scope.memories.update(id, { value: "The password hint is ZORVAK" });
    expect((await scope.search("zorvak")).map((hit) => hit.kind).sort()).toEqual([
      "entity",
      "event",
      "fact",
      "fact",
      "summary",
    ]);
    expect(await scope.search("marmalade")).toEqual([]);
  });

  it("finds an answer by its question's words, within its session only", async () => {
    const scope = (await open({ embedder: false })).scope(ana);
    await scope.record([
      { id: "question", text: "Which instrument do you play?", role: "assistant", session: "a" },
      { id: "elsewhere", text: "Good morning", session: "b" },
      { payload: { tool: "wait" }, type: "tool_call", session: "a" },
      { id: "answer", text: "The cello, since I was nine.", session: "a" },
    ]);
    expect(ids(await scope.search("instrument"))).toEqual(["question", "answer"]);
    await scope.forget({ events: ["question"] });
    expect(await scope.search("instrument")).toEqual([]);
  });

  it("puts the turn that holds a word above a longer neighbour that does not", async () => {
    const scope = (await open()).scope(ana);
    const long = `I think that we ${filler(6).join(" ")}`;
    await scope.record([long, "Badge K-77?", long].map((text) => ({ text, session: "a" })));
    expect(texts(await scope.search("K-77"))[0]).toBe("Badge K-77?");
  });

  it("favours the speaker and the date that a query names", async () => {
    const scope = (await open({ embedder: false })).scope(ana);
    await scope.record([
      { id: "tomas", speaker: "Tomas", text: "I baked bread for Ines", time: "2023-05-08" },
      { id: "ines", speaker: "Ines", text: "I baked bread for Tomas", time: "2023-09-02" },
    ]);
    const first = async (query) => (await scope.search(query))[0].id;
    expect(await first("What did Tomas bake?")).toBe("tomas");
    expect(await first("What did Ines bake?")).toBe("ines");
    expect(await first("bread on 8 May 2023")).toBe("tomas");
    expect(await first("bread en septembre")).toBe("ines");
  });

  it("does not let a long reply outrank a short statement, and finds the reply's end", async () => {
    const scope = (await open()).scope(ana);
    const reply = `A cashew allergy is common. ${filler(300).join(" ")} The pharmacy code is QX9.`;
    await scope.record([
      { id: "statement", text: "I have a cashew allergy", session: "a" },
      { id: "reply", text: reply, role: "assistant", session: "a" },
    ]);
    expect(ids(await scope.search("cashew allergy"))).toEqual(["statement", "reply"]);
    expect(ids(await scope.search("pharmacy code"))[0]).toBe("reply");
  });

  it("puts the one text that holds a code first, however unlike the query it embeds", async () => {
    const embedder = embedderOf(2, (text) => (text.includes("firmware") ? [0, 1] : [1, 0]));
    const scope = (await open({ embedder })).scope(ana);
    await scope.record([...Array(60).fill("What is error"), { id: "code", text: "The firmware logs ZX5531 at boot" }]);
    expect(ids(await scope.search("what is error zx5531"))[0]).toBe("code");
  });

  it("prefers the very form of a word to another form of it", async () => {
    const scope = (await open({ embedder: false })).scope(ana);
    await scope.record(["a paint shop", "a painting shop"]);
    expect(texts(await scope.search("paint"))).toEqual(["a paint shop", "a painting shop"]);
    expect(texts(await scope.search("painting"))).toEqual(["a painting shop", "a paint shop"]);
  });

  it("embeds every window of a long text", async () => {
    const embedder = embedderOf(2, (text) => (/needle|sharp/.test(text) ? [1, 0] : [0, 1]));
    const scope = (await open({ embedder })).scope(ana);
    await scope.record([{ id: "long", text: `${filler(200).join(" ")} needle` }, "hay"]);
    expect(await scope.search("sharp", { limit: 1 })).toMatchObject([{ id: "long", similarity: 1 }]);
  });

  it("does not let facts and their source turns fill the list with pairs", async () => {
    const sports = ["tennis", "rugby", "polo", "golf"];
    const model = scriptedModel(sports.map((sport) => ({ when: sport, facts: [`I play ${sport}`] })));
    const scope = (await open({ model })).scope(ana);
    await scope.remember(sports.map((sport) => `I play ${sport}`));
    expect(new Set(texts(await scope.search("play", { limit: 4 }))).size).toBe(4);
    expect(await scope.search("play")).toHaveLength(8);
  });

  it("marks the turn of a replaced or deleted fact as outdated, until a rollback", async () => {
    const model = scriptedModel([
      { when: "Kopi", facts: ["I work at Kopi Lestari"] },
      { when: "Batik", facts: [{ text: "I work at Batik Nusa", replaces: "Kopi" }] },
    ]);
    const scope = (await open({ model })).scope(ana);
    await scope.remember({ id: "january", text: "I work at Kopi Lestari", time: "2026-01-05" });
    await scope.remember({ id: "june", text: "I work at Batik Nusa", time: "2026-06-05" });
    const outdated = async () => ids((await scope.search("work")).filter((hit) => hit.outdated)).sort();
    expect(texts(await scope.search("work"))[0]).toBe("I work at Batik Nusa");
    expect(await outdated()).toEqual(["january"]);

    const [fact] = await scope.search("work", { kinds: ["fact"] });
    const [batik] = await scope.history({ memory: fact.id });
    await scope.memories.delete(fact.id);
    expect(await outdated()).toEqual(["january", "june"]);
    await scope.memories.rollback(fact.id, batik.id);
    expect(await outdated()).toEqual(["january"]);
  });

  it("never returns what has expired, swept or not", async () => {
    const clock = manualClock();
    const scope = (await open({ clock })).scope(ana);
    await scope.record("The door code is 1234", { ttl: "1h" });
    await scope.memories.create("The gate code is 5678", { ttl: "2h" });
    expect(await scope.search("code")).toHaveLength(2);
    clock.advance("1h");
    expect(texts(await scope.search("code"))).toEqual(["The gate code is 5678"]);
    clock.advance("1h");
    expect((await scope.context("code")).text).toBe("");
  });

  it("explains a score as the sum that it is", async () => {
    const scope = (await open()).scope(ana);
    await scope.record({ text: "We hiked up Rinjani", speaker: "Sari", session: "a" });
    const [{ score, explanation }] = await scope.search("Where did Sari go hiking?", { explain: true });
    expect(explanation.words).toEqual(["sari", "hiking"]);
    expect(explanation.parts.speaker).toBeGreaterThan(0);
    expect(Object.values(explanation.parts).reduce((a, b) => a + b)).toBeCloseTo(score, 5);
  });

  it("reranks when it has a reranker, and carries on when that fails", async () => {
    const store = fresh();
    let broken = false;
    const reranker = async (_query, texts) => {
      if (broken) throw new Error("out of memory");
      return texts.map((text) => Number(text.includes("green")));
    };
    const scope = (await store.open({ reranker })).scope(ana);
    await scope.record(["tea", "green tea from the shop on the corner", "coffee"]);
    const first = async (options) => (await scope.search("tea", options))[0].text;
    expect(await first()).toContain("green");
    expect(await first({ rerank: false })).toBe("tea");
    broken = true;
    expect([await first(), await first()]).toEqual(["tea", "tea"]);
    expect(store.errors).toMatchObject([{ code: "model_unavailable" }]);
  });

  it("names what is wrong with its input", async () => {
    const scope = (await open()).scope(ana);
    await expect(scope.search(" ")).rejects.toThrow("query: must not be empty");
    await expect(scope.search("a", { since: "last week" })).rejects.toThrow(/since: .*ISO 8601/);
    await expect(scope.search("a", { topK: 3 })).rejects.toThrow("topK");
    await expect(scope.search("a", { rerank: true })).rejects.toThrow("needs a reranker");
    expect(await scope.search("\0 \ud83d ' % \"")).toEqual([]);
  });
});

eachStore("a code", ({ open }) => {
  it("is found before one with the same parts in another order, however it is spelled", async () => {
    const scope = (await open()).scope(ana);
    const lines = {
      "10.0.1.12": "The server is at 10.0.1.12.",
      "10.0.12.1": "The server is at 10.0.12.1.",
      "2.1.10": "We run 2.1.10",
      "2.10.1": "We run 2.10.1",
      1250: "The rent is $1,250",
      k77: "My badge is K-77",
      store_up: "Watch the gauge store_up",
      "the store": "The store",
    };
    await scope.record(Object.values(lines));
    for (const [query, line] of Object.entries(lines)) expect(texts(await scope.search(query))[0]).toBe(line);
  });
});
