import { expect, it } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const agent = { agent_id: "support" };
const refund = { name: "Refund an order", when: "A customer wants a refund", steps: ["Find the order", "Pay it back"] };
const solved = [
  "Please refund order 5531",
  { id: "find", type: "tool_call", role: "assistant", payload: { name: "find_order", arguments: { id: 5531 } } },
  { role: "tool", payload: { paid: true } },
  { type: "tool_call", role: "assistant", payload: { name: "issue_refund", arguments: { id: 5531 } } },
  { role: "tool", payload: { ok: true } },
];
const learnsSteps = (...steps) => [{ when: "refund order", procedure: { ...refund, steps } }];

eachStore("procedures", ({ open }) => {
  it("are found by task from a scope that is also read, and appear in the context", async () => {
    const memory = await open();
    const { procedures } = memory.scope(agent);
    const made = await procedures.create(refund);
    await procedures.create({ name: "Reset a password", when: "Someone is locked out", steps: ["Send a link"] });
    expect((await procedures.list()).items).toHaveLength(2);

    const ana = memory.scope({ user_id: "ana" }, { alsoRead: [agent] });
    expect(await ana.procedures.find("refund my order", { limit: 1 })).toEqual([made]);
    expect((await ana.context("I want a refund for my order")).text).toContain("Pay it back");
    expect(await memory.scope({ user_id: "ana" }).procedures.find("refund")).toEqual([]);
    await expect(ana.procedures.outcome(made.id, "success")).rejects.toMatchObject({ code: "not_found" });
  });

  it("rank by how they have worked out", async () => {
    const { procedures } = (await open()).scope(agent);
    const [a, b] = [await procedures.create(refund), await procedures.create(refund)];
    await procedures.outcome(a.id, "success");
    expect((await procedures.find("refund"))[0].id).toBe(a.id);
    await Promise.all([1, 2, 3].map(() => procedures.outcome(a.id, "failure")));
    expect(await procedures.find("refund")).toMatchObject([{ id: b.id }, { successes: 1, failures: 3 }]);
  });

  it("are revised with history, and keep their outcomes", async () => {
    const desk = (await open()).scope(agent);
    const { id } = await desk.procedures.create(refund);
    await desk.procedures.outcome(id, "success");
    await desk.memories.update(id, { value: { ...refund, steps: ["Ask a manager"] } });
    expect((await desk.procedures.list()).items).toMatchObject([{ steps: ["Ask a manager"], successes: 1 }]);
    expect((await desk.history({ memory: id })).map(({ value }) => value.steps.length)).toEqual([1, 2]);
    await expect(desk.procedures.create({ ...refund, steps: [] })).rejects.toMatchObject({ code: "invalid_input" });
  });

  it("are learned from a session's calls, revised by learning again, and erased with it", async () => {
    let rules = learnsSteps("Call find_order", "Call issue_refund", "Call wire_money");
    const desk = (await open({ model: scriptedModel(() => rules) })).scope(agent);
    await desk.session("s").append(solved);
    const { procedure, rejected } = await desk.procedures.learn("s");
    expect(procedure.steps).toEqual(["Call find_order", "Call issue_refund"]);
    expect(rejected).toMatchObject([{ fragment: "Call wire_money" }]);

    rules = learnsSteps("Call find_order");
    expect((await desk.procedures.learn("s")).procedure).toMatchObject({
      id: procedure.id,
      steps: ["Call find_order"],
    });
    await desk.forget({ events: ["find"] });
    expect((await desk.procedures.list()).items).toEqual([]);
  });

  it("say why nothing can be learned", async () => {
    const desk = (await open({ model: scriptedModel() })).scope(agent);
    await desk.session("talk").append("Just talking");
    await desk.session("private").append(solved, { learn: false });
    await expect(desk.procedures.learn("talk")).rejects.toThrow("tool_call");
    await expect(desk.procedures.learn("private")).rejects.toMatchObject({ code: "invalid_input" });
    await expect(desk.procedures.learn("none")).rejects.toMatchObject({ code: "not_found" });
    await expect((await open()).scope(agent).procedures.learn("s")).rejects.toMatchObject({ code: "no_model" });
  });
});
