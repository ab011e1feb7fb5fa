import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveModel } from "../../src/models/index.ts";
import { needs, needsModels } from "../support/needs.ts";
import { freePort, scratchFolder } from "./loopback.ts";
import { parrotGguf } from "./parrot.ts";
import { filledProfile, quickStart, rightReplies } from "./quick-start.ts";

const llamaServer = needs("INGAT_TEST_LLAMA_SERVER", "Set it to the path of llama.cpp's llama-server.");
const ollama = needs("INGAT_TEST_OLLAMA", "Set it to the path of ollama.");
const contextTokens = 32_768;
const timeout = 120_000;

/** It would rather say what the schema forbids, so the profile is filled only if a grammar is at work. */
async function quickStartParrot() {
  const replies = (await rightReplies()).map(({ reply }) => reply);
  return parrotGguf(["I would rather not.", '{"unasked":true}', ...new Set(replies)]);
}

function saved(weights) {
  const path = join(scratchFolder(), "parrot.gguf");
  writeFileSync(path, weights);
  return path;
}

async function serve(binary, flags, env, readyUrl) {
  const server = spawn(binary, flags, { env, stdio: "ignore" });
  onTestFinished(async () => {
    if (server.kill()) await once(server, "exit");
  });
  await vi.waitFor(async () => expect((await fetch(readyUrl)).ok).toBe(true), 60_000);
}

async function startOllama(weights, window) {
  const origin = `http://127.0.0.1:${await freePort()}`;
  await serve(ollama, ["serve"], { HOME: scratchFolder(), OLLAMA_HOST: origin, OLLAMA_NO_CLOUD: "1" }, origin);
  const digest = `sha256:${createHash("sha256").update(weights).digest("hex")}`;
  await fetch(`${origin}/api/blobs/${digest}`, { method: "POST", body: weights });
  const parameters = { num_ctx: window, num_thread: 1 };
  // With no template, Ollama drops the system message.
  const template = "{{ .System }}\n{{ .Prompt }}";
  const model = { model: "parrot", files: { "parrot.gguf": digest }, template, parameters, stream: false };
  const created = await fetch(`${origin}/api/create`, { method: "POST", body: JSON.stringify(model) });
  expect(await created.json()).toEqual({ status: "success" });
  return { url: `${origin}/v1`, name: "parrot" };
}

test.skipIf(!llamaServer)("the quick start fills the profile through llama-server's grammar", { timeout }, async () => {
  const port = await freePort();
  const flags = `--offline --host 127.0.0.1 --port ${port} -c ${contextTokens} -np 1 -t 1 --chat-template chatml`;
  const origin = `http://127.0.0.1:${port}`;
  await serve(llamaServer, ["-m", saved(await quickStartParrot()), ...flags.split(" ")], {}, `${origin}/health`);
  expect(await quickStart({ url: `${origin}/v1`, name: "parrot", contextTokens })).toEqual(filledProfile);
});

test.skipIf(!ollama)("the quick start fills the profile through Ollama's grammar", { timeout }, async () => {
  const endpoint = await startOllama(await quickStartParrot(), contextTokens);
  expect(await quickStart({ ...endpoint, contextTokens })).toEqual(filledProfile);
});

test.skipIf(!needsModels())("the quick start fills the profile through our own grammar", { timeout }, async () => {
  expect(await quickStart({ gguf: saved(await quickStartParrot()), contextTokens })).toEqual(filledProfile);
});

test.skipIf(!ollama)("a prompt that Ollama cuts is too large, though we count it as short", { timeout }, async () => {
  const model = resolveModel(await startOllama(parrotGguf(["{}"]), 2048));
  const ask = (content) =>
    model.generate({ task: "t", messages: [{ role: "user", content }], schema: { type: "object" }, maxTokens: 9 });
  expect((await ask("मैं दिल्ली में रहती हूँ। ".repeat(10))).text).toBe("{}");
  await expect(ask("मैं दिल्ली में रहती हूँ। ".repeat(50))).rejects.toMatchObject({ code: "too_large" });
});
