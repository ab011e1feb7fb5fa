import { BaseStore, InMemoryStore } from "@langchain/langgraph-checkpoint";
import fc from "fast-check";
import { expect, it } from "vitest";
import { addressNames } from "../../src/core/shared-items.ts";
import { textAt } from "../../src/integrations/langgraph/fields.ts";
import { IngatStore } from "../../src/integrations/langgraph/index.ts";
import { eachStore } from "../support/stores.ts";
import { failingMemory } from "./support.ts";

const label = fc.constantFrom("m", "m1", "ana", "é%");
const labels = (minLength, from = label) => fc.array(from, { minLength, maxLength: 3 });
const scalar = fc.constantFrom(1, 2, 2.5, "2", "x", true, null);
const address = { namespace: labels(1), key: fc.constantFrom("a", "b", "") };
const value = fc.record({ n: scalar, s: scalar, deep: fc.jsonValue({ maxDepth: 2 }) }, { requiredKeys: [] });
const operands = { $eq: scalar, $ne: scalar, $gt: scalar, $gte: scalar, $lt: scalar, $lte: scalar };
const operators = Object.entries({ ...operands, $in: fc.array(scalar), $nin: fc.array(scalar) });
const condition = fc.oneof(scalar, ...operators.map(([name, operand]) => fc.record({ [name]: operand })));
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const matcher = fc.record({
  matchType: fc.constantFrom("prefix", "suffix"),
  path: labels(0, fc.oneof(label, fc.constant("*"))),
});
const operation = fc.oneof(
  { weight: 4, arbitrary: fc.record({ ...address, value: value.map((each) => JSON.parse(JSON.stringify(each))) }) },
  fc.record({ ...address, value: fc.constant(null) }),
  fc.record(address),
  {
    weight: 3,
    arbitrary: fc.record({
      namespacePrefix: fc.array(label, { maxLength: 2 }),
      filter: optional(fc.dictionary(fc.constantFrom("n", "s"), condition, { maxKeys: 2 })),
      limit: fc.constant(1000),
    }),
  },
  fc.record({
    matchConditions: optional(fc.array(matcher, { maxLength: 2 })),
    maxDepth: optional(fc.integer({ min: 1, max: 3 })),
    limit: fc.integer({ min: 0, max: 30 }),
    offset: fc.nat(2),
  }),
);

const plain = (item) => item && structuredClone({ namespace: item.namespace, key: item.key, value: item.value });
const keys = (items) => items.map(({ key }) => key);

/** LangGraph leaves the order between namespaces open. Sorting is stable, so the order inside each is compared. */
function comparable(operation, result) {
  if ("matchConditions" in operation) return result;
  if (!("namespacePrefix" in operation)) return plain(result);
  return result.map(plain).sort((a, b) => a.namespace.join().localeCompare(b.namespace.join()));
}

/** `InMemoryStore` goes on listing a namespace that has been emptied, where LangGraph's database stores do not. */
async function withoutEmptyNamespaces(store) {
  const copy = new InMemoryStore();
  for (const { namespace, key, value } of await store.search([], { limit: 1000 }))
    await copy.put(namespace, key, value);
  return copy;
}

eachStore("The LangGraph store", ({ open, fresh }) => {
  const namespaces = [
    ["m", "{user_id}"],
    ["{team}", "*", "{user_id}"],
  ];

  it.each([
    ["in one scope", (memory) => new IngatStore(memory.scope({ user_id: "ana" }))],
    ["across scopes", (memory) => new IngatStore(memory, { namespaces })],
  ])("answers seeded random batches as InMemoryStore does, %s", async (_, make) => {
    const ours = make(await open());
    let theirs = new InMemoryStore();
    for (const batch of fc.sample(fc.array(operation, { minLength: 1, maxLength: 4 }), { seed: 8, numRuns: 70 })) {
      const reads = batch.map((each) => ("value" in each ? { namespace: ["none"], key: "" } : each));
      // Its results are live objects, which the batch's own writes would change.
      const expected = (await theirs.batch(reads)).map((result, i) => comparable(batch[i], result));
      await theirs.batch(structuredClone(batch));
      theirs = await withoutEmptyNamespaces(theirs);
      expect((await ours.batch(batch)).map((result, i) => comparable(batch[i], result))).toEqual(expected);
    }
    const all = (await ours.search([], { limit: 1000 })).map(plain);
    expect(all.length).toBeGreaterThan(20);
    expect((await ours.search([], { offset: 7, limit: 9 })).map(plain)).toEqual(all.slice(7, 16));
  });

  it("searches the indexed fields by meaning, across scopes", async () => {
    const store = new IngatStore(await open(), { namespaces, index: ["text"] });
    expect(store).toBeInstanceOf(BaseStore);
    await store.put(["m", "ana"], "tea", { text: "green tea", tag: "kayak" });
    await store.put(["m", "ana"], "hidden", { text: "kayak" }, false);
    await store.put(["m", "ana"], "tagged", { text: "nothing", tag: "my old red kayak" }, ["tag"]);
    await store.put(["m", "bo"], "kayak", { text: "kayak" });
    const found = await store.search(["m"], { query: "kayak" });
    expect(keys(found)).toEqual(["kayak", "tagged", "tea", "hidden"]);
    expect(found[0]).toMatchObject({ score: expect.closeTo(1), createdAt: expect.any(Date) });
    expect(keys(await store.search(["m", "ana"], { query: "kayak", limit: 1 }))).toEqual(["tagged"]);
  });

  it("loses a person's items when the person is erased", async () => {
    const place = fresh();
    const memory = await place.open();
    const store = new IngatStore(memory, { namespaces });
    await store.put(["m", "ana", "notes"], "1", { text: "zebra" });
    await store.put(["sales", "x", "ana"], "2", { text: "zebra" });
    await store.put(["m", "bo"], "3", { text: "walrus" });
    await memory.forget({ containing: { user_id: "ana" } });
    expect(keys(await store.search([]))).toEqual(["3"]);
    expect(await place.dump()).not.toContain("zebra");
  });

  it.each([
    ["as a person", (memory) => memory.forget({ containing: { user_id: "ana" } })],
    ["as a scope", (memory) => memory.scope({ user_id: "ana" }).forget({ all: true })],
  ])("with no patterns, loses the items that name someone who is erased %s", async (_, erase) => {
    const place = fresh();
    const memory = await place.open();
    const store = new IngatStore(memory);
    await store.put(["memories", "ana"], "1", { text: "zebra" });
    await store.put(["ana", "memories"], "2", { text: "zebra" });
    await store.put(["users"], "ana", { text: "zebra" });
    await store.put(["memories", "anabel"], "3", { text: "walrus" });
    // This is where stores of format 1 hold such items too.
    const { values } = memory.scope({ langgraph: "shared" });
    await values.put("4", { text: "zebra" }, { namespace: ["memories", "ana", "work"] });
    expect(await store.search(["memories", "ana"])).toHaveLength(2);

    expect(await memory.forget({ containing: { user_id: "ana" }, dryRun: true })).toMatchObject({ values: 4 });
    expect(await erase(memory)).toMatchObject({ values: 4 });
    expect(keys(await store.search([]))).toEqual(["3"]);
    expect(await place.dump()).not.toContain("zebra");
  });
});

it.each([
  [["org", "1", "users", "2"], "k", { user_id: "2" }, true],
  [["org", "1", "users", "2"], "k", { user_id: "1" }, false],
  [["org", "1", "users", "2"], "k", { org_id: "1" }, true],
  [["users", "preferences", "ana"], "k", { userId: "ana" }, true],
  [["acme", "ana"], "k", { tenant: "acme", user_id: "ana" }, true],
  [["globex", "ana"], "k", { tenant: "acme", user_id: "ana" }, false],
  [["profiles"], "ana", { user_id: "ana" }, true],
  [["memories", "bo"], "7", { user_id: "7" }, false],
  [["recipes"], "7", { user_id: "7" }, false],
  [["memories", "7"], "k", { project_id: "7" }, false],
  [["memories", "bo"], "k", { user_id: "memories" }, false],
])("says whether %j and the key %s name %j", (namespace, key, pairs, expected) => {
  expect(addressNames({ namespace, key }, pairs)).toBe(expected);
});

it("reads LangGraph's index paths", () => {
  const book = { title: "T", meta: { by: "A" }, pages: [{ text: "p1" }, { text: "p2" }], gap: null };
  const at = (...paths) => textAt(book, paths).split("\n");
  expect(at("title", "meta.by", "gap", "constructor", "title.length")).toEqual(["T", "A"]);
  expect(at("pages[*].text", "pages[-1].text", "{title, meta.by}")).toEqual(["p1", "p2", "p2", "T", "A"]);
});

it("rejects while memory is down, since a miss would let a graph overwrite what is there", async () => {
  const { ana, errors } = await failingMemory("down");
  await expect(new IngatStore(ana).get(["m"], "k")).rejects.toMatchObject({ code: "server_unavailable" });
  expect(errors).toHaveLength(1);
  expect(() => new IngatStore(ana, { namespaces: [["{user_id}"]] })).toThrow(/whole memory/);
});
