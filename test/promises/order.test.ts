import fc from "fast-check";
import { expect, it } from "vitest";
import { fold } from "../../src/core/claim.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const own = (key, value) => [{ entity: null, key, value }];
const job = (name, more) => ({
  text: `I work at ${name}`,
  replaces: "I work at",
  attributes: own("employer", name),
  ...more,
});
const story = [
  { when: "I work at Barclays", facts: [job("Barclays", { cues: ["bank"] })] },
  { when: "My salary is 48k", facts: [{ text: "My salary is 48k", attributes: own("salary", "48k") }] },
  { when: "I work at Monzo", facts: [job("Monzo", { endsOn: "2027" })] },
  { when: "Please forget my salary", facts: [{ retires: "salary" }] },
  {
    when: "I am allergic to peanuts",
    facts: [{ text: "I am allergic to peanuts", standing: true, attributes: own("allergy", "peanuts") }],
  },
  { when: "I work at Wise", facts: [job("Wise")] },
];

eachStore(
  "the order of arrival",
  ({ open }) => {
    it("changes neither facts, nor their parts and attributes, nor what is forgotten", async () => {
      const memory = await open({ model: scriptedModel(story), clock: manualClock("2026-02-01") });
      const turns = story.map(({ when }, day) => ({ text: when, time: `2026-01-1${day}` }));
      let run = 0;
      const property = fc.asyncProperty(fc.shuffledSubarray(turns, { minLength: turns.length }), async (order) => {
        const ana = memory.scope({ user_id: `ana${run++}` });
        for (const turn of order) await ana.remember(turn);
        const { items } = await ana.memories.list();
        expect(
          items.map(({ text, standing, endsOn }) => `${text}${standing ? "!" : ""}${endsOn ?? ""}`).sort(),
        ).toEqual(["I am allergic to peanuts!", "I work at Wise", "User, allergy: peanuts", "User, employer: Wise"]);
        expect(JSON.stringify([await ana.context("What was my salary?"), await ana.search("salary")])).not.toContain(
          "48k",
        );
      });
      await fc.assert(property, { seed: 3, numRuns: 12 });
    });

    it("folds each claim on top of the last as it would fold them all", async () => {
      const word = fc.constantFrom("Go", "Rust", "Zig");
      const step = fc.record({
        op: fc.constantFrom("set", "add", "remove", "clear"),
        words: fc.uniqueArray(word, { minLength: 1 }),
      });
      const model = scriptedModel(({ messages }) =>
        (JSON.parse(messages.at(-1).content).messages ?? [])
          .map(({ text }) => {
            const [op, ...value] = text.split(" ").slice(1);
            return { when: text, fields: [{ profile: "user", field: "stack", op, value }] };
          })
          .concat({ when: /./, confirms: true }),
      );
      const stack = { type: "array", items: { type: "string" } };
      const memory = await open({ model, profiles: { user: { type: "object", properties: { stack } } } });
      let [run, folded] = [0, 0];
      const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 8 }), async (steps) => {
        const ana = memory.scope({ user_id: `ana${run++}` });
        for (const { op, words } of steps) await ana.remember(`I ${op} ${words.join(" ")}`);
        const history = (await ana.history({ profile: "user", field: "stack" })).reverse();
        const claims = history.map((revision, saidAt) => ({ ...revision, saidAt, sequence: 0, ordinal: 0 }));
        const { value, holding, steps: results } = fold(claims);
        expect((await ana.profile("user")).stack).toEqual(value);
        expect(history.map(({ value, current }) => [value, current])).toEqual(
          results.map((each) => [each.value ?? null, holding.includes(each.claim)]),
        );
        folded += history.length;
      });
      await fc.assert(property, { seed: 5, numRuns: 15 });
      expect(folded).toBeGreaterThan(40);
    });
  },
  { client: false },
);
