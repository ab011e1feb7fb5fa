import { expect, it } from "vitest";
import { IngatMemoryService, memoryPlugin } from "../../src/integrations/adk/index.ts";
import { eachStore } from "../support/stores.ts";
import { failingMemory, learner, profiles, said } from "./support.ts";

// examples/frameworks runs the same service under the real runner.
const user = { appName: "guide", userId: "ana" };
const timestamp = Date.parse("2025-03-04T05:06:07Z");
const event = (id, author, parts, rest) => ({ id, author, timestamp, content: { parts }, ...rest });
const events = [
  event("1", "user", [{ text: "I live in Lyon" }]),
  event("2", "guide", [{ functionCall: { name: "load_memory" } }]),
  event("3", "guide", [{ text: "No" }], { partial: true }),
  event("4", "guide", [{ text: "Let me think", thought: true }, { text: "Noted." }]),
  event("5", "user", [{ text: "A summary" }], { isCompacted: true }),
];

eachStore("The ADK memory service", ({ open }) => {
  it("records what was said once, at its own time, and recalls it with the profile", async () => {
    const memory = await open({ model: learner(), profiles });
    const service = new IngatMemoryService(memory, { timeoutMs: 60_000 });
    await service.addSessionToMemory({ ...user, id: "s", events: events.slice(0, 1) });
    await memoryPlugin(service).afterRunCallback({ invocationContext: { session: { ...user, id: "s", events } } });
    await memory.settle();
    const ana = memory.scope({ app_name: "guide", user_id: "ana" });
    expect(await said(ana)).toEqual(["user: I live in Lyon", "assistant: Noted."]);
    expect(Date.parse((await ana.events.list()).items[0].time)).toBe(timestamp);
    const { memories } = await service.searchMemory({ ...user, query: "dinner" });
    expect(memories[0].content.parts[0].text).toContain("city: Lyon");
    expect(await service.searchMemory({ ...user, userId: "bo", query: "Lyon" })).toEqual({ memories: [] });
  });

  it("records speech, and neither a workflow's inputs nor a call that only asked for confirmation", async () => {
    const memory = await open();
    const inRun = (id, author, parts, rest) => event(id, author, parts, { invocationId: "run", ...rest });
    const answered = (response) => [{ functionResponse: { id: "c", name: "pay", response } }];
    const run = [
      inRun("1", "user", [{ text: "Invent a pilot" }]),
      inRun("2", "writer", [{ text: "I am a pilot" }]),
      inRun("3", "user", [{ text: "I am a pilot" }]),
      inRun("4", "editor", [{ functionCall: { id: "c", name: "pay", args: { euros: 5 } } }]),
      inRun("5", "editor", answered({ error: "Confirm" }), { actions: { requestedToolConfirmations: { c: {} } } }),
      inRun("6", "editor", answered({ result: "paid" })),
      inRun("7", "user", undefined, { inputTranscription: { text: "Thanks" } }),
      inRun("8", "editor", undefined, { outputTranscription: { text: "Bye" } }),
    ];
    const service = new IngatMemoryService(memory, { timeoutMs: 60_000 });
    for (const count of [6, 8]) await service.addSessionToMemory({ ...user, id: "s", events: run.slice(0, count) });
    expect(await said(memory.scope({ app_name: "guide", user_id: "ana" }))).toEqual([
      "user: Invent a pilot",
      "assistant: I am a pilot",
      'tool: pay: {"euros":5}',
      "user: Thanks",
      "assistant: Bye",
    ]);
  });

  it("records the rest of a session when one event is too long, or is dated years ahead", async () => {
    const errors = [];
    const memory = await open({ onError: (error) => errors.push(error.code) });
    const odd = [
      event("1", "user", [{ text: "x".repeat(1_000_001) }]),
      event("2", "user", [{ text: "Hello" }]),
      event("3", "guide", [{ text: "Hi" }], { timestamp: Date.parse("2162-01-01") }),
    ];
    await new IngatMemoryService(memory, { timeoutMs: 60_000 }).addSessionToMemory({ ...user, id: "s", events: odd });
    expect(await said(memory.scope({ app_name: "guide", user_id: "ana" }))).toEqual(["user: Hello", "assistant: Hi"]);
    expect(errors).toEqual(["too_large"]);
  });

  it("tells sessions apart whose events share ids, and takes the host's own scope", async () => {
    const memory = await open();
    const service = new IngatMemoryService(memory, {
      timeoutMs: 60_000,
      scope: ({ userId }) => memory.scope({ user_id: userId }),
    });
    for (const id of ["a", "b"]) await service.addSessionToMemory({ ...user, id, events: events.slice(0, 1) });
    expect(await said(memory.scope({ user_id: "ana" }))).toHaveLength(2);
  });
});

it.each(["down", "slow"])("lets the run go on while memory is %s", async (fault) => {
  const { memory, errors } = await failingMemory(fault);
  const service = new IngatMemoryService(memory, { timeoutMs: 20 });
  expect(await service.searchMemory({ ...user, query: "x" })).toEqual({ memories: [] });
  await service.addSessionToMemory({ ...user, id: "s", events });
  expect(errors).toHaveLength(2);
});
