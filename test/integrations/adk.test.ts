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
