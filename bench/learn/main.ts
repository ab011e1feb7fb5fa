import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { resolveModel } from "../../src/models/index.ts";
import { cacheFolder } from "../../src/models/local/cache.ts";
import { readDataSet } from "../support/data.ts";
import { benchYears } from "../years/score.ts";
import { cachedModel } from "./cached-model.ts";
import { benchFacts, benchPairs } from "./facts.ts";
import { benchProfiles } from "./profiles.ts";
import { benchStories } from "./stories/score.ts";
import { benchSummaries } from "./summaries.ts";
import { benchTokens } from "./tokens.ts";

const benches = {
  stories: { size: Infinity, run: benchStories },
  years: { size: Infinity, run: benchYears },
  tokens: { size: 200, run: benchTokens },
  sgd: { set: "sgd", size: 30, run: benchProfiles },
  "cod-id": { set: "cod-id", size: 3, run: benchProfiles },
  "risawoz-fr": { set: "risawoz-fr", size: 2, run: benchProfiles },
  personaext: { set: "personaext", size: 20, run: benchFacts },
  indonli: { set: "indonli", size: 18, run: benchPairs },
  summaries: { set: "sgd", size: 10, run: benchSummaries },
};

const usage = `Usage: npm run bench:learn -- [${Object.keys(benches).join(" | ")}]... [options]
  --size N        items from each set; the defaults suit the local model
  --tune          use the items set aside for tuning
  --model-url URL --model-name NAME   an endpoint, as with INGAT_MODEL_*; otherwise the local model
  --model-module FILE   a module whose default export is a model, such as one of the AI SDK
  --parallel N    dialogues or stories in progress at once; 1 by default
  --data DIR      the evaluation sets
  --cache DIR     where replies are kept, so that a stopped run resumes`;

async function main() {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      size: text,
      tune: flag,
      "model-url": text,
      "model-name": text,
      "model-module": text,
      parallel: text,
      data: text,
      cache: text,
      help: flag,
    },
  });
  if (values.help) return console.log(usage);
  const names = positionals.length ? positionals : Object.keys(benches);
  if (
    !names.every((name) => Object.hasOwn(benches, name)) ||
    ![values.size, values.parallel].every((n) => /^[1-9]\d*$/.test(n ?? "1"))
  )
    throw new Error(usage);

  const { "model-url": url, "model-name": name } = values;
  const endpoint = url || name ? { url, name, apiKey: process.env.INGAT_MODEL_API_KEY } : undefined;
  const module = values["model-module"] && (await import(pathToFileURL(resolve(values["model-module"])).href));
  const source = resolveModel(module ? module.default : endpoint) ?? resolveModel("local");
  const model = cachedModel(source, values.cache ?? join(cacheFolder(), "..", "bench-replies"));
  try {
    for (const name of names) {
      const { set, size, run } = benches[name];
      const split = values.tune ? "tune" : "report";
      console.log(`\n${name}, ${split} sample, ${model.id}`);
      const rows = await run({
        model,
        split,
        size: Number(values.size ?? size),
        parallel: Number(values.parallel ?? 1),
        data: set && readDataSet(set, values.data),
      });
      console.table(Object.fromEntries(rows.map(({ system, ...figures }) => [system, figures])));
    }
  } finally {
    await source.close?.();
  }
}

await main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
