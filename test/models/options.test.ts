import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { resolveEmbedder, resolveModel, resolveReranker } from "../../src/models/index.ts";

const url = "http://localhost:11434/v1";
const invalid = (cause) => expect.objectContaining({ code: "invalid_input", message: expect.stringMatching(cause) });

beforeEach(() => {
  for (const part of ["URL", "NAME", "API_KEY", "CONTEXT_TOKENS"]) vi.stubEnv(`INGAT_MODEL_${part}`, "");
});
afterEach(() => vi.unstubAllEnvs());

test("the environment names the model when the option is left out", () => {
  expect(resolveModel(undefined)).toBeUndefined();
  vi.stubEnv("INGAT_MODEL_URL", url);
  expect(() => resolveModel(undefined)).toThrow(invalid(/INGAT_MODEL_NAME/));
  vi.stubEnv("INGAT_MODEL_NAME", "qwen3:8b");
  vi.stubEnv("INGAT_MODEL_CONTEXT_TOKENS", "16000");
  expect(resolveModel(undefined)).toMatchObject({ id: "qwen3:8b", contextTokens: 16_000 });
  expect(resolveModel(false)).toBeUndefined();
});

test("a self-hosted model gets a careful window", () => {
  expect(resolveModel({ url, name: "m" }).contextTokens).toBe(4096);
  expect(resolveModel({ url: "https://localhost/v1", name: "m" }).contextTokens).toBe(32_768);
});

test.each([
  ["llama3.2:3b", true],
  ["SmolLM2-135M-Instruct", true],
  ["Qwen2.5-0.5B", true],
  ["Qwen3-30B-A3B", false],
  ["Qwen2.5-7B-Instruct-1M", false],
  ["gpt-4o-mini", false],
  ["gpt-4o-us-east-1b", false],
  ["claude-sonnet-team-2b", false],
  ["chat-ap-southeast-2b", false],
  ["eu-west-1b/llama-3.3-70b", false],
  ["eu-west-1b/llama-3.2-3b", true],
  ["Qwen3-1.7B-Claude-distill", true],
])("%s is small: %s, unless the caller says otherwise", (name, small) => {
  expect(resolveModel({ url, name }).small).toBe(small);
  expect(resolveModel({ url, name, small: !small }).small).toBe(!small);
});

test("the local models are described without being loaded", () => {
  expect(resolveModel("local")).toMatchObject({ id: expect.stringContaining("SmolLM2-1.7B"), small: true });
  expect(resolveEmbedder(undefined)).toMatchObject({ id: "all-MiniLM-L6-v2-q8", dimensions: 384 });
  expect(resolveEmbedder(false)).toBeUndefined();
});

test.each([
  ["openai/gpt-4o", /AI SDK language model object/],
  [null, /expected/],
  [{ url }, /model\.name/],
  [{ url: "localhost:11434", name: "m" }, /model\.url/],
  [{ url: "http://ana:secret@localhost/v1", name: "m" }, /^(?!.*secret).*password/],
  [{ url, name: "m", apikey: "k" }, /apikey/],
  [{ url, name: "m", apiKey: "sec\nret" }, /^(?!.*sec).*model\.apiKey/],
  [{ gguf: "nowhere.gguf" }, /no file at .*nowhere\.gguf/],
  [{ gguf: "hf:owner/repo" }, /hf:owner\/repo\/file\.gguf/],
  [{ gguf: "hf:owner/repo/../../x.gguf" }, /hf:owner\/repo\/file\.gguf/],
  [{ specificationVersion: "v1", provider: "p", modelId: "m", doGenerate() {} }, /v2 or later/],
])("the model %j is refused with its cause", (option, cause) => {
  expect(() => resolveModel(option)).toThrow(invalid(cause));
});

test.each([
  [{ id: "e", embed() {} }, /embedder\.dimensions/],
  [{ onnx: "./nowhere" }, /neither a folder nor a hub name/],
  [{ onnx: import.meta.dirname }, /has no onnx\/model\.onnx/],
  ["remote", /expected/],
])("the embedder %j is refused with its cause", (option, cause) => {
  expect(() => resolveEmbedder(option)).toThrow(invalid(cause));
});

test("a reranker of no known kind is refused", () => {
  expect(() => resolveReranker(true)).toThrow(invalid(/reranker/));
});
