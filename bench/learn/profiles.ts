import { baselineProfile } from "./baseline.ts";
import { asEvents, mapInParallel, metered, type Row, type Run, ratio, unlessBadReply, withScope } from "./harness.ts";
import { inTwoParts, sampleDialogues } from "./sample.ts";

const normal = (value) =>
  String(value)
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/^[\p{P} ]+|[\p{P} ]+$/gu, "");

export function scoreProfiles(data, results: { item; profile }[]): Row {
  const count = { right: 0, filled: 0, expected: 0, whole: 0, changed: 0, changedRight: 0, free: 0, invented: 0 };
  for (const { item, profile } of results) {
    const [id] = item.schemas;
    const expected = item.expected[id] ?? {};
    const fields = Object.keys(profile);
    const right = fields.filter((field) => expected[field]?.map(normal).includes(normal(profile[field])));
    const changed = Object.keys(expected).filter((field) =>
      item.updates.some((update) => update.field === field && update.op === "change"),
    );
    const free = fields.filter((field) => !data.schemas[id].properties[field]?.enum);
    const dialogue = normal(item.turns.map(({ text }) => text).join(" "));
    count.right += right.length;
    count.filled += fields.length;
    count.expected += Object.keys(expected).length;
    count.whole += Number(right.length === fields.length && right.length === Object.keys(expected).length);
    count.changed += changed.length;
    count.changedRight += changed.filter((field) => right.includes(field)).length;
    count.free += free.length;
    count.invented += free.filter(
      (field) => !right.includes(field) && !dialogue.includes(normal(profile[field])),
    ).length;
  }
  return {
    dialogues: results.length,
    fields: count.expected,
    precision: ratio(count.right, count.filled),
    recall: ratio(count.right, count.expected),
    F1: ratio(2 * count.right, count.filled + count.expected),
    "wholly right": ratio(count.whole, results.length),
    "changed fields": `${ratio(count.changedRight, count.changed)} of ${count.changed}`,
    invented: `${ratio(count.invented, count.free)} of ${count.free}`,
  };
}

export async function benchProfiles({ model, data, size, split, parallel }: Run): Promise<Row[]> {
  const items = sampleDialogues(data, size, split);
  const score = (system: string, fill) =>
    metered(system, model, async () => {
      const results = await mapInParallel(items, parallel, async (item) => ({
        item,
        profile: await fill(data.schemas[item.schemas[0]], inTwoParts(item.turns)),
      }));
      return scoreProfiles(data, results);
    });
  const ingat = (schema, parts) =>
    withScope(model, { profiles: { bench: schema }, learning: { facts: false } }, async (scope) => {
      for (const part of parts) await scope.remember(asEvents(part)).catch(unlessBadReply);
      return scope.profile("bench");
    });
  return [
    await score("Ingat", ingat),
    await score("baseline", (schema, parts) => baselineProfile(model, schema, parts)),
  ];
}
