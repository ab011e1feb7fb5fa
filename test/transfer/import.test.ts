import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { asLines, eventsOf, exported, fileOf, nothingAdded, scope } from "./support.ts";

const messages = [
  { role: "developer", content: "Be brief." },
  {
    role: "user",
    name: "Ana",
    content: [
      { type: "text", text: "I live in Lyon" },
      { type: "image_url", image_url: {} },
    ],
  },
  { role: "assistant", content: null, tool_calls: [{ id: "c1", function: { name: "weather" } }] },
  { role: "tool", tool_call_id: "c1", content: "Sunny" },
  { role: "user", content: "yes" },
  { role: "user", content: "yes" },
];

const node = (parent, role, parts, more) => ({
  parent,
  message: { author: { role }, content: { content_type: "text", parts }, recipient: "all", ...more },
});
const conversation = {
  title: "Trip",
  conversation_id: "c1",
  create_time: 1700000000,
  current_node: "answer",
  mapping: {
    root: { parent: null, message: null },
    hidden: node("root", "system", ["Rules"], { metadata: { is_visually_hidden_from_conversation: true } }),
    abandoned: node("hidden", "user", ["To Rome"]),
    edited: node("hidden", "user", ["To Oslo"], { create_time: 1700000060.5 }),
    answer: node("edited", "assistant", ["Pack a coat"]),
  },
};

const mem0 = [
  { id: "m1", memory: "Likes tea", hash: "h", user_id: "ana", agent_id: "chef", metadata: { a: 1 } },
  { id: "m2", memory: "Plays chess", user_id: "budi", categories: ["hobbies"], metadata: null },
].map((memory) => ({ ...memory, created_at: "2024-07-20T01:30:36.275141-07:00", updated_at: null }));

eachStore("Import", ({ open }) => {
  test.each([
    ["a list", messages],
    ["a request's body", { model: "gpt", messages }],
    ["JSON Lines", asLines(messages)],
    ["a conversation a line", asLines([{ messages }])],
  ])("reads OpenAI-style messages from %s, once", async (_, content) => {
    const memory = await open();
    const file = fileOf(content);
    const rehearsal = await memory.import(file, { scope, dryRun: true });
    expect(await memory.scopes()).toEqual([]);
    const report = await memory.import(file, { scope });
    expect(report).toMatchObject({ format: "messages", added: { events: 6 }, problems: [] });
    expect(rehearsal).toEqual({ ...report, dryRun: true });
    expect(await eventsOf(memory)).toMatchObject([
      { role: "system", text: "Be brief." },
      { speaker: "Ana", text: "I live in Lyon", payload: { parts: [{ type: "image_url" }] } },
      { type: "tool_call", text: "", payload: { tool_calls: [{ id: "c1" }] } },
      { role: "tool", text: "Sunny", payload: { tool_call_id: "c1" } },
      { text: "yes" },
      { text: "yes" },
    ]);
    expect(await memory.import(file, { scope })).toMatchObject({ added: nothingAdded, skipped: { existing: 6 } });
  });

  test("messages are learned from as of when they were said, and an erased one stays erased", async () => {
    const memory = await open({ model: scriptedModel([{ when: "Lyon", facts: ["I live in Lyon"] }]) });
    const rows = [{ role: "user", content: "I live in Lyon", timestamp: new Date("2022-03-10T08:00:00Z") }];
    await memory.import(rows, { scope });
    await memory.settle();
    const ana = memory.scope(scope);
    expect((await ana.memories.list()).items).toMatchObject([{ time: "2022-03-10T08:00:00.000Z" }]);
    await ana.forget({ all: true });
    expect(await memory.import(rows, { scope })).toMatchObject({ added: nothingAdded, skipped: { erased: 1 } });
  });

  test("reads the current branch of a ChatGPT conversation", async () => {
    const memory = await open();
    const report = await memory.import(fileOf([conversation, { mapping: {} }]), { scope });
    expect(report).toMatchObject({
      format: "chatgpt",
      problems: [{ message: expect.stringContaining("current_node") }],
    });
    const shared = { session: "c1", time: "2023-11-14T22:14:20.500Z", metadata: { title: "Trip" } };
    expect(await eventsOf(memory)).toMatchObject([
      { ...shared, role: "user", text: "To Oslo" },
      { ...shared, role: "assistant", text: "Pack a coat" },
    ]);
  });

  test("mem0's memories become facts with no model, and a later change becomes a revision", async () => {
    const model = scriptedModel([]);
    const memory = await open({ model });
    const file = fileOf({ results: mem0 });
    expect(await memory.import(file)).toMatchObject({ format: "mem0", added: { memories: 2 } });
    expect((await memory.import(file)).added).toEqual(nothingAdded);
    await memory.settle();
    expect(model.calls).toEqual([]);
    const ana = memory.scope(scope);
    const [tea] = await ana.search("tea");
    expect(tea).toMatchObject({ kind: "fact", time: "2024-07-20T08:30:36.275Z", metadata: { a: 1, agent_id: "chef" } });
    await memory.import([{ ...mem0[0], memory: "Likes coffee", updated_at: "2025-01-01T00:00:00Z" }]);
    expect(await ana.history({ memory: tea.id })).toMatchObject([
      { value: "Likes coffee", author: { type: "import" }, labels: { mem0_id: "m1" } },
      { value: "Likes tea" },
    ]);
  });

  test("the ids that make a scope can be chosen, and two users are never mixed", async () => {
    const memory = await open();
    await expect(memory.import(mem0, { scope })).rejects.toThrow(/several users.*--scope-keys/);
    await expect(memory.import(messages)).rejects.toThrow("--scope user_id=ana");
    expect(await memory.scopes()).toEqual([]);
    await memory.import(mem0, { scope: { app: "x" }, scopeKeys: ["user_id", "agent_id"] });
    await memory.import(mem0.slice(1), { scope });
    expect(await memory.scopes()).toEqual([
      { agent_id: "chef", app: "x", ...scope },
      { app: "x", user_id: "budi" },
      scope,
    ]);
  });

  test.each(["Nan", "NULL", "None", "NA", "-"])("a user named %s in a table is a second user", async (name) => {
    const memory = await open();
    const file = fileOf(
      `user_id,session_id,speaker,content,country,created_at\nana,s,Ana,Hi,FR,NULL\n${`${name},`.repeat(5)}NaT\n`,
    );
    await expect(memory.import(file, { scope })).rejects.toThrow(`several users ("ana", "${name}")`);
    await memory.import(file);
    expect((await memory.scope({ user_id: name }).events.list()).items).toMatchObject([
      { session: name, speaker: name, text: name, metadata: { country: name } },
    ]);
  });

  test("a table in Windows-1251 is read rightly, and its encoding can be named", async () => {
    const memory = await open();
    const table = (text) => {
      const bytes = [...`role,content\nuser,${text}\n`].map((letter) => letter.charCodeAt(0));
      return fileOf(Buffer.from(bytes.map((code) => (code < 128 ? code : code - 0x350))));
    };
    expect(await memory.import(table("Я живу в Казани"), { scope })).toMatchObject({
      encoding: "windows-1251",
      notes: expect.arrayContaining([expect.stringMatching(/Я живу в Казани.*--encoding/)]),
    });
    await memory.import(table("Да"), { scope, encoding: "windows-1251" });
    expect(await eventsOf(memory)).toMatchObject([{ text: "Я живу в Казани" }, { text: "Да" }]);
  });

  test("a time well ahead of the clock refuses only its own row", async () => {
    const memory = await open();
    const rows = [
      { content: "I live in Lyon", created_at: "2962-01-01" },
      { memory: "Lives in Lyon", created_at: "2962-01-01" },
      { content: "I moved to Nice", created_at: "2022-01-01" },
    ];
    expect(await memory.import(rows, { scope })).toMatchObject({
      added: { events: 1 },
      problems: expect.arrayContaining([{ line: 1, message: expect.stringContaining("2962") }]),
    });
  });

  test("a bad row is reported with its line, and mending it adds only that row", async () => {
    const memory = await open();
    const lines = [
      '{"content":"One"}',
      "",
      '{"content":"Two"',
      '{"role":"cat","content":"Three"}',
      '{"content":"Four"}',
    ];
    const heard = [];
    const report = await memory.import(fileOf(lines.join("\n")), { scope, onProblem: ({ line }) => heard.push(line) });
    expect(report).toMatchObject({
      added: { events: 2 },
      skipped: { refused: 2 },
      problems: [{ line: 3 }, { line: 4 }],
    });
    expect(heard).toEqual([3, 4]);
    const mended = lines.with(2, '{"content":"Two"}').join("\n");
    expect(await memory.import(fileOf(mended), { scope })).toMatchObject({
      added: { events: 1 },
      skipped: { existing: 2 },
    });
  });

  test.each([JSON.stringify, asLines])(
    "a list inherits the ids beside it, and a row keeps a list of its own",
    async (write) => {
      const memory = await open();
      const values = [
        { ...scope, session_id: "s", events: [{ content: "One" }] },
        { ...scope, content: "Two", items: [1] },
      ];
      await memory.import(
        fileOf(write === asLines ? asLines(values) : values.map((each) => write(each, null, 1)).join("\n")),
      );
      expect(await eventsOf(memory)).toMatchObject([
        { scope, session: "s", text: "One" },
        { text: "Two", metadata: { items: [1] } },
      ]);
    },
  );

  test("an id that another event has is a problem, not a duplicate", async () => {
    const memory = await open();
    const rows = [
      { id: 1, session: "a", content: "Hi" },
      { id: 1, session: "b", content: "Hi" },
      { id: 1, session: "a", content: "Bye" },
    ];
    expect((await memory.import(rows, { scope })).problems).toMatchObject([{ line: 2 }, { line: 3 }]);
  });

  test("JSON that is cut off names its line and stores nothing", async () => {
    const memory = await open();
    const before = await exported(memory);
    await expect(memory.import(fileOf('[\n{"content":"One"},\n{"content":'), { scope })).rejects.toThrow(
      /Line 3.*cut off/,
    );
    await expect(memory.import(fileOf(`// Mine\n${asLines(messages)}`), { scope })).rejects.toThrow("starts on line 2");
    expect(await exported(memory)).toEqual(before);
  });
});

eachStore("a conversation with no id", ({ open }) => {
  const chat = (...texts) => ({
    messages: texts.map((content, i) => ({ role: i % 2 ? "assistant" : "user", content })),
  });

  test("adds only its new turns once it has grown, and keeps an erased one out", async () => {
    const memory = await open();
    await memory.import(fileOf(chat("Hi", "Hello", "My PIN is 4417")), { scope });
    await memory.scope(scope).forget({ text: "4417" });
    expect(await memory.import(fileOf(chat("Hi", "Hello", "My PIN is 4417", "Noted")), { scope })).toMatchObject({
      added: { events: 1 },
      skipped: { existing: 2, erased: 1 },
    });
  });

  test.each([
    ["a conversation", (value) => value],
    ["a list of messages", (value) => value.messages],
  ])("keeps the turns that it shares with another file's, as %s", async (_, shaped) => {
    const memory = await open();
    const files = ["Vegetarian?", "Allergic to nuts?"].map((question) =>
      fileOf(shaped(chat("Hi", question, "Yes", "Anything else?"))),
    );
    const alike = fileOf(shaped(chat("Hi", "Vegetarian?", "No", "Anything else?")));
    for (const file of [...files, alike, ...files]) await memory.import(file, { scope });
    const texts = (await eventsOf(memory)).map(({ text }) => text);
    expect(texts.filter((text) => text === "Yes")).toHaveLength(2);
    expect(texts.filter((text) => text === "Anything else?")).toHaveLength(3);
  });

  test.each([
    ["a conversation", (value) => value],
    ["a list of messages", (value) => value.messages],
  ])("is stored whole, and once, beside another file's that opens alike, as %s", async (_, shaped) => {
    const memory = await open();
    const [tea, coffee] = ["Tea", "Coffee"].map((drink) => ["Hi", "What will you have?", drink]);
    const grown = [...coffee, "Milk?", "No"];
    for (const texts of [tea, coffee, grown, tea, coffee, grown])
      await memory.import(fileOf(shaped(chat(...texts))), { scope });
    expect((await eventsOf(memory)).map(({ text }) => text)).toEqual([...tea, ...grown]);
  });

  test("rewording or removing a message doubles no other, and brings back no erased one", async () => {
    const memory = await open();
    const { messages: rows } = chat("Hi", "Hello", "Tae", "Your PIN?", "It is 4417", "Noted", "Bye", "Goodbye");
    await memory.import(rows, { scope });
    await memory.scope(scope).forget({ text: "4417" });
    expect((await memory.import(rows.with(2, { role: "user", content: "Tea" }), { scope })).added.events).toBe(1);
    expect((await memory.import(rows.toSpliced(2, 1), { scope })).added.events).toBe(0);
  });

  test.each([0, 1, 2, 3])("mending row %i of a list doubles no turn, and brings back no erased one", async (bad) => {
    const memory = await open();
    const { messages: rows } = chat("Hi", "Hello", "Tea", "Coffee", "My PIN is 4417", "Noted", "Bye");
    await memory.import(rows.with(bad, { ...rows[bad], role: "cat" }), { scope });
    await memory.scope(scope).forget({ text: "4417" });
    expect(await memory.import(rows, { scope })).toMatchObject({
      added: { events: 1 },
      skipped: { existing: 5, erased: 1 },
    });
  });

  test("a bad turn that it gains later doubles none of the conversations after it", async () => {
    const memory = await open();
    const [first, second] = [chat("Hi", "Hello", "Tea"), chat("Morning", "Good morning", "Coffee")];
    await memory.import(fileOf(asLines([first, second])), { scope });
    first.messages.push({ role: "cat", content: "Meow" });
    expect(await memory.import(fileOf(asLines([first, second])), { scope })).toMatchObject({
      added: { events: 0 },
      skipped: { existing: 6 },
    });
  });

  test("stays apart from another in the file that opens alike", async () => {
    const memory = await open();
    await memory.import(fileOf(asLines([chat("Hi", "Hello", "Tea"), chat("Hi", "Hello", "Coffee")])), { scope });
    const events = await eventsOf(memory);
    expect([events.length, new Set(events.map(({ session }) => session)).size]).toEqual([6, 2]);
  });
});
