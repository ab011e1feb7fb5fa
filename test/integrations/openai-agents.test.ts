import { expect, it } from "vitest";
import { IngatSession } from "../../src/integrations/openai-agents/index.ts";
import { eachStore } from "../support/stores.ts";
import { failingMemory, learner, profiles, said, withOutage } from "./support.ts";

// examples/frameworks runs the session and `withRecall` under the real runner.
const user = (content) => ({ type: "message", role: "user", content });
const items = [
  user([{ type: "input_text", text: "I live in Lyon" }]),
  { type: "reasoning", id: "r", content: [{ type: "input_text", text: "hm" }], providerData: { encrypted: "\u0000=" } },
  { type: "function_call", callId: "c", name: "weather", arguments: '{"city": "Lyon"}' },
  { type: "function_call_result", callId: "c", name: "weather", output: { type: "text", text: "sunny" } },
  { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: "Sunny." }] },
  user("yes"),
  user("yes"),
];

eachStore("The OpenAI Agents session", ({ open }) => {
  async function start() {
    const model = learner();
    const memory = await open({ model, profiles });
    const ana = memory.scope({ user_id: "ana" });
    const session = new IngatSession(ana, "chat", { timeoutMs: 60_000 });
    await session.addItems(items);
    await memory.settle();
    return { model, memory, ana, session };
  }

  it("keeps items intact and in order, and learns from the messages", async () => {
    const { ana, session } = await start();
    expect(await new IngatSession(ana, "chat", { timeoutMs: 60_000 }).getItems()).toEqual(items);
    expect(await session.getItems(3)).toEqual(items.slice(-3));
    expect(await session.getItems(0)).toEqual([]);
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
    expect(await ana.search("encrypted hm", { types: ["tool_call"], minSimilarity: 0.9 })).toEqual([]);
  });

  it("stores and learns nothing twice when compaction adds the history again", async () => {
    const { model, memory, ana, session } = await start();
    const [before, asked] = [await said(ana), model.calls.length];
    await session.clearSession();
    expect(await session.getItems()).toEqual([]);
    await new IngatSession(ana, "chat", { timeoutMs: 60_000 }).addItems(items);
    await memory.settle();
    expect(await session.getItems()).toEqual(items);
    expect((await said(ana)).sort()).toEqual(before.sort());
    expect(model.calls).toHaveLength(asked);
  });

  it("withdraws what a popped item taught", async () => {
    const { memory, ana, session } = await start();
    await session.addItems([user("I live in Nice")]);
    await memory.settle();
    expect(await ana.profile("user")).toEqual({ city: "Nice" });
    expect(await session.popItem()).toEqual(user("I live in Nice"));
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
    expect(await new IngatSession(ana, "empty").popItem()).toBeUndefined();
  });

  it.each([false, true])("has a turn that an outage held up, once (answers lost: %s)", async (answersLost) => {
    const outage = Object.assign(withOutage(await open()), { down: true, answersLost });
    const session = () => new IngatSession(outage.scope(), "chat", { timeoutMs: 60_000 });
    await session().addItems(items);
    await expect(session().getItems()).rejects.toMatchObject({ code: "store_unavailable" });
    outage.down = false;
    expect(await session().getItems()).toEqual(items);
  });

  it("records a call whose result comes later, and the shell's exit code", async () => {
    const ana = (await open()).scope({ user_id: "ana" });
    const session = new IngatSession(ana, "chat", { timeoutMs: 60_000 });
    const output = [{ stdout: "", stderr: "no such file", outcome: { type: "exit", exitCode: 2 } }];
    await session.addItems([{ type: "shell_call", callId: "c", action: { commands: ["ls x"] } }]);
    await session.addItems([{ type: "shell_call_output", callId: "c", output }]);
    expect((await said(ana)).at(-1)).toBe("tool: shell: ls x\nFailed: no such file");
  });

  it("reads turns that another program recorded as plain messages", async () => {
    const ana = (await open()).scope({ user_id: "ana" });
    await ana.session("chat").append(["yes", { role: "assistant", text: "Sunny." }]);
    expect(await new IngatSession(ana, "chat", { timeoutMs: 60_000 }).getItems()).toEqual([user("yes"), items[4]]);
  });
});

it.each(["down", "slow"])("refuses to give an empty history while memory is %s", async (fault) => {
  const { ana, errors } = await failingMemory(fault);
  const session = new IngatSession(ana, "chat", { timeoutMs: 20 });
  await expect(session.getItems()).rejects.toMatchObject({ retryable: true });
  await session.addItems(items);
  expect(errors).toHaveLength(2);
});
