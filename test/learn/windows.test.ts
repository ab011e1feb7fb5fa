import { expect, test } from "vitest";
import { countTokens } from "../../src/core/tokens.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { learnFrom } from "./support.ts";

const described = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `field_${index}`,
      { type: "string", description: "What the user is mainly trying to achieve" },
    ]),
  );
const sizeOf = ({ messages }) => countTokens(messages.map(({ content }) => content).join("\n"));
const badge = [{ when: "my badge is K-77", facts: [{ text: "My badge is K-77", quote: "my badge is K-77" }] }];

test("a pass with no claim is one call, whose fixed text comes first and is under 1,700 tokens", async () => {
  const [one, other] = await Promise.all([
    learnFrom(["Hi"], [], { fields: described(5) }),
    learnFrom([{ text: "Salut", time: "2020-01-01" }], [], { fields: described(5), values: { field_0: "x" } }),
  ]);
  expect(one.model.calls).toHaveLength(1);
  const [request] = one.model.calls;
  expect(sizeOf(request) + countTokens(JSON.stringify(request.schema))).toBeLessThan(1700);
  expect(request.messages[0]).toEqual(other.model.calls[0].messages[0]);
});

test.each([
  ["sentences", "The meeting ran long again. ".repeat(700)],
  ["no punctuation", "and so on ".repeat(1400)],
  ["no spaces", "汤😀圆".repeat(1500)],
])("a huge message with %s is learned in a 500-token window", async (_, filler) => {
  const said = `${filler} my badge is K-77`;
  const model = scriptedModel(badge, { contextTokens: 500 });
  const { proposals } = await learnFrom([said], model, { fields: described(5) });
  expect(proposals.map(({ quotes: [{ start, end }] }) => said.slice(start, end))).toEqual(["my badge is K-77"]);
  for (const call of model.calls) {
    expect(sizeOf(call) + call.maxTokens).toBeLessThanOrEqual(500);
    expect(call.messages[1].content).not.toMatch(/\\ud[89a-f]/);
  }
});

test("a model that overstates its window is asked again with less", async () => {
  const model = { ...scriptedModel(badge, { contextTokens: 500 }), contextTokens: 32_000 };
  expect((await learnFrom([`${"It rained. ".repeat(1000)}my badge is K-77`], model)).kept).toEqual([
    "My badge is K-77",
  ]);
});

test("after a prompt was cut, every later one is smaller, and nothing is lost", async () => {
  const turns = [...Array(20).fill("आज दफ़्तर में बैठक बहुत लंबी चली और मैं देर से घर पहुँचा। ".repeat(3)), "my badge is K-77"];
  const model = { ...scriptedModel(badge, { contextTokens: 1500 }), contextTokens: 32_000 };
  expect((await learnFrom(turns, model)).kept).toEqual(["My badge is K-77"]);
  const sizes = model.calls.map(sizeOf);
  expect(sizes[0]).toBeGreaterThan(1500);
  for (const [index, size] of sizes.entries()) {
    if (size > 1500) expect(Math.max(...sizes.slice(index + 1))).toBeLessThan(size);
  }
});

test("a schema too large for one prompt is filled in parts", async () => {
  const model = scriptedModel([{ when: "Lyon", profiles: { p: { field_59: "Lyon" } } }], { contextTokens: 800 });
  expect((await learnFrom(["Lyon"], model, { fields: described(60) })).kept).toEqual(["Lyon"]);
});

test("a window too small for any prompt is a clear error", async () => {
  await expect(learnFrom(["Hi"], scriptedModel([], { contextTokens: 100 }))).rejects.toThrow(/contextTokens/);
});
