import { expect, test } from "vitest";
import { learnFrom } from "./support.ts";

async function against(known, said, link = {}, options = {}) {
  const { proposals, model } = await learnFrom([said], [{ when: "", facts: [{ text: said, ...link }] }], {
    facts: known,
    ...options,
  });
  return {
    calls: model.calls.length,
    claims: proposals.map(({ op, target, restates }) => [restates ? "restates" : op, target.id ?? "new"].join(" ")),
  };
}

test("a first fact and an exact repeat each take two calls, of which the second is the second look", async () => {
  expect(await against([], "I enjoy durian")).toEqual({ calls: 2, claims: ["set new"] });
  expect(await against(["i enjoy durian."], "I enjoy durian")).toEqual({ calls: 2, claims: ["restates f1"] });
});

test.each([
  [["I enjoy durian"], "I really love durian", { repeats: "durian" }, ["restates f1"]],
  [["I moved to Lyon on 1 September 2021"], "I moved to Lyon", { repeats: "Lyon" }, ["restates f1"]],
  [["I am allergic to cashews and peanuts"], "I am allergic to cashews", { repeats: "cashews" }, ["set new"]],
  [["I eat meat"], "I don't eat meat", { repeats: "meat" }, ["set f1"]],
  [["I live in Lyon", "My home is Lyon"], "I moved to Nice", { replaces: "Lyon" }, ["set f1", "clear f2"]],
  [["I have 2 cats"], "I have 3 cats", { replaces: "cats" }, ["set f1"]],
  [["My badge is K-77"], "My badge is K-78", { replaces: "badge" }, ["set f1"]],
  [["I own a kayak"], "I sold my kayak", { text: undefined, retires: "kayak" }, ["clear f1"]],
  [["I own a kayak"], "Good morning", { text: undefined, retires: "kayak" }, []],
])("knowing %j, %j (%j)", async (known, said, link, claims) =>
  expect((await against(known, said, link)).claims).toEqual(claims),
);

test.each([
  ["Invoice 5531 is paid", "Invoice 5532 is paid"],
  ["I paid invoice 5531", "I paid invoice 5532"],
  ["Faktur 5531 sudah lunas", "Faktur 5532 sudah lunas"],
])("%j and %j stay apart whatever the model and the embedder say", async (known, said) => {
  for (const link of [{}, { repeats: "5531" }, { replaces: "5531" }]) {
    expect((await against([known], said, link, { similarity: 0.99 })).claims).toEqual(["set new"]);
  }
});

test.each([
  [0.96, {}, "restates f1"],
  [0.94, {}, "set new"],
  [0.94, { duplicateSimilarity: 0.9 }, "restates f1"],
  [0.96, { duplicateSimilarity: 0.99 }, "set new"],
])("a rewording at a cosine of %d, under %j, %s", async (similarity, config, claim) => {
  const { claims } = await against(["I am a nurse in Lyon"], "In Lyon I am a nurse", {}, { similarity, config });
  expect(claims).toEqual([claim]);
});

test("near duplicates with different names stay apart", async () => {
  expect((await against(["I met Ana"], "I met Ani", {}, { similarity: 0.99 })).claims).toEqual(["set new"]);
});

test("a contradiction within one batch follows the fact before it", async () => {
  const script = [
    { when: "enjoy", facts: ["I enjoy durian"] },
    { when: "stand", facts: [{ text: "I can't stand durian", replaces: "enjoy" }] },
  ];
  const { proposals } = await learnFrom(["I enjoy durian", "I can't stand durian now"], script);
  expect(proposals.map(({ target }) => target.follows)).toEqual([undefined, "I enjoy durian"]);
});

test("without consolidation every fact is new", async () => {
  expect(await against(["I live in Lyon"], "I live in Nice", { replaces: "Lyon" }, { consolidate: false })).toEqual({
    calls: 2,
    claims: ["set new"],
  });
});

test("verbatim facts are consolidated without being extracted", async () => {
  expect(await against(["I live in Lyon"], "I live in Nice", { replaces: "Lyon" }, { verbatim: true })).toEqual({
    calls: 1,
    claims: ["set f1"],
  });
});

test("an unanswered item fails the attempt", async () => {
  const attempt = learnFrom(["I live in Nice"], () => '{"answers":[]}', { facts: ["I live in Lyon"], verbatim: true });
  await expect(attempt).rejects.toMatchObject({ code: "bad_model_reply" });
});
