// Runs the recipe against a real server. `.ci/steps/support-bot.sh` puts the generator and its Python on the PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { MockLanguageModelV3 } from "ai/test";
import { connectMemory } from "ingat/client";
import { answer, type Tenant } from "./bot.ts";
import { publishPages } from "./setup.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "ingat-support-"));
const run = (command: string, args: string[], env = {}) =>
  execFileSync(command, args, { cwd: folder, env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" }).trim();

const ingat = here("../../dist/cli/main.js");
const createKey = (...flags: string[]) => run("node", [ingat, "keys", "create", ...flags]);
const keys = {
  operator: createKey("--name", "operator"),
  acme: createKey("--name", "acme", "--scope", "tenant=acme"),
  globex: createKey("--name", "globex", "--scope", "tenant=globex"),
};

const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address() as AddressInfo;
await once(probe.close(), "close");
const url = `http://127.0.0.1:${port}`;
// With no models the server finds by keyword, which keeps this offline.
const flags = ["--port", `${port}`, "--no-model", "--no-embedder", "--log-level", "error"];
const server = spawn("node", [ingat, "serve", ...flags], { cwd: folder, stdio: "inherit" });
process.once("exit", () => {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
});
while (!(await fetch(`${url}/healthz`).catch(() => undefined))?.ok) {
  assert.equal(server.exitCode, null, "The server did not start.");
  await sleep(100);
}

const generate = ["generate", "--url", `${url}/openapi.json`, "--meta", "none", "--output-path", "ingat_client"];
run("openapi-python-client", [...generate, "--fail-on-warning"]);
const desk = (apiKey: string, ...args: string[]) =>
  run("python", [here("desk.py"), ...args], { PYTHONPATH: folder, INGAT_URL: url, INGAT_API_KEY: apiKey });

const connect = (apiKey: string) => connectMemory({ url, apiKey, onError: (error) => assert.fail(error) });
await publishPages(await connect(keys.operator));
const acme = { name: "acme", memory: await connect(keys.acme), collections: ["help", "acme"] };
const globex = { name: "globex", memory: await connect(keys.globex), collections: ["help"] };

/** Opens a ticket, and returns the prompt that the model was given. */
async function promptFor(tenant: Tenant, user: string, content: string): Promise<string> {
  const tokens = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0, text: 1, reasoning: 0 };
  const model = new MockLanguageModelV3({
    doGenerate: {
      content: [{ type: "text", text: "Let me look." }],
      finishReason: { unified: "stop", raw: "stop" },
      usage: { inputTokens: tokens, outputTokens: tokens },
      warnings: [],
    },
  });
  await answer(model, tenant, { id: crypto.randomUUID(), user, messages: [{ role: "user", content }] });
  return JSON.stringify(model.doGenerateCalls[0]?.prompt);
}

await promptFor(acme, "ana", "My kettle leaks.");
await promptFor(acme, "bo", "The kettle leaks from its base.");
await promptFor(acme, "cy", "I forgot my username.");
await promptFor(globex, "dee", "My kettle leaks too.");
assert.equal(desk(keys.acme, "acme", "who", "kettle leaks"), "ana\nbo");

const note = desk(keys.acme, "acme", "note", "ana", "The refund for order 1042 was approved.");
const prompt = await promptFor(acme, "ana", "Where is my refund?");
for (const known of [/order 1042/, /within five days/, /no fee/]) assert.match(prompt, known);

// Globex has a customer named Ana too.
const other = await promptFor(globex, "ana", "Where is my refund?");
assert.match(other, /within five days/);
assert.doesNotMatch(other, /order 1042|no fee/);
assert.throws(() => desk(keys.globex, "acme", "note", "ana", "Ana owes us."), /403/);
await assert.rejects(globex.memory.knowledge.search("refund", { collections: ["acme"] }));

assert.match(desk(keys.acme, "acme", "follow", "cursor"), new RegExp(`fact ${note}$`));
assert.equal(desk(keys.globex, "globex", "follow", "other-cursor"), "");
await acme.memory.forget({ containing: { tenant: "acme", user_id: "ana" } });
assert.match(desk(keys.acme, "acme", "follow", "cursor"), /^erased/);

console.log("The support bot and its Python service work.");
server.kill();
