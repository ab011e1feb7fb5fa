import { inspect } from "node:util";
import { createCohere } from "@ai-sdk/cohere";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { APICallError } from "@ai-sdk/provider";
import { RetryError } from "ai";
import { MockEmbeddingModelV3, MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { resolveEmbedder, resolveModel } from "../../src/models/index.ts";
import { jsonApi, rejection } from "./loopback.ts";

const schema = { type: "object" };
const messages = [
  { role: "system", content: "Reply in JSON." },
  { role: "user", content: "My badge is K-77" },
];
const request = { task: "extract", messages, schema, maxTokens: 50 };

const generated = (unified = "stop") => ({
  content: [{ type: "text", text: "{}" }],
  finishReason: { unified },
  usage: { inputTokens: { total: 20 }, outputTokens: { total: 3 } },
});
const callError = (statusCode, message, responseHeaders) =>
  new APICallError({ message, statusCode, responseHeaders, url: "", requestBodyValues: messages });

test("calls a language model as the specification says", async () => {
  const sdk = new MockLanguageModelV3({ doGenerate: generated() });
  const model = resolveModel(sdk);
  expect(model.id).toBe("mock-provider/mock-model-id");
  expect(await model.generate(request)).toEqual({ text: "{}", usage: { inputTokens: 20, outputTokens: 3 } });
  expect(sdk.doGenerateCalls[0]).toMatchObject({
    prompt: [messages[0], { role: "user", content: [{ type: "text", text: "My badge is K-77" }] }],
    maxOutputTokens: 50,
    responseFormat: { type: "json", schema },
  });
});

test("reads specification v2, leaving reasoning out", async () => {
  const model = resolveModel({
    specificationVersion: "v2",
    provider: "p",
    modelId: "m",
    doGenerate: async () => ({
      content: [{ type: "reasoning", text: "Hmm." }, ...generated().content],
      finishReason: "stop",
      usage: { inputTokens: 20, outputTokens: 3 },
    }),
  });
  expect(await model.generate(request)).toEqual({ text: "{}", usage: { inputTokens: 20, outputTokens: 3 } });
});

test.each([
  ["length", "bad_model_reply"],
  ["content-filter", "model_refused"],
  ["error", "model_unavailable"],
])("finishing with %s is %s", async (reason, code) => {
  const model = resolveModel(new MockLanguageModelV3({ doGenerate: generated(reason) }));
  await expect(model.generate(request)).rejects.toMatchObject({ code });
});

test("asks again without a schema that the provider refuses", async () => {
  const doGenerate = async ({ responseFormat }) =>
    responseFormat.schema ? Promise.reject(callError(400, "Invalid schema")) : generated();
  expect((await resolveModel(new MockLanguageModelV3({ doGenerate })).generate(request)).text).toBe("{}");
});

test("passes Retry-After on, but not the request that the SDK's error holds", async () => {
  const doGenerate = () => Promise.reject(callError(429, "Slow down", { "retry-after": "60" }));
  const error = await rejection(resolveModel(new MockLanguageModelV3({ doGenerate })).generate(request));
  expect(error).toMatchObject({ code: "model_unavailable", retryAfterMs: 60_000 });
  expect(inspect(error, { depth: 9 })).not.toContain("K-77");
});

test.each([
  ["a client's error", Object.assign(new Error("429"), { headers: new Headers({ "retry-after": "60" }) })],
  ["a wrapped one", new Error("Gateway", { cause: callError(429, "Slow down", { "retry-after": "60" }) })],
  ["the SDK's last try", new RetryError({ message: "", errors: [callError(429, "", { "retry-after": "60" })] })],
])("Retry-After in %s reaches the caller from every kind of model and embedder", async (_, error) => {
  const fail = () => Promise.reject(error);
  const documents = [["a"], { purpose: "document" }];
  const calls = [
    resolveModel({ id: "own", contextTokens: 999, small: false, generate: fail }).generate(request),
    resolveModel(new MockLanguageModelV3({ doGenerate: fail })).generate(request),
    resolveEmbedder({ id: "own", dimensions: 2, embed: fail }).embed(...documents),
    resolveEmbedder(new MockEmbeddingModelV3({ doEmbed: fail })).embed(...documents),
  ];
  for (const failure of await Promise.all(calls.map(rejection)))
    expect(failure).toMatchObject({ retryable: true, retryAfterMs: 60_000 });
});

test.each([
  [
    "Cohere",
    createCohere,
    { embeddings: { float: [[1, 0]] }, meta: { billed_units: { input_tokens: 1 } } },
    "input_type",
    ["search_document", "search_query"],
  ],
  [
    "Google",
    createGoogleGenerativeAI,
    { embedding: { values: [1, 0] } },
    "taskType",
    ["RETRIEVAL_DOCUMENT", "RETRIEVAL_QUERY"],
  ],
])("%s's embedder is told documents from queries", async (_, create, body, key, expected) => {
  const { url, requests } = await jsonApi(() => ({ body }));
  const embedder = resolveEmbedder(create({ baseURL: url, apiKey: "unused" }).embedding("m"));
  for (const purpose of ["document", "query"]) await embedder.embed(["a"], { purpose });
  expect(requests.map(({ body }) => body[key])).toEqual(expected);
});

test("an abort ends the call even when the provider ignores it", async () => {
  const model = resolveModel(new MockLanguageModelV3({ doGenerate: () => new Promise(() => {}) }));
  await expect(model.generate({ ...request, signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
    code: "aborted",
  });
});

test("an embedding model gets no more texts a call than it takes", async () => {
  const doEmbed = async ({ values }) => ({ embeddings: values.map((value) => (value === "a" ? [2, 0] : [0, 2])) });
  const sdk = new MockEmbeddingModelV3({ maxEmbeddingsPerCall: 2, doEmbed });
  const vectors = await resolveEmbedder(sdk).embed(["a", "b", "a"], { purpose: "document" });
  expect(vectors.map((vector) => vector.join())).toEqual(["1,0", "0,1", "1,0"]);
  expect(sdk.doEmbedCalls.map(({ values }) => values)).toEqual([["a", "b"], ["a"]]);
});
