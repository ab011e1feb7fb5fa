import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { countTokens } from "../../src/core/tokens.ts";
import { cutsIn } from "../../src/engine/sessions/cuts.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

const user = { user_id: "ana" };
const call = (callId) => ({ type: "tool_call", role: "assistant", payload: { callId, name: "weather" } });
const result = (callId) => ({ role: "tool", payload: { callId, output: "Rain until the evening, then clear" } });
const chatter = (count, from = 0) =>
  Array.from({ length: count }, (_, n) => ({ id: `t${from + n}`, text: `Parcel ${from + n} goes to the harbour` }));

function measured({ summary = "", turns }) {
  const sizes = turns.map(({ text, payload }) => countTokens(text) + countTokens(JSON.stringify(payload) ?? ""));
  return sizes.reduce((sum, size) => sum + size, countTokens(summary));
}

eachStore("a session's window", ({ open }) => {
  it("holds everything while it fits, and queues nothing", async () => {
    const memory = await open();
    const chat = memory.scope(user).session("s");
    await chat.append(chatter(3), { learn: false });
    expect(await chat.window()).toMatchObject({ omitted: 0, turns: [{ id: "t0" }, { id: "t1" }, { id: "t2" }] });
    expect((await memory.status()).jobs).toEqual([]);
  });

  it("keeps parallel calls and their results together, at every budget", async () => {
    const chat = (await open()).scope(user).session("s");
    await chat.append(["Weather in both?", call("a"), call("b"), result("a"), result("b"), "Thanks"]);
    const sizes = new Set();
    for (let maxTokens = 0; maxTokens < 130; maxTokens += 3) {
      const window = await chat.window({ maxTokens });
      sizes.add(window.turns.length);
      expect(window.omitted + window.turns.length).toBe(6);
      expect(measured(window)).toBeLessThanOrEqual(window.tokens);
      expect(window.tokens).toBeLessThanOrEqual(maxTokens);
    }
    expect([...sizes]).toEqual([0, 1, 5, 6]);
  });

  it("stands a rolling summary in for older turns, without waiting for it", async () => {
    const held = gate();
    const model = scriptedModel(async () =>
      held.opened.then(() => [{ when: /Parcel 0 /, summary: ["Parcel 0 goes to the harbour"] }]),
    );
    const memory = await open({ model });
    const ana = memory.scope(user);
    const chat = ana.session("s");
    await chat.append(chatter(30));
    const before = await chat.window({ maxTokens: 120 });
    expect(before.summary).toBeUndefined();
    expect(before.turns.at(-1).id).toBe("t29");

    held.open();
    await memory.settle();
    const after = await chat.window({ maxTokens: 120 });
    expect(after.summary).toBe("Parcel 0 goes to the harbour");
    expect(after.tokens).toBeLessThanOrEqual(120);
    expect((await memory.status()).jobs).toEqual([]);
    expect((await ana.memories.list()).items).toEqual([]);

    await chat.append(chatter(20, 30));
    await chat.window({ maxTokens: 120 });
    await memory.settle();
    expect((await chat.window({ maxTokens: 400 })).summary).toContain("Parcel");
    expect((await chat.window({ maxTokens: 4000 })).summary).toBeUndefined();
  });

  it("asks only once about turns that give no summary", async () => {
    const model = scriptedModel([{ when: "Parcel", summary: [] }]);
    const memory = await open({ model });
    const chat = memory.scope(user).session("s");
    await chat.append(chatter(20));
    for (const _ of [1, 2, 3]) {
      await chat.window({ maxTokens: 60 });
      await memory.settle();
    }
    expect(model.calls.filter(({ task }) => task === "summarize")).toHaveLength(1);
  });

  it("keeps the end of one huge message", async () => {
    const chat = (await open({ embedder: false })).scope(user).session("s");
    await chat.append(`${"Some filler words. ".repeat(1000)}My badge is K-77`);
    const window = await chat.window({ maxTokens: 50 });
    expect(window).toMatchObject({ truncated: true, omitted: 0 });
    expect(window.turns[0].text).toMatch(/^….*K-77$/);
    expect(window.tokens).toBeLessThanOrEqual(50);
  });
});

describe("where a window may begin", () => {
  const row = ({ type = "message", role = "user", text = "", payload = null }) => ({
    type,
    role,
    text,
    payload,
    metadata: {},
  });
  const starts = (...turns) => cutsIn(turns.map(row)).flatMap((cut, index) => (cut ? [index] : []));
  const say = { text: "Hello" };

  it("goes by order when there are no ids", () => {
    const [bareCall, bareResult] = [call(undefined), result(undefined)];
    expect(starts(say, bareCall, bareCall, bareResult, bareResult, bareCall, bareResult, say)).toEqual([0, 1, 5, 7]);
    expect(starts(bareCall, say, bareResult, say, bareResult)).toEqual([0, 3, 4]);
  });

  it("keeps a reasoning item with the call that it led to", () => {
    expect(starts(say, { role: "assistant", payload: { type: "reasoning" } }, call("a"), result("a"))).toEqual([0, 1]);
  });

  it("never parts a call from its result, however they interleave", () => {
    const order = fc.shuffledSubarray([0, 0, 1, 1, 2, 2, 3, 3, -1, -1, -1], { minLength: 11 });
    const check = (ids) => {
      const turns = ids.map((id, index) => (id < 0 ? say : (ids.indexOf(id) === index ? call : result)(`c${id}`)));
      for (const start of starts(...turns))
        expect(ids.slice(0, start).filter((id) => id >= 0 && ids.includes(id, start))).toEqual([]);
    };
    fc.assert(fc.property(order, check), { seed: 1 });
  });
});
