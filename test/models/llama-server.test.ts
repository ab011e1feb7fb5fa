import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { resolveEmbedder, resolveModel } from "../../src/models/index.ts";
import { resolveWeights, tinyCheckpoint } from "../../src/models/local/weights.ts";
import { needs, needsModels } from "../support/needs.ts";
import { freePort } from "./loopback.ts";

const binary = needs("INGAT_TEST_LLAMA_SERVER", "Set it to the path of llama.cpp's llama-server.");
const ask = (content, more) => ({ task: "test", messages: [{ role: "user", content }], maxTokens: 60, ...more });

describe.skipIf(!needsModels() || !binary)("llama-server with the converted 135M model", () => {
  let server = null;
  let weights = null;
  let endpoint = null;

  beforeAll(async () => {
    weights = await resolveWeights(tinyCheckpoint);
    const port = await freePort();
    endpoint = { url: `http://127.0.0.1:${port}/v1`, name: "tiny", apiKey: "open-sesame" };
    const flags = `--offline --host 127.0.0.1 --port ${port} --api-key open-sesame -c 512 -np 1 -t 1 --embeddings --pooling mean`;
    server = spawn(binary, ["-m", weights.path, ...flags.split(" ")], { stdio: "ignore" });
    await vi.waitFor(async () => expect((await fetch(`http://127.0.0.1:${port}/health`)).ok).toBe(true), 60_000);
  }, 600_000);

  afterAll(async () => {
    if (server?.kill()) await once(server, "exit");
  });

  test("the conversion keeps the model's knowledge and chat template, and not its source", async () => {
    const { text, usage } = await resolveModel(endpoint).generate(ask("What is the capital of France?"));
    expect(text).toContain("Paris");
    expect(usage.inputTokens).toBeGreaterThan(25);
    expect(readdirSync(dirname(weights.path))).not.toContain("model.safetensors");
  });

  test("a schema is enforced", async () => {
    const schema = { type: "object", properties: { n: { const: 7 } }, required: ["n"], additionalProperties: false };
    expect(JSON.parse((await resolveModel(endpoint).generate(ask("Say hello.", { schema }))).text)).toEqual({ n: 7 });
  });

  test.each([
    ["a cut-off reply", {}, ask("Tell a long story.", { maxTokens: 3 }), "bad_model_reply"],
    ["a prompt past the window", {}, ask("word ".repeat(900)), "too_large"],
    ["a wrong key", { apiKey: "wrong" }, ask("Hello"), "model_refused"],
  ])("%s is told apart", async (_, change, request, code) => {
    await expect(resolveModel({ ...endpoint, ...change }).generate(request)).rejects.toMatchObject({ code });
  });

  test("it embeds", async () => {
    const vectors = await resolveEmbedder(endpoint).embed(["one", "two"], { purpose: "document" });
    expect(vectors.map((vector) => vector.length)).toEqual([576, 576]);
  });
});
