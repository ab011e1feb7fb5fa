import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { IngatError } from "../../src/core/errors.ts";
import { readReply } from "../../src/learn/reply.ts";
import { learnFrom } from "./support.ts";

const read = (text) => readReply(text, ["facts"]);
const facts = [{ text: "I use ```js fences``` and {braces}", quotes: ['a "quoted" \\ word'] }];
const json = JSON.stringify({ facts });

describe("reading a reply", () => {
  test.each([
    ["bare", json],
    ["in a fence", `\`\`\`json\n${json}\n\`\`\``],
    ["after prose with braces", `Notes {draft}:\n${json}\nDone }`],
    ["after an unclosed brace", `Notes {draft:\n${json}`],
    ["after reasoning", `<think>maybe {"facts": [</think>${json}`],
    ["before an empty example", `${json} With nothing to report I would say {"facts": []}`],
    ["after a draft", `{"facts": []} On second thoughts: ${json}`],
  ])("finds the JSON %s", (_, text) => expect(read(text)).toEqual({ facts }));

  test("an empty object is an answer", () => expect(read(" { }\n")).toEqual({}));

  test("a reply cut off at any point fails, and the message holds none of it", () => {
    for (let length = 0; length < json.length; length++) {
      expect(() => read(json.slice(0, length))).toThrow(
        /^The model's reply (was cut off|holds no JSON object of the form asked for)\.$/,
      );
    }
  });

  test.each([
    "Nothing to report.",
    '{"memories": []}',
    '{"facts": [], "Facts": [{"text": "x"}]}',
    '{"facts": [1,]}',
    "<think>hm",
    `{"facts":${"[".repeat(9000)}`,
  ])("an unreadable reply is a failure, not an empty result (%#)", (text) =>
    expect(() => read(text)).toThrow(expect.objectContaining({ code: "bad_model_reply" })),
  );

  test("whatever a model replies, only our own errors come out, and nothing unsaid is kept", async () => {
    const said = "I own a kayak. I live in Lyon.";
    const word = fc.constantFrom(
      "kayak",
      "Lyon",
      "p.city",
      "p.pets",
      "p.home",
      "set",
      "add",
      "remove",
      "clear",
      "__proto__",
      "",
      said,
    );
    const any = fc.oneof(word, word, fc.jsonValue({ maxDepth: 2 }));
    const quotes = fc.oneof(fc.constant([said]), fc.constant([said]), fc.array(fc.record({ n: any, text: any })), any);
    const item = fc.record(
      {
        quotes,
        text: any,
        field: word,
        op: word,
        value: any,
        entity: any,
        key: word,
        attributes: any,
        on: any,
        until: any,
        cues: any,
        changes: any,
        uses: any,
        standing: any,
      },
      { requiredKeys: ["quotes"] },
    );
    const list = fc.oneof({ weight: 9, arbitrary: fc.array(item, { maxLength: 4 }) }, any);
    const shaped = fc
      .record({ facts: list, retractions: list, attributes: list, profile: list })
      .map((reply) => JSON.stringify(reply));
    const damaged = fc
      .tuple(shaped, fc.nat(400), fc.string())
      .map(([text, at, noise]) => text.slice(0, at) + noise + text.slice(at + 3));
    const fields = { city: { type: "string" }, pets: { type: "array" }, home: { type: "object" } };
    let kept = 0;
    await fc.assert(
      fc.asyncProperty(fc.oneof(shaped, shaped, damaged, fc.string({ unit: "binary" })), async (reply) => {
        const result = await learnFrom([said], [{ when: "", reply, confirms: true }], {
          fields,
          facts: ["I swim"],
        }).catch((error) => error);
        if (result instanceof Error)
          return void expect(result).toSatisfy(
            (error) => error instanceof IngatError && error.code === "bad_model_reply",
          );
        for (const fragment of result.kept.filter((value) => typeof value === "string")) {
          expect(fragment).toMatch(/kayak|lyon|\b(i|a|in)\b/i);
          kept++;
        }
      }),
      { seed: 4, numRuns: 400 },
    );
    expect(kept).toBeGreaterThan(10);
  });
});
