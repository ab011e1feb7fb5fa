// What archiving a session's turns behind its summary costs in recall.
import { parseArgs } from "node:util";
import { openMemory } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { eventOf, readItems, share } from "../recall/sets.ts";

const { values: flags } = parseArgs({
  options: {
    data: { type: "string" },
    sets: { type: "string", default: "locomo,realtalk" },
    // How many conversations of each set.
    conversations: { type: "string", default: "Infinity" },
    // An OpenAI-compatible endpoint that writes the summaries, in place of the stand-in.
    "model-url": { type: "string" },
    "model-name": { type: "string" },
  },
});

const longestFirst = (a, b) => b.text.length - a.text.length;

/** Needs no model: a session's points are its five longest turns, each cut to 200 characters. */
const standIn = scriptedModel(({ messages }) => {
  const { messages: turns, items, points: offered } = JSON.parse(messages.at(-1).content);
  // Its points are quotes, so it stands by them when asked.
  if (items) return JSON.stringify({ answers: items.map(({ n }) => ({ n, confirmed: true })) });
  if (offered)
    return JSON.stringify({
      keep: offered
        .toSorted(longestFirst)
        .slice(0, 5)
        .map(({ n }) => n),
    });
  const longest = turns.toSorted(longestFirst).slice(0, 5);
  const points = longest.map(({ n, text }) => {
    const opening = text.length > 200 ? text.slice(0, 200).replace(/\s\S*$/, "") : text;
    return { text: opening, quotes: [{ n, text: opening }] };
  });
  return JSON.stringify({ points });
});
const model = flags["model-url"] ? { url: flags["model-url"], name: flags["model-name"] } : standIn;

async function measure(item, note) {
  const memory = await openMemory({ store: ":memory:", model, embedder: false, worker: false });
  await memory.configure({ learning: { facts: false } });
  const scope = memory.scope({ conversation: item.id });
  const events = item.turns.map(eventOf);
  await scope.record(events);
  const quoted = new Map();
  const ask = async (options, measures) => {
    for (const question of item.questions) {
      const hits = await scope.search(question.text, { limit: 10, ...options });
      for (const [name, turnsOf] of Object.entries(measures))
        note(
          name,
          share(
            question,
            hits.flatMap(turnsOf).map((id) => ({ id })),
          ),
        );
    }
  };
  const cited = (hit) => quoted.get(hit.id) ?? [hit.id];
  const opened = (hit) =>
    hit.kind === "summary" ? events.filter(({ session }) => session === hit.session).map(({ id }) => id) : [hit.id];

  await ask({}, { "before ending": cited });
  for (const id of new Set(events.map(({ session }) => session))) {
    await scope.session(id).end({ wait: true });
    const summary = await scope.session(id).summary();
    const [revision] = summary ? await scope.history({ memory: summary.id }) : [];
    if (revision)
      quoted.set(
        summary.id,
        revision.quotes.map(({ event }) => event),
      );
  }
  await ask({}, { "archived: quoted by a summary": cited, "archived: in a summary's session": opened });
  await ask({ archived: true, kinds: ["event"] }, { "archived: searched on request": cited });
  await memory.close();
}

const results = {};
for (const set of flags.sets.split(",")) {
  const shares = {};
  const note = (name, value) => {
    shares[name] ??= [];
    shares[name].push(value);
  };
  for (const item of readItems(set, "all", flags.data).slice(0, Number(flags.conversations))) await measure(item, note);
  for (const [name, values] of Object.entries(shares)) {
    results[name] ??= {};
    results[name][set] = Math.round((1000 * values.reduce((a, b) => a + b)) / values.length) / 10;
  }
}
console.log("Share of the evidence found by the top 10, in percent, by keyword alone");
console.table(results);
