// Writes the stores that a release leaves for later ones to open. Run it once, when a new format is released:
//   npx tsx test/formats/write.ts     with INGAT_TEST_POSTGRES set and pg_dump on PATH
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Banks } from "../../src/api/handles/memory.ts";
import { openRuntime } from "../../src/api/open.ts";
import { openMemory } from "../../src/index.ts";
import { createApp } from "../../src/server/app.ts";
import { createKey } from "../../src/server/keys.ts";
import { formatVersion } from "../../src/store/migrate.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { embedder, readEverything, writtenAt } from "./contents.ts";

const fixture = (name) => fileURLToPath(new URL(`fixtures/${formatVersion}-${name}`, import.meta.url));
if (existsSync(fixture("sqlite.db")))
  throw new Error(`Format ${formatVersion} has its stores, and they must never change.`);

const schema = {
  type: "object",
  properties: { city: { type: "string" }, pets: { type: "array", items: { type: "string" } } },
};
const rules = [
  { when: "Lyon", facts: ["I moved to Lyon yesterday", "I am a pilot"], profiles: { user: { city: "Lyon" } } },
  { when: "Nîmes", facts: [{ text: "I live in Nîmes now", replaces: "Lyon" }], profiles: { user: { city: "Nîmes" } } },
  { when: "Miso", profiles: { user: { pets: ["Miso"] } } },
  { when: "Dewi", entities: [{ name: "Dewi", type: "person", attributes: { job: "surgeon" } }] },
  {
    when: "peanuts",
    facts: [
      {
        text: "I am allergic to peanuts",
        standing: true,
        cues: ["restaurant"],
        attributes: [{ entity: null, key: "allergy", value: "peanuts" }],
      },
    ],
  },
  { when: "48k", facts: [{ text: "My salary is 48k", attributes: [{ entity: null, key: "salary", value: "48k" }] }] },
  { when: "forget", facts: [{ retires: "salary" }] },
  { when: "unreadable", reply: "Sorry?" },
];

async function fill(location) {
  const clock = manualClock("2026-01-01T09:00:00Z");
  const runtime = await openRuntime({
    ...location,
    clock,
    embedder,
    model: scriptedModel(rules),
    worker: false,
    onError() {},
  });
  const memory = await new Banks(runtime, "default").open("default", { profiles: { user: schema } });
  await memory.configure({
    learning: { duplicateSimilarity: 0.9 },
    retention: { revisionTtl: "9000d" },
    metadata: { team: "a" },
  });
  const ana = memory.scope({ user_id: "ana" });

  await ana.remember({
    id: "lyon",
    text: "I moved to Lyon yesterday",
    time: "2025-03-10T01:30+07:00",
    session: "old",
    metadata: { n: 1 },
  });
  await ana.remember([
    { id: "pet", text: "I adopted Miso", session: "old" },
    { id: "dewi", text: "My sister Dewi is a surgeon", session: "old" },
  ]);
  await ana.session("old").end();
  await ana.record([{ id: "secret", text: "My locker code is 7Q2K" }], { learn: false });
  await ana.forget({ events: ["secret"] });
  await ana.record({ id: "brief", text: "A note that expires" }, { ttl: "1h", learn: false });
  await ana.remember({ id: "nimes", text: "I live in Nîmes now" }, { learn: { labels: { source: "chat" } } });
  await ana.remember({ id: "pilot", text: "Lyon is lovely", time: "2024-01-01" });
  for (const text of ["I am allergic to peanuts", "My salary is 48k", "Please forget my salary"])
    await ana.remember(text);
  await ana.memories.create("I rent a flat", { endsOn: "2027-06", standing: true });
  await ana.values.put("gone", "A value that is erased");
  await ana.forget({ text: "A value that is erased" });
  await ana.session("open").append(
    [
      { id: "call", type: "tool_call", role: "assistant", payload: { name: "weather", arguments: { city: "\u0000" } } },
      { id: "result", type: "error", role: "tool", text: "Timeout" },
      { id: "decision", type: "decision", role: "assistant", speaker: "planner", text: "我的狗叫汤圆" },
    ],
    { learn: false },
  );
  await ana.session("open").setState({ step: 2 });
  await ana.entities.set("Dr Putri", { aliases: ["Doc"], attributes: { city: "Bogor" } });
  await ana.entities.merge("Dr Putri", "Dewi");
  await ana.memories.create("I drink tea", {
    id: "tea",
    topics: ["preferences"],
    metadata: { sure: true },
    ttl: "9000d",
  });
  await ana.memories.update("tea", { value: "I drink coffee" });
  await ana.memories.rollback("tea", (await ana.history({ memory: "tea" }))[1].id);
  await ana.memories.delete((await ana.memories.create("I own a kayak", { id: "kayak" })).id);
  const { id } = await ana.procedures.create({
    name: "Refund",
    when: "A refund is wanted",
    steps: ["Find the order", "Pay it back"],
  });
  await ana.procedures.outcome(id, "success");
  await ana.values.put("theme", { colour: "dark green" }, { namespace: ["settings"] });
  await memory.knowledge.add("handbook", {
    id: "returns.md",
    format: "markdown",
    text: "# Returns\n\nParcels go back within 30 days.",
    metadata: { year: 2026 },
  });
  await (await memory.banks.open("other"))
    .scope({ user_id: "ana", repo: "shop" })
    .record({ id: "apart", text: "Kept apart" }, { learn: false });

  const app = createApp(runtime);
  const post = async (path, body) =>
    (
      await app.request(`http://localhost/v1beta1/reasoningEngines/default/${path}`, {
        method: "POST",
        body: JSON.stringify(body),
      })
    ).json();
  const { name: operation } = await post("memories", {
    fact: "I cycle",
    scope: { user_id: "budi" },
    displayName: "Sport",
    metadata: { since: { timestampValue: "2020-01-01T00:00:00Z" } },
  });
  await post("sessions?sessionId=google", { userId: "budi" });

  await memory.scope({ user_id: "cara" }).record({ id: "stuck", text: "Something unreadable" });
  for (let attempt = 0; attempt < 5; attempt++) {
    await memory.settle();
    clock.advance("1h");
  }
  await memory.maintain();
  await ana.record({ id: "waiting", text: "I keep bees" });
  const { key } = await createKey(runtime.engine.store, { name: "reader", readOnly: true });
  await memory.close();
  if (clock.now() > Date.parse(writtenAt))
    throw new Error("The stores are read at an earlier time than they were written.");
  return { key, operation, contents: await readEverything(location, { key, operation }) };
}

const save = (name, expected) => writeFileSync(fixture(`${name}.json`), `${JSON.stringify(expected, null, 1)}\n`);

save("sqlite", await fill({ store: fixture("sqlite.db") }));

const written = await openMemory({
  store: fixture("sqlite.db"),
  clock: manualClock(writtenAt),
  embedder,
  model: false,
  worker: false,
});
const lines = [];
for await (const record of written.export()) lines.push(`${JSON.stringify(record)}\n`);
await written.close();
writeFileSync(fixture("export.jsonl"), lines.join(""));

const url = process.env.INGAT_TEST_POSTGRES;
save("postgres", await fill({ store: url, postgresSchema: "format_fixture" }));
const dump = execFileSync("pg_dump", ["--schema=format_fixture", "--inserts", "--no-owner", "--no-privileges", url], {
  encoding: "utf8",
});
execFileSync("psql", [url, "--quiet", "--command", "drop schema format_fixture cascade"], { stdio: "ignore" });
// Without psql's own commands and the session's settings, any client can load it into any version.
writeFileSync(fixture("postgres.sql"), dump.replace(/^(--|\\|SET |SELECT pg_catalog\.set_config).*\n/gm, ""));
