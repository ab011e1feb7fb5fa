import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore, freshStore } from "../support/stores.ts";
import { eventsOf, exported, fileOf, fixture, nothingAdded, scope } from "./support.ts";

const saying = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
const json = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));

/** Imports twice, since the second time must add nothing. */
async function imported(memory, path, options) {
  const report = await memory.import(path, { scope, ...options });
  expect(report.problems).toEqual([]);
  expect(await memory.import(path, { scope, ...options })).toMatchObject({ added: nothingAdded, problems: [] });
  const { items } = await memory.scope(scope).memories.list({ kinds: ["fact"] });
  return { ...report, events: await eventsOf(memory), facts: items.map(({ text }) => text).sort(), items };
}

eachStore("Other systems' exports", ({ open }) => {
  test("ChatGPT: no markers or reasoning, and nothing learned from what is not to be remembered", async () => {
    const model = scriptedModel([
      { when: "Lyon", facts: ["I live in Lyon"] },
      { when: "rash", facts: ["I have a rash"] },
    ]);
    const memory = await open({ model });
    const { format, events, notes, files } = await imported(memory, fixture("chatgpt"));
    expect(format).toBe("chatgpt");
    expect(events).toMatchObject([
      { role: "user", text: "I live in Lyon. How do I get to Turin?", session: "c1", time: "2025-10-09T08:53:30.000Z" },
      { role: "assistant", text: "Take Trenitalia. It runs daily." },
      { role: "user", text: "Thanks" },
      { text: "I have a rash", learn: false },
    ]);
    expect(notes).toEqual(saying("reasoning, left out: 2", "no text, left out: 1", "never learned from: 1"));
    expect(files.skipped.map(({ file }) => file)).toEqual(saying("message_feedback.json", "user.json"));
    await memory.settle();
    expect(JSON.stringify(model.calls)).toContain("Lyon");
    expect(JSON.stringify(model.calls)).not.toContain("rash");
  });

  test("Claude: text beside empty content, attachments as nobody's words, the last retry, and its memories", async () => {
    const { format, events, facts } = await imported(await open(), fixture("claude"));
    expect(format).toBe("claude");
    expect(events).toMatchObject([
      { role: "tool", text: "Rent is 900 euros.", metadata: { attachment: "lease.txt" } },
      { role: "user", text: "Is my lease fair?", session: "k1", time: "2025-05-04T09:30:00.000Z" },
      { role: "assistant", text: "It looks fair." },
    ]);
    expect(facts).toEqual(["Ana is a nurse in Lyon."]);
  });

  test("Slack: names, times and plain text, with namesakes kept apart", async () => {
    expect((await imported(await open(), fixture("slack"))).events).toMatchObject([
      {
        speaker: "Ana Ruiz",
        text: "@Alex see the plan (https://example.com/plan): a < b && c",
        time: "2016-03-04T09:30:00.000Z",
        session: "slack:general",
      },
      { speaker: "Alex", metadata: { thread: "1457083800.000002" } },
      { speaker: "Alex (U3)" },
      { role: "assistant", speaker: "builds", text: "Build passed" },
    ]);
  });

  test("Telegram: speakers, the true moment, and a forwarded message as its author's", async () => {
    const { events, notes } = await imported(await open(), fixture("telegram/result.json"));
    expect(events).toMatchObject([
      { speaker: "Ana", text: "I moved to Almaty!", time: "2024-01-10T15:01:00.000+06:00", session: "telegram:2" },
      { speaker: "Budi", text: "Congratulations" },
      { speaker: "Citra", text: "I am diabetic", metadata: { forwardedBy: "Ana" } },
    ]);
    expect(notes).toEqual(saying("no text, left out: 1", "Notices"));
  });

  test.each(["android", "ios"])("WhatsApp on %s: the app's own lines are nobody's words", async (phone) => {
    const { events } = await imported(await open(), fixture(`whatsapp/${phone}.txt`), { timeZone: "Europe/Paris" });
    expect(events).toMatchObject([
      { role: "system" },
      {
        role: "user",
        speaker: "Ana",
        text: "Two things:\n05/04/2025 10:00 is the dentist",
        time: "2025-04-03T09:30:00.000+02:00",
      },
      { role: "system", speaker: "Budi" },
      { role: "user", speaker: "Budi", text: "Noted", time: "2025-04-25T21:05:00.000+02:00" },
    ]);
  });

  test("the MCP memory server: entities, their observations and their relations", async () => {
    const memory = await open();
    const { entities } = memory.scope(scope);
    const acme = await entities.set("Acme", { type: "organization" });
    const { format, facts } = await imported(memory, fixture("memory.jsonl"));
    expect([format, facts]).toEqual(["mcp-memory", ["Budi_Santoso: Speaks Dutch", "The user: Likes tea"]]);
    expect(await entities.get("Budi Santoso")).toMatchObject({ type: "person", attributes: { works_at: ["Acme"] } });
    expect(await entities.get("Acme")).toMatchObject({
      id: acme.id,
      type: "organization",
      attributes: { kind: "company" },
    });
    expect(JSON.stringify((await entities.get("Budi Santoso")).relations)).toContain(acme.id);
  });

  test("what was erased of a memory file or a graph stays erased when they are imported again", async () => {
    const memory = await open();
    const files = [fixture("MEMORY.md"), fixture("memory.jsonl")];
    await memory.import({ files }, { scope });
    await memory.scope(scope).forget({ text: "Budi" });
    await memory.scope(scope).forget({ text: "Peanuts" });
    const before = JSON.stringify(await exported(memory));
    expect((await memory.import({ files }, { scope })).added).toEqual(nothingAdded);
    expect(JSON.stringify(await exported(memory)).match(/Budi|Peanuts/g)).toEqual(before.match(/Budi|Peanuts/g));
    await memory.import([{ name: "Citra", entityType: "person" }], { scope });
    expect(await memory.scope(scope).entities.get("Citra")).toMatchObject({ type: "person" });
  });

  test("a Markdown memory file: a fact for each item, which reads rightly alone", async () => {
    const { facts, items } = await imported(await open(), fixture("MEMORY.md"));
    expect(facts).toEqual([
      "Allergies: Family: Budi: gluten",
      "Allergies: Peanuts",
      "Moved to Lyon",
      "Set-up: Run the tests with:\n```sh\nnpm test\n```",
      "Set-up: Service: Web; Port: 8080",
    ]);
    expect(items.find(({ text }) => text.includes("Lyon")).createdAt).toBe("2025-06-01T00:00:00.000Z");
  });
});

const open = () => freshStore("sqlite").open({ store: ":memory:", embedder: false });

test("one Slack day keeps its speakers and times, and the whole export then adds nothing", async () => {
  const memory = await open();
  const { events, notes } = await imported(memory, fixture("slack/general/2016-03-04.json"));
  expect(events.map(({ speaker }) => speaker)).toEqual(["U1", "U2", "U3", "builds"]);
  expect(notes).toEqual(saying("users.json"));
  expect(await memory.import(fixture("slack"), { scope })).toMatchObject({ added: nothingAdded, problems: [] });
});

test("a whole Telegram account is read chat by chat, and an old export's times are said to have no zone", async () => {
  const chat = json("telegram/result.json");
  const old = { ...chat, id: 3, messages: [{ ...chat.messages[0], date_unixtime: undefined }] };
  const account = { about: "Your data", contacts: { list: [{ first_name: "Budi" }] }, chats: { list: [chat, old] } };
  const { events, notes } = await imported(await open(), fileOf(account));
  expect(events.map(({ session }) => session)).toEqual(["telegram:2", "telegram:2", "telegram:2", "telegram:3"]);
  expect(notes).toEqual(saying("--time-zone"));
});

test("WhatsApp's dates are not guessed at, and an afternoon that is named first stays one", async () => {
  const memory = await open();
  await expect(memory.import(fileOf("03/04/2025, 09:30 - Ana: Hi\n"), { scope })).rejects.toThrow("--date-order");
  const { events } = await imported(memory, fileOf("[2025/4/3 下午3:04:05] 安娜: 你好\n"));
  expect(events).toMatchObject([{ speaker: "安娜", time: "2025-04-03T15:04:05.000Z" }]);
});

test.each([
  [{ count: 3, next: "https://example.com/?page=2" }, "1 of 3"],
  [{ count: 3, next: null }, "1 of 3"],
  [{ next: "https://example.com/?page=2" }, "next page"],
])("a page of mem0's with %j says that it is a part", async (page, share) => {
  const results = [{ id: "m1", memory: "Likes tea" }];
  for (const content of [
    { ...page, results },
    { results, ...page },
  ]) {
    const { notes } = await (await open()).import(fileOf(content), { scope });
    expect(notes).toEqual([expect.stringMatching(new RegExp(`only a part.*${share}`))]);
  }
});

test("all of mem0's pages together are no part", async () => {
  const files = ["https://example.com/?page=2", null].map((next, id) =>
    fileOf({ count: 2, next, results: [{ id, memory: `No. ${id}` }] }),
  );
  expect(await (await open()).import({ files }, { scope })).toMatchObject({ added: { memories: 2 }, notes: [] });
});

test.each([
  ["fields", [{ question: "Why?", answer: "Because" }], "question, answer"],
  ["a message that is some other object", [{ id: 1, message: { segments: ["Hi"] } }], "segments"],
  ["a payload", [{ type: "log", payload: { level: 3 } }], "payload"],
  ["prose", "Dear Ana,\nall is well.", "Dear Ana"],
  ["a page", "<!DOCTYPE html><p>Hi", "web page"],
])("an unknown shape is refused, naming what was found and what is read: %s", async (_, content, found) => {
  const memory = await open();
  await expect(memory.import(fileOf(content), { scope })).rejects.toThrow(new RegExp(`${found}.*ChatGPT.*WhatsApp`));
  expect(await memory.scopes()).toEqual([]);
});

test("speakers and times under other names are read, or else said to be unread", async () => {
  const rows = [
    { sender_name: "Ana", timestamp_ms: 1700000000000, content: "One" },
    { author: { name: "Budi" }, ts: 1700000001, message: { content: "Two" } },
    { auteur: "Citra", envoyé: "2023-11-14", text: "Three" },
  ];
  const { events, notes } = await imported(await open(), fileOf(rows));
  expect(events.slice(0, 2)).toMatchObject([
    { speaker: "Ana", time: "2023-11-14T22:13:20.000Z" },
    { speaker: "Budi", text: "Two", time: "2023-11-14T22:13:21.000Z" },
  ]);
  expect(notes).toEqual([expect.stringMatching(/no time.*envoyé/), expect.stringMatching(/no speaker.*auteur/)]);
});

test("an owner that is named after the rows is not lost", async () => {
  const memory = await open();
  const listOf = (rows) => fileOf({ events: Array(rows).fill({ content: "x".repeat(900_000) }), user_id: "budi" });
  await memory.import(listOf(1), { scopeKeys: ["user_id"] });
  expect(await memory.scopes()).toEqual([{ user_id: "budi" }]);
  await expect(memory.import(listOf(12), { scope })).rejects.toThrow("user_id comes after the rows");
});
