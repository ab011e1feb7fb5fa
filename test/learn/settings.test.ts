import { expect, test } from "vitest";
import { learnFrom } from "./support.ts";

test("turning facts off leaves profiles alone", async () => {
  const script = [{ when: "Lyon", facts: ["I live in Lyon"], profiles: { p: { city: "Lyon" } } }];
  const keptUnder = async (config) =>
    (await learnFrom(["I live in Lyon"], script, { fields: { city: { type: "string" } }, config })).kept.sort();
  expect(await keptUnder({})).toEqual(["I live in Lyon", "Lyon"]);
  expect(await keptUnder({ facts: false })).toEqual(["Lyon"]);
});

test("a bank's own topics and examples reach the model, and a fact on such a topic is kept", async () => {
  const topics = [{ name: "orders", description: "What the customer has ordered" }];
  const examples = [{ conversation: [{ role: "user", text: "Two lattes, please" }], facts: [] }];
  const script = [{ when: "kettle", facts: [{ text: "I ordered a kettle", topics: ["orders"] }] }];
  const { kept, model } = await learnFrom(["I ordered a kettle"], script, { config: { topics, examples } });
  const [instructions] = model.calls[0].messages;
  expect(instructions.content).toContain("What the customer has ordered");
  expect(instructions.content).toContain("Two lattes, please");
  expect(kept).toEqual(["I ordered a kettle"]);
});
