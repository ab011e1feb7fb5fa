import { describe, expect, test } from "vitest";
import { learnProcedure, summarize } from "../../src/learn/index.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { assistant, eventsOf } from "./support.ts";

describe("a summary", () => {
  const run = (turns, model, rest = {}) =>
    summarize({ model, session: "s", rolling: false, events: eventsOf(turns), ...rest });

  test("keeps the points that their quotes support, and names all it saw", async () => {
    const model = scriptedModel([
      { when: "cracked", summary: ["The screen is cracked", "The user is furious"] },
      { when: "ships", summary: ["The replacement ships on 13 June"] },
    ]);
    const { proposals, rejected } = await run(
      ["My screen is cracked", assistant("A replacement ships on 13 June"), "Bye"],
      model,
    );
    expect(proposals).toMatchObject([
      { fragment: ["The screen is cracked", "The replacement ships on 13 June"], inputs: { events: [1, 2, 3] } },
    ]);
    expect(rejected.map(({ fragment }) => fragment)).toEqual(["The user is furious"]);
  });

  test.each([true, false])("asks the model about a doubtful point, which it confirms: %s", async (confirms) => {
    const model = scriptedModel([
      { when: "Porto", summary: ["The user chose Porto", "The user chose Faro"], confirms },
    ]);
    const { proposals } = await run(["Porto, please"], model);
    expect(proposals.map(({ fragment }) => fragment)).toEqual(confirms ? [["The user chose Porto"]] : []);
  });

  test("by a small model holds only whole sentences of the conversation", async () => {
    const points = ["The assistant set the alarm.", "The user requested an alarm at 6.", "The user owns a boat."];
    const reply = { text: JSON.stringify({ points }), usage: { inputTokens: 1, outputTokens: 1 } };
    const model = { id: "small", small: true, contextTokens: 2000, generate: async () => reply };
    const turns = ["Hello! Add an alarm at 6.", assistant("I could not set the alarm. Sorry.")];
    const { proposals, rejected } = await run(turns, model);
    expect(proposals[0].fragment).toEqual(["User: Add an alarm at 6.", "Assistant: I could not set the alarm."]);
    expect(rejected.map(({ fragment }) => fragment)).toEqual(["The user owns a boat."]);
  });

  test("with no surviving point is no proposal", async () => {
    expect((await run(["Hi"], scriptedModel([{ when: "Hi", summary: ["A refund was agreed"] }]))).proposals).toEqual(
      [],
    );
  });

  test("of a long session has five points, in any window", async () => {
    const turns = Array.from({ length: 200 }, (_, index) => `Parcel ${index} has arrived`);
    const [{ fragment, inputs }] = (await run(turns, scriptedModel([], { contextTokens: 500 }))).proposals;
    expect(fragment).toHaveLength(5);
    expect(inputs.events).toHaveLength(200);
  });

  test("that rolls carries the earlier points and names their memory", async () => {
    const previous = { memory: "m1", points: ["The screen is cracked"] };
    const { proposals } = await run(["I want a refund"], scriptedModel(), { rolling: true, previous });
    expect(proposals).toMatchObject([
      { fragment: ["The screen is cracked", "I want a refund"], inputs: { memories: ["m1"] } },
    ]);
  });
});

describe("a procedure", () => {
  const events = eventsOf([
    "Refund order 88",
    { type: "tool_call", role: "assistant", payload: { name: "getOrder", args: { id: 88 } } },
    { type: "tool_call", role: "tool", text: "paid" },
    { type: "tool_call", role: "assistant", text: "refund_payment" },
  ]);

  test("keeps only steps that were called", async () => {
    const steps = [
      "Call getOrder",
      "Call refund_payment",
      "Email the manager",
      "Call refund_payment with 500",
      "Call delete_order",
    ];
    const model = scriptedModel([
      { when: "Refund", procedure: { name: "Refund", when: "An order is refunded", steps } },
    ]);
    const { proposals, rejected } = await learnProcedure({ model, events });
    expect(proposals).toMatchObject([
      { fragment: { name: "Refund", steps: steps.slice(0, 2) }, quotes: [{ event: 2 }, { event: 4 }] },
    ]);
    expect(rejected).toHaveLength(3);
  });

  test("is listed by code for a small model, without the calls that failed", async () => {
    const model = { ...scriptedModel(), small: true };
    const failing = eventsOf(
      [
        { type: "tool_call", role: "assistant", payload: { function: { name: "email" } } },
        { role: "tool", payload: { error: "No address" } },
      ],
      5,
    );
    const { proposals } = await learnProcedure({ model, events: [...eventsOf(["Hello!"], 9), ...events, ...failing] });
    expect(proposals[0].fragment).toEqual({
      name: "Refund order 88",
      when: "Refund order 88",
      steps: ["getOrder(id)", "refund_payment"],
    });
  });

  test("needs a tool call", async () => {
    const model = scriptedModel();
    expect(await learnProcedure({ model, events: events.slice(0, 1) })).toEqual({ proposals: [], rejected: [] });
    expect(model.calls).toEqual([]);
  });
});
