import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { resolveModel } from "../../src/models/index.ts";
import { freePort, jsonApi, rejection } from "./loopback.ts";

const apiKey = "sk-live-4f9a8b7c6d";
const schema = { type: "object", properties: { city: { type: "string" } } };
const request = {
  task: "extract",
  messages: [
    { role: "system", content: "List what is new." },
    { role: "user", content: "Rina's locker code is 7Q2K" },
  ],
  schema,
  maxTokens: 100,
};

const says = (content, { finish_reason = "stop", usage, ...message } = {}) => ({
  body: { choices: [{ message: { content, ...message }, finish_reason }], usage },
});
const fails = (status, message, more = {}) => ({ status, body: { error: { message, ...more } } });

async function endpoint(answer, options = {}) {
  const { url, requests } = await jsonApi(answer);
  return { model: resolveModel({ url, name: "m", apiKey, ...options }), requests };
}

test("sends the key, the schema and the limit, and returns the text and usage", async () => {
  const usage = { prompt_tokens: 30, completion_tokens: 2 };
  const { model, requests } = await endpoint(() => says("{}", { usage }), { headers: { "x-team": "a" } });
  expect(await model.generate(request)).toEqual({ text: "{}", usage: { inputTokens: 30, outputTokens: 2 } });
  expect(requests[0]).toMatchObject({
    path: "/v1/chat/completions",
    headers: { authorization: `Bearer ${apiKey}`, "x-team": "a" },
    body: { model: "m", max_tokens: 100, temperature: 0, response_format: { json_schema: { schema } } },
  });
});

test.each(["/", "/chat/completions"])("a URL that ends in %s reaches the same route, with its query", async (tail) => {
  const { url, requests } = await jsonApi(() => says("{}"));
  await resolveModel({ url: `${url}${tail}?api-version=1`, name: "m" }).generate(request);
  expect(requests[0].path).toBe("/v1/chat/completions?api-version=1");
});

test("asks for strict mode only with a schema that it takes", async () => {
  const { model, requests } = await endpoint(() => says("{}"));
  const closed = { ...schema, required: ["city"], additionalProperties: false };
  for (const each of [closed, schema, { ...closed, properties: { city: {} } }])
    await model.generate({ ...request, schema: each });
  expect(requests.map(({ body }) => body.response_format.json_schema.strict)).toEqual([true, false, false]);
});

describe("what a server accepts", () => {
  test("falls from a schema to JSON mode to the prompt alone, and remembers", async () => {
    const { model, requests } = await endpoint((body) =>
      body.response_format ? fails(400, "Bad request") : says("{}"),
    );
    await model.generate(request);
    await model.generate(request);
    const formats = requests.map(({ body }) => body.response_format?.type);
    expect(formats).toEqual(["json_schema", "json_object", undefined, undefined]);
    expect(requests[1].body.messages[0].content).toContain("JSON");
  });

  test("a refusal that no fallback cures does not cost later calls their schema", async () => {
    const { model, requests } = await endpoint((_, nth) => (nth <= 3 ? fails(400, "Bad request") : says("{}")));
    await expect(model.generate(request)).rejects.toMatchObject({ code: "model_refused", retryable: false });
    await model.generate(request);
    expect(requests[3].body.response_format.type).toBe("json_schema");
  });

  test("adopts a reasoning model's parameters, and leaves it room to reason", async () => {
    const { model, requests } = await endpoint((body) => {
      if ("max_tokens" in body)
        return fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
      if ("temperature" in body) return fails(400, "Unsupported value: 'temperature' does not support 0");
      const usage = { completion_tokens_details: { reasoning_tokens: 100 } };
      return body.max_completion_tokens > 1000 ? says("{}", { usage }) : says("", { usage, finish_reason: "length" });
    });
    expect((await model.generate(request)).text).toBe("{}");
    await model.generate(request);
    expect(requests).toHaveLength(5);
    expect(requests[4].body.response_format.type).toBe("json_schema");
  });

  test.each(["Developer instruction is not enabled for models/gemma-3-27b-it", "System role not supported"])(
    "moves the instructions into the user's turn after %j",
    async (said) => {
      const { model, requests } = await endpoint(({ messages }) =>
        messages[0].role === "system" ? fails(400, said) : says("{}"),
      );
      await model.generate(request);
      await model.generate(request);
      expect(requests).toHaveLength(3);
      expect(requests[2].body).toMatchObject({
        messages: [{ role: "user", content: "List what is new.\n\nRina's locker code is 7Q2K" }],
        response_format: { type: "json_schema" },
      });
    },
  );

  test("gives the limit up when the room for reasoning overflows the window", async () => {
    const { model } = await endpoint(({ max_tokens }) => {
      if (max_tokens > 4096) return fails(400, "This model's maximum context length is 4096 tokens.");
      return max_tokens ? says("<think>Hmm", { finish_reason: "length" }) : says("<think>Hmm.</think>{}");
    });
    expect((await model.generate(request)).text).toBe("{}");
  });
});

describe("replies", () => {
  test.each([
    ['<think>Maybe {"a":1}</think>\n{"b":2}', '{"b":2}'],
    ['Maybe {"a":1}\n</think>\n\n{"b":2}', '{"b":2}'],
    ['{"b":"<think>kept</think>"}', '{"b":"<think>kept</think>"}'],
    [[{ type: "thinking" }, { type: "text", text: "{}" }], "{}"],
  ])("reasoning is left out of %j", async (content, text) => {
    const { model } = await endpoint(() => says(content));
    expect((await model.generate(request)).text).toBe(text);
  });

  test.each([
    ["cut off", says('{"a":', { finish_reason: "length" }), "bad_model_reply"],
    ["empty", says(null), "bad_model_reply"],
    ["a web page", { body: "<html></html>" }, "bad_model_reply"],
    ["without choices", { body: { choices: [] } }, "bad_model_reply"],
    ["a refusal", says(null, { refusal: "I cannot help." }), "model_refused"],
    ["filtered by Gemini", says("{}", { finish_reason: "content_filter: RECITATION" }), "model_refused"],
    ["given up by DeepSeek", says("{}", { finish_reason: "insufficient_system_resource" }), "model_unavailable"],
    ["filtered", says("{", { finish_reason: "content_filter" }), "model_refused"],
  ])("one that is %s is a failure", async (_, reply, code) => {
    const { model, requests } = await endpoint(() => reply);
    await expect(model.generate(request)).rejects.toMatchObject({ code });
    expect(requests).toHaveLength(1);
  });

  test("an input that the server cut in silence is a failure", async () => {
    const counts = [2048, 4800, 0];
    const { model } = await endpoint((_, nth) => says("{}", { usage: { prompt_tokens: counts[nth - 1] } }));
    const long = { ...request, messages: [{ role: "user", content: "word ".repeat(5000) }] };
    const cut = await rejection(model.generate(long));
    expect(cut).toMatchObject({ code: "too_large", message: expect.stringContaining("contextTokens") });
    expect((await model.generate(long)).usage.inputTokens).toBe(4800);
    expect((await model.generate(long)).usage.inputTokens).toBeGreaterThan(4900);
  });
});

describe("faults", () => {
  test.each([
    ["OpenAI's window", fails(400, "Too long.", { code: "context_length_exceeded" }), "too_large"],
    ["OpenAI's tokens a minute", fails(429, "Request too large for gpt-4o on tokens per min"), "too_large"],
    ["llama.cpp's window", fails(400, "request exceeds the available context size", { code: 400 }), "too_large"],
    ["llama.cpp's batch", fails(500, "input (612 tokens) is too large to process"), "too_large"],
    ["TGI's window", fails(422, "`inputs` tokens + `max_new_tokens` must be <= 4096"), "too_large"],
    ["vLLM's window", { status: 400, body: { object: "error", message: "maximum context length is 8" } }, "too_large"],
    ["Ollama's window", { status: 400, body: { error: "the input length exceeds the context length" } }, "too_large"],
    ["Gemini's window", { status: 400, body: [fails(400, "The input token count (9) exceeds").body] }, "too_large"],
    ["an unknown model", { status: 404, body: { error: "model 'm' not found" } }, "model_refused"],
    ["a wrong key", fails(401, "Incorrect API key"), "model_refused"],
    ["no credit", fails(429, "Check your plan.", { code: "insufficient_quota" }), "model_refused"],
    ["a filtered prompt", fails(400, "Blocked.", { code: "content_filter" }), "model_refused"],
    ["a failure inside a 200", fails(200, "No credit", { code: 402 }), "model_refused"],
  ])("%s is not asked again", async (_, reply, code) => {
    const { model, requests } = await endpoint(() => reply);
    await expect(model.generate(request)).rejects.toMatchObject({ code, retryable: false });
    expect(requests).toHaveLength(1);
  });

  test("a passing fault is tried three times in all", async () => {
    const { model, requests } = await endpoint((_, nth) => (nth <= 4 ? fails(503, "Loading model") : says("{}")));
    await expect(model.generate(request)).rejects.toMatchObject({ code: "model_unavailable", retryable: true });
    expect(requests).toHaveLength(3);
    expect((await model.generate(request)).text).toBe("{}");
  });

  test("a short Retry-After is waited out, and a long one is passed on", async () => {
    const arrivals = [];
    const { model } = await endpoint((_, nth) => {
      arrivals.push(performance.now());
      return { ...fails(429, "Slow down"), headers: { "retry-after": nth === 1 ? "1" : "90" } };
    });
    await expect(model.generate(request)).rejects.toMatchObject({ code: "model_unavailable", retryAfterMs: 90_000 });
    expect(arrivals).toHaveLength(2);
    expect(arrivals[1] - arrivals[0]).toBeGreaterThan(900);
  });

  test.each([
    ["a short wait", { ...fails(429, "Slow down"), headers: { "retry-after-ms": "20" } }, 20, 2],
    ["no wait", fails(429, "Slow down"), 10_000, 2],
    ["a wait on a 503", { ...fails(503, "Busy"), headers: { "retry-after": "60" } }, 60_000, 1],
    ["a wait inside a 200", { ...fails(200, "Busy", { code: 429 }), headers: { "retry-after": "60" } }, 60_000, 1],
    ["Gemini's wait", fails(429, "Quota", { details: [{ retryDelay: "37s" }] }), 37_000, 1],
  ])("a rate limit with %s tells the caller how long to pause", async (_, reply, retryAfterMs, calls) => {
    const { model, requests } = await endpoint(() => reply);
    await expect(model.generate(request)).rejects.toMatchObject({ code: "model_unavailable", retryAfterMs });
    expect(requests).toHaveLength(calls);
  });

  test("a server's own words come through, and its echo of plain words does not", async () => {
    const content = "The rate is high, so please try the server later. It is not for you, engineer.";
    const messages = [
      { role: "system", content: "Say what is warming." },
      { role: "user", content },
    ];
    const told = async (said) => {
      const { model } = await endpoint(() => fails(400, said));
      return (await rejection(model.generate({ ...request, messages }))).message;
    };
    for (const said of [
      "The server is overloaded, please try again later",
      "Rate limit reached for requests",
      "The engine is warming up",
    ])
      expect(await told(said)).toContain(said);
    expect(await told("Unparsable: It is not for you")).toMatch(/Unparsable: …\.$/);
  });

  test("a server that is down is named, with the cause", async () => {
    const url = `http://127.0.0.1:${await freePort()}/v1`;
    await expect(resolveModel({ url, name: "m" }).generate(request)).rejects.toThrow(/127\.0\.0\.1.*ECONNREFUSED/);
  });

  test("a server that never answers times out", async () => {
    const { model } = await endpoint(() => {}, { timeoutMs: 50 });
    await expect(model.generate(request)).rejects.toMatchObject({ code: "model_unavailable" });
  });

  test.each(["abort", "close"])("%s ends a call in flight", async (how) => {
    const { model, requests } = await endpoint(() => {});
    const caller = new AbortController();
    const failure = rejection(model.generate({ ...request, signal: caller.signal }));
    await vi.waitUntil(() => requests.length, 10_000);
    await (how === "abort" ? caller.abort() : model.close());
    expect((await failure).code).toBe("aborted");
  });

  test("a redirect is not followed", async () => {
    const elsewhere = await jsonApi(() => says("{}"));
    const { model } = await endpoint(() => ({ status: 307, headers: { location: elsewhere.url }, body: "" }));
    await expect(model.generate(request)).rejects.toThrow(/redirect/);
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([400, 401, 422])(
    "an error %i holds neither the key nor the text that the server echoes",
    async (status) => {
      const { model } = await endpoint((body) =>
        fails(status, `Unparsable: ${apiKey} ${JSON.stringify(body.messages)}`),
      );
      const error = await rejection(model.generate(request));
      expect(inspect(error, { depth: 9 })).not.toMatch(/4f9a8b7c6d|Rina|locker|7Q2K/);
      expect(error.message).toContain(status === 401 ? "apiKey" : "Unparsable");
    },
  );
});
