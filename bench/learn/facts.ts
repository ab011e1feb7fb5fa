import { baselineFacts, baselinePair } from "./baseline.ts";
import { asEvents, metered, type Row, type Run, ratio, unlessBadReply, withScope } from "./harness.ts";
import { sample } from "./sample.ts";

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export async function benchFacts({ model, data, size, split }: Run): Promise<Row[]> {
  const items = sample(data.items, size, split);
  const score = (system: string, extract: (turns) => Promise<string[]>) =>
    metered(system, model, async () => {
      const count = { found: 0, facts: 0, words: 0, said: 0 };
      for (const item of items) {
        const facts = await extract(item.turns);
        count.found += Number(
          facts.some((fact) => wordsOf(fact).join(" ").includes(wordsOf(item.facts[0].object).join(" "))),
        );
        count.facts += facts.length;
        count.words += facts.flatMap(wordsOf).length;
        count.said += wordsOf(item.turns[0].text).length;
      }
      return {
        utterances: items.length,
        recall: ratio(count.found, items.length),
        "words a fact": ratio(count.words, count.facts),
        "words an utterance": ratio(count.said, items.length),
      };
    });
  const ingat = (turns) =>
    withScope(model, { learning: { entities: false } }, async (scope) => {
      const learned = await scope.remember(asEvents(turns)).catch(unlessBadReply);
      return learned?.changes.map(({ memory }) => memory.text) ?? [];
    });
  return [await score("Ingat", ingat), await score("baseline", ([{ text }]) => baselineFacts(model, text))];
}

const verdicts = { entailed: "known", contradicts: "conflict", neutral: "new" };

export async function benchPairs({ model, data, size, split }: Run): Promise<Row[]> {
  const items = sample(data.items, size, split);
  const score = (system: string, judge: (known: string, incoming: string) => Promise<string>) =>
    metered(system, model, async () => {
      const pairs = [];
      for (const { known, incoming, label } of items)
        pairs.push({ wanted: verdicts[label], given: await judge(known, incoming) });
      const count = (wanted?: string, given?: string) =>
        pairs.filter((pair) => pair.wanted === (wanted ?? pair.wanted) && pair.given === (given ?? pair.given)).length;
      const scores = Object.values(verdicts).map(
        (kind) => (2 * count(kind, kind)) / (count(kind) + count(undefined, kind) || 1),
      );
      return {
        pairs: pairs.length,
        accuracy: ratio(pairs.filter(({ wanted, given }) => wanted === given).length, pairs.length),
        "macro-F1": ratio(
          scores.reduce((sum, one) => sum + one),
          scores.length,
        ),
        "conflicts taken as known": `${ratio(count("conflict", "known"), count("conflict"))} of ${count("conflict")}`,
      };
    });
  const ingat = (known: string, incoming: string) =>
    withScope(model, {}, async (scope) => {
      const { id } = await scope.memories.create(known);
      await scope.remember(incoming, { learn: { verbatim: true } }).catch(unlessBadReply);
      const revisions = await scope.history({ memory: id });
      if (revisions.length === 1) return "new";
      // A restatement leaves the first claim standing; a replacement makes it history.
      return revisions.every(({ current }) => current) ? "known" : "conflict";
    });
  return [
    await score("Ingat", ingat),
    await score("baseline", (known, incoming) => baselinePair(model, known, incoming)),
  ];
}
