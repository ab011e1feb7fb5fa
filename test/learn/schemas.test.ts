import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { learnProcedure, summarize } from "../../src/learn/index.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { eventsOf, learnFrom } from "./support.ts";

const text = { type: "string" };
const fields = {
  city: text,
  venue: { type: "string", description: "Where to meet" },
  allergies: { type: "array", items: text },
  age: { type: "integer" },
  smokes: { type: "boolean" },
  plan: { enum: ["free", "team"] },
  home: { type: "object", properties: { zip: text } },
  pets: { type: "array", items: { type: "object", properties: { name: text } } },
  extras: { type: "object" },
  anything: {},
};

/** Where a schema is untyped, open, or has a key that is not required. */
function faultsOf(schema, path) {
  if (schema.anyOf) return schema.anyOf.flatMap((option) => faultsOf(option, path));
  if (schema.type === "array") return faultsOf(schema.items ?? {}, `${path}[]`);
  if (schema.type !== "object") return /^(string|number|integer|boolean)$/.test(schema.type) ? [] : [path];
  const keys = Object.keys(schema.properties ?? {});
  const closed = keys.length > 0 && schema.additionalProperties === false && `${schema.required}` === `${keys}`;
  return closed ? keys.flatMap((key) => faultsOf(schema.properties[key], `${path}.${key}`)) : [path];
}

test("every schema that is sent is typed and closed throughout, with every key required", async () => {
  const general = scriptedModel([{ when: "Lyon", facts: ["I live in Lyon"] }]);
  const replies = { fill: { venue: "Oslo" }, points: { points: [] } };
  const answering = scriptedModel(({ task }) => JSON.stringify(replies[task] ?? { answer: "yes", english: "" }));
  const small = { ...answering, small: true };
  const session = eventsOf(Array.from({ length: 400 }, (_, index) => `Parcel ${index} has arrived`));
  for (const model of [general, small]) {
    const turns = ["I live in Lyon", "Is Oslo cold?", "Je suis une apicultrice"];
    for (const config of [{}, { facts: false, entities: true }])
      await learnFrom(turns, model, { fields, config, facts: ["I live in Nice"] });
    await summarize({ model, session: "s", rolling: false, events: session });
    await learnProcedure({ model, events: eventsOf([{ type: "tool_call", role: "assistant", text: "get_order" }]) });
  }
  const calls = [...general.calls, ...small.calls];
  expect([...new Set(calls.map(({ task }) => task))].sort().join(" ")).toBe(
    "check choose consolidate extract fill keep points procedure summarize translate",
  );
  expect(calls.flatMap(({ schema, task }) => faultsOf(schema, task))).toEqual([]);
});

test("a value of every type can be said within the schema, and is stored in its own type", async () => {
  const said = "I am 41, in Lyon 69003, allergic to peanuts, with my cat Miso.";
  const values = { city: "Lyon", allergies: ["peanuts"], age: 41, home: '{"zip":"69003"}', pets: ['{"name":"Miso"}'] };
  const profile = Object.entries(values).map(([field, value]) => ({
    quotes: [{ n: 1, text: said }],
    field: `p.${field}`,
    op: "set",
    value,
  }));
  const script = [{ when: "Lyon", reply: JSON.stringify({ profile }), confirms: true }];
  const { kept, model } = await learnFrom([said], script, { fields, config: { facts: false } });
  expect(new Ajv().validate(model.calls[0].schema, { profile })).toBe(true);
  expect(kept).toEqual(["Lyon", ["peanuts"], 41, { zip: "69003" }, [{ name: "Miso" }]]);
});
