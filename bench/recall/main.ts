import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { benchDatabase, postgresMissing } from "../peers/database.ts";
import { mem0Installed, mem0Missing, mem0Name } from "../peers/mem0.ts";
import { textbookName } from "../peers/textbook.ts";
import { cachedEmbedder } from "./cached-embedder.ts";
import { chart } from "./chart.ts";
import { type Item, measures, readItems } from "./sets.ts";
import { ingat, mem0, type System, textbook } from "./systems.ts";

const { values: flags } = parseArgs({
  options: {
    data: { type: "string" },
    sets: { type: "string", default: Object.keys(measures).join() },
    // `tuning`, `held-out` or `all`.
    part: { type: "string", default: "all" },
    systems: { type: "string", default: "sqlite,postgres,keywords,mem0,textbook" },
    postgres: { type: "string", default: process.env.INGAT_TEST_POSTGRES ?? "" },
    // Keeps embeddings between runs. Ingat then cuts long texts by an estimate, as for any caller's embedder.
    cache: { type: "string" },
    // A cross-encoder's folder, for the system `reranked`.
    reranker: { type: "string" },
    // Asks only every nth question.
    every: { type: "string", default: "1" },
    // A JSON file that gathers the figures of several runs.
    results: { type: "string" },
    chart: { type: "string" },
  },
});

const shared = cachedEmbedder(flags.cache);
const embedder = flags.cache ? shared.embedder : undefined;
const database = flags.postgres ? await benchDatabase(flags.postgres, `ingat_bench_recall_${process.pid}`) : undefined;
const sqlName = (set: string) => set.replace("-", "_");

const systems: Record<string, { name: string; missing?: string | false; open(set: string): Promise<System> }> = {
  sqlite: { name: "Ingat, SQLite", open: () => ingat({ store: ":memory:", embedder }) },
  postgres: {
    name: "Ingat, PostgreSQL",
    missing: !database && postgresMissing,
    open: (set) => ingat({ store: database.url, postgresSchema: sqlName(set), embedder }),
  },
  keywords: { name: "Ingat, no embedder", open: () => ingat({ store: ":memory:", embedder: false }) },
  ended: { name: "Ingat, sessions ended", open: () => ingat({ store: ":memory:", embedder }, "ended") },
  aged: { name: "Ingat, 181 idle days", open: () => ingat({ store: ":memory:", embedder }, "aged") },
  reranked: {
    name: "Ingat, reranked",
    open: () => ingat({ store: ":memory:", embedder, reranker: flags.reranker ? { onnx: flags.reranker } : "local" }),
  },
  mem0: { name: mem0Name, missing: !mem0Installed && mem0Missing, open: () => mem0(shared.embedder) },
  textbook: {
    name: textbookName,
    missing: !database && postgresMissing,
    open: (set) => textbook(shared.embedder, database.url, `textbook_${sqlName(set)}`),
  },
};

async function score(system: System, set: string, items: Item[]) {
  const shares: Record<string, number[]> = {};
  for (const item of items) {
    await system.load(item);
    for (const question of item.questions.filter((_, i) => i % Number(flags.every) === 0)) {
      for (const [name, value] of Object.entries(await measures[set](item)(question, system.ask(item, question)))) {
        shares[name] ??= [];
        shares[name].push(value);
      }
    }
  }
  const percent = (values: number[]) => Math.round((1000 * values.reduce((a, b) => a + b)) / values.length) / 10;
  return Object.fromEntries(Object.entries(shares).map(([measure, values]) => [measure, percent(values)]));
}

const results = flags.results && existsSync(flags.results) ? JSON.parse(readFileSync(flags.results, "utf8")) : {};
try {
  for (const set of flags.sets.split(",")) {
    const items = readItems(set, flags.part, flags.data);
    results[set] ??= {};
    for (const key of flags.systems.split(",").filter(Boolean)) {
      if (!systems[key]) throw new Error(`Unknown system "${key}". Choose from ${Object.keys(systems).join(", ")}.`);
      const { name, missing, open } = systems[key];
      if (missing) {
        console.error(missing);
        continue;
      }
      const system = await open(set);
      results[set][name] = await score(system, set, items).finally(() => system.close());
      if (flags.results) writeFileSync(flags.results, JSON.stringify(results));
    }
    console.log(`\n${set}: share of the evidence found, in percent`);
    console.table(results[set]);
  }
  if (flags.chart) writeFileSync(flags.chart, chart(results));
} finally {
  await shared.close();
  await database?.drop();
}
