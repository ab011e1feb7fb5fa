import { describe, expect, test } from "vitest";
import { applyClaim } from "../../src/core/claim.ts";
import { summarize } from "../../src/learn/index.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { assistant, eventsOf, learnFrom } from "./support.ts";

/** A small model at its worst: it says yes to everything, and guesses as told. */
function gullible(replies = {}) {
  const model = scriptedModel(({ task }) =>
    JSON.stringify(replies[task] ?? (task === "fill" ? {} : { answer: "yes", english: "" })),
  );
  return { ...model, small: true };
}

const text = { type: "string" };
const fields = {
  name: text,
  town: text,
  venue: { type: "string", description: "Where to meet" },
  skill_level: text,
  instruments: { type: "array", items: text },
  marital_status: { enum: ["single", "married"] },
  age: { type: "integer" },
  smokes: { type: "boolean" },
  birthday: { type: "string", format: "date" },
  arrival_date: text,
  return_date: text,
  home: { type: "object", properties: { zip: text } },
};

async function profileFrom(turns, replies, values = {}) {
  const { proposals } = await learnFrom([turns].flat(), gullible(replies), {
    fields,
    values,
    config: { facts: false },
  });
  const profile = { ...values };
  for (const claim of proposals) profile[claim.target.field] = applyClaim(profile[claim.target.field], claim);
  return profile;
}

describe("a profile filled by a small model", () => {
  test.each([
    ["Any tips for Rome?", { town: "Rome" }, {}],
    [
      "I live in Lyon and play cello",
      { name: "John Doe", town: "lyon", instruments: "cello, piano" },
      { town: "Lyon", instruments: ["cello"] },
    ],
    [
      "I play cello",
      { name: "cello", town: "cello", skill_level: "play", instruments: "cello" },
      { instruments: ["cello"] },
    ],
    [
      "I'm Odile, married, 41 years old",
      { name: "Odile", town: "married" },
      { name: "Odile", marital_status: "married", age: 41 },
    ],
    ["My brother Tom is married and plays cello", { name: "Tom", instruments: "cello" }, {}],
    ["I'm not married and I don't smoke", {}, { smokes: false }],
    ["I was born on 3 March 2001", {}, { birthday: "2001-03-03" }],
    ["I come on March 3rd and return next Friday", {}, { arrival_date: "March 3rd", return_date: "next Friday" }],
    ["My zip is 69003", { home_zip: "69003" }, { home: { zip: "69003" } }],
  ])("from %j and the guesses %j", async (said, fill, expected) =>
    expect(await profileFrom(said, { fill })).toEqual(expected),
  );

  test("takes a term that the model overlooked, and an option in the plural", async () => {
    const turns = ["Can you help me tune an EWI?", "Any advice for singles that play Theremin?"];
    expect(await profileFrom(turns)).toEqual({ instruments: ["EWI", "Theremin"], marital_status: "single" });
    expect(await profileFrom(turns[0], { check: { answer: "no" } })).toEqual({});
  });

  test("drops what the model will not confirm", async () => {
    expect(await profileFrom("Is Oslo cold?", { fill: { venue: "Oslo" }, check: { answer: "no" } })).toEqual({});
  });

  test("takes an offer only once it is accepted", async () => {
    const answered = (answer) => profileFrom([assistant("How about Lyon?"), answer], { fill: { venue: "Lyon" } });
    expect(await answered("No, somewhere else")).toEqual({});
    expect(await answered("Yes")).toEqual({ venue: "Lyon" });
  });

  test("matches an option through a translation that keeps the sentence's stance", async () => {
    const translate = { english: "I am married" };
    expect(await profileFrom("Je suis mariée", { translate })).toEqual({ marital_status: "married" });
    expect(await profileFrom("Je ne suis pas mariée", { translate })).toEqual({});
    expect(await profileFrom("Mon frère est marié", { translate })).toEqual({});
  });

  test("loses what the user says has ended", async () => {
    const values = { instruments: ["cello", "oboe"], marital_status: "married" };
    expect(await profileFrom(["I no longer play oboe", "I'm not married anymore"], {}, values)).toEqual({
      instruments: ["cello"],
    });
  });
});

describe("facts chosen by a small model", () => {
  test("small talk is never sent to it", async () => {
    const { proposals, model } = await learnFrom(
      ["Good morning! How are you?", "Selamat pagi, apa kabar?", "Merci beaucoup"],
      gullible(),
      { fields },
    );
    expect([proposals, model.calls]).toEqual([[], []]);
  });

  test("are the user's own clauses, and a relative is an entity", async () => {
    const { kept, proposals } = await learnFrom(
      ["I keep bees, but my sister Dewi is a surgeon. Is honey sweet?"],
      gullible(),
    );
    expect(kept).toEqual(["I keep bees", "my sister Dewi is a surgeon"]);
    expect(proposals[1].attributes).toMatchObject(["sister", "surgeon"].map((value) => ({ entity: "Dewi", value })));
  });

  test.each([
    ["I enjoy durian", "I really love durian", "restates"],
    ["I enjoy durian", "I can't stand durian now", "set"],
    ["I work at Kopi Lestari", "I joined Batik Nusa", "set"],
    ["I own a kayak", "Please forget my kayak", "clear"],
    ["I enjoy durian", "I enjoy mango", undefined],
    ["My friend is Ana", "My friend is Budi", undefined],
    ["Invoice 5531 is paid", "Invoice 5532 is paid", undefined],
  ])("knowing %j, %j is consolidated by rule: %s", async (known, said, expected) => {
    const { proposals } = await learnFrom([said], gullible(), { facts: [known], similarity: 0.99 });
    const claim = proposals.find(({ target }) => target.id);
    expect(claim?.restates ? "restates" : claim?.op).toBe(expected);
  });
});

test("a small model's summary cites the sentence that a point chose", async () => {
  const model = gullible({ points: { points: ["The user's kettle leaks", "The user got a refund"] } });
  const { proposals, rejected } = await summarize({
    model,
    session: "s",
    rolling: false,
    events: eventsOf(["Hi. My kettle leaks."]),
  });
  expect(proposals).toMatchObject([{ fragment: ["User: My kettle leaks."], quotes: [{ start: 4, end: 20 }] }]);
  expect(rejected).toHaveLength(1);
});
