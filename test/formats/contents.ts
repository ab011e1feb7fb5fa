import { Memory } from "../../src/api/handles/memory.ts";
import { openRuntime } from "../../src/api/open.ts";
import { createApp } from "../../src/server/app.ts";
import { hashEmbedder, manualClock } from "../../src/testing/index.ts";

export const writtenAt = "2026-01-02T00:00:00Z";
export const embedder = hashEmbedder({ dimensions: 16 });

export async function readScope(scope) {
  const pages = await Promise.all([undefined, "deleted"].map((state) => scope.memories.list({ state })));
  const memories = pages.flatMap((page) => page.items);
  const sessions = (await scope.sessions.list()).items;
  return {
    scope: scope.scope,
    profiles: await scope.profiles(),
    profilesBefore: await scope.profiles({ asOf: "2025-06-01" }),
    events: (await scope.events.list()).items,
    archived: (await scope.events.list({ archived: true })).items,
    memories,
    histories: await Promise.all(memories.map(({ id }) => scope.history({ memory: id }))),
    entities: await scope.entities.list(),
    procedures: (await scope.procedures.list()).items,
    sessions,
    transcripts: await Promise.all(sessions.map(({ id }) => scope.session(id).transcript())),
    values: await scope.values.search(),
  };
}

/** All that a store holds, as its users would read it. */
export async function readEverything(location, { key, operation }) {
  const runtime = await openRuntime({
    ...location,
    clock: manualClock(writtenAt),
    embedder,
    model: false,
    worker: false,
  });
  const banks = [];
  for (const bank of await new Memory(runtime, "default").banks.list()) {
    const memory = new Memory(runtime, bank.name);
    const scopes = await Promise.all((await memory.scopes()).map((scope) => readScope(memory.scope(scope))));
    banks.push({ ...bank, status: await memory.status(), collections: await memory.knowledge.collections(), scopes });
  }
  const document = await new Memory(runtime, "default").knowledge.get("handbook", "returns.md");
  const app = createApp(runtime);
  const get = async (path) =>
    (await app.request(`http://localhost/v1beta1/${path}`, { headers: { authorization: `Bearer ${key}` } })).json();
  const google = await Promise.all([operation, "reasoningEngines/default/sessions/google"].map(get));
  await runtime.close();
  return JSON.parse(JSON.stringify({ banks, document, google }));
}
