import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { type Row, type Run, withScope } from "./harness.ts";

const people = "sister brother neighbour dentist landlord cousin coach tutor niece colleague".split(" ");
const things = "garden bicycle piano kitchen boat camera workshop telescope allotment greenhouse".split(" ");
const verbs = "repaired painted sold bought borrowed insured measured photographed cleaned moved".split(" ");
const answer =
  "That makes sense. There are a few ways to go about it, and the best one depends on how much time you have. I would start with the simplest, see how it goes for a week, and then decide whether the rest is worth the trouble. Shall I write out the steps?";

const factAt = (n: number) =>
  `My ${people[n % 10]} ${verbs[Math.floor(n / 100) % 10]} the ${things[Math.floor(n / 10) % 10]}`;

/**
 * Input tokens as facts pile up, with a scripted model so that only the prompts are measured.
 * A pass is a number of exchanges, of which every other one states a new fact.
 */
export async function benchTokens({ size }: Run): Promise<Row[]> {
  const rules = Array.from({ length: size }, (_, n) => ({
    when: factAt(n),
    facts: [{ text: factAt(n), quote: factAt(n) }],
  }));
  const rows: Row[] = [];
  for (const exchanges of [1, 10]) {
    const model = scriptedModel(rules);
    const clock = manualClock("2026-01-01T09:00:00Z");
    const row = await withScope(model, { clock }, async (scope, memory) => {
      const used = async () => (await memory.status()).usage.reduce((sum, { inputTokens }) => sum + inputTokens, 0);
      const figures = {};
      let [before, passes] = [0, 0];
      for (let turn = 0; turn < size * 2; passes++) {
        const events = Array.from({ length: exchanges }, () => turn++).flatMap((at) => [
          { text: `${at % 2 ? "Thanks" : factAt(at / 2)}. What would you do next, in my place?`, session: "s" },
          { role: "assistant", text: answer, session: "s" },
        ]);
        await scope.remember(events);
        clock.advance("1h");
        if (turn % 100 !== 0) continue;
        figures[`a pass, to ${turn / 2} facts`] = Math.round(((await used()) - before) / (100 / exchanges));
        before = await used();
      }
      return { ...figures, "calls a pass": (model.calls.length / passes).toFixed(1), "in all": await used() };
    });
    rows.push({ system: `${exchanges * 2} turns a pass`, ...row });
  }
  return rows;
}
