// Builds the Next.js example, and runs only its traced files on PostgreSQL with scripted hosted models.
import "./support/no-tracing.ts";
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openMemory } from "ingat";
import { startEndpoint } from "./support/endpoint.ts";
import { profiles } from "./support/memory.ts";
import { freePort, run, start, until } from "./support/processes.ts";

const store = process.env.INGAT_TEST_POSTGRES;
assert.ok(store, "Set INGAT_TEST_POSTGRES to the URL of a PostgreSQL with pgvector.");

await run(["node_modules/.bin/next", "build", "nextjs"]);
const bundle = mkdtempSync(join(tmpdir(), "ingat-nextjs-"));
process.once("exit", () => rmSync(bundle, { recursive: true, force: true }));
// Away from node_modules, a file that tracing missed is missing.
cpSync("nextjs/.next/standalone", bundle, { recursive: true, verbatimSymlinks: true });
const local = /onnxruntime|node-llama-cpp|@photostructure|sqlite.*\.node$|\.(onnx|gguf)$/;
assert.deepEqual(
  readdirSync(bundle, { recursive: true, encoding: "utf8" }).filter((file) => local.test(file)),
  [],
);

const [endpoint, port, secret] = [await startEndpoint(), await freePort(), crypto.randomUUID()];
const schema = "ingat_nextjs_example";

// With no model, this handle can only watch: whatever is learned, the routes learned.
const admin = await openMemory({ store, postgresSchema: schema, model: false, embedder: false, worker: false });
await admin.banks.delete("default");
const watcher = await admin.banks.open("default", { profiles });

const server = start([join(bundle, "nextjs/server.js")], {
  HOSTNAME: "127.0.0.1",
  PORT: port,
  DATABASE_URL: store,
  DATABASE_SCHEMA: schema,
  MODELS_URL: endpoint,
  CHAT_MODEL: "chat",
  LEARNING_MODEL: "learner",
  EMBEDDING_MODEL: "embedder",
  CRON_SECRET: secret,
});
const api = `http://127.0.0.1:${port}/api`;
await until("Next.js answers", async () => (await fetch(`${api}/maintain`)).status === 401);

async function ask(user: string, conversation: string, content: string) {
  const body = JSON.stringify({ conversation, messages: [{ role: "user", content }] });
  const response = await fetch(`${api}/chat`, { method: "POST", headers: { "x-user-id": user }, body });
  return ((await response.json()) as { text: string }).text;
}

const cityOf = async (user: string) => (await watcher.scope({ user_id: user }).profile("user")).city;
await watcher.scope({ user_id: "bo" }).record("I live in Lyon.", { learn: { flush: "now" } });

assert.equal(await ask("ana", "first", "I live in Lyon."), "Good to know.");
await until("the route has settled its scope", () => cityOf("ana"));
assert.equal(await ask("ana", "second", "Where should I eat?"), "Try the old town of Lyon.");
assert.equal(await cityOf("bo"), undefined);

const maintained = await fetch(`${api}/maintain`, { headers: { authorization: `Bearer ${secret}` } });
console.log(await maintained.json());
assert.equal(await cityOf("bo"), "Lyon");

server.kill();
await watcher.close();
