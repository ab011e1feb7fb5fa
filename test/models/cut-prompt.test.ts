import { describe, expect, onTestFinished, test } from "vitest";
import { countTokens } from "../../src/core/tokens.ts";
import { openMemory } from "../../src/index.ts";
import { resolveModel } from "../../src/models/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { jsonApi } from "./loopback.ts";

/** Like Llama 2's tokenizer, it spends a token on each byte outside ASCII. */
function tokensOf(messages) {
  const text = messages.map(({ content }) => content).join("\n");
  return countTokens(text.replace(/\P{ASCII}/gu, "")) + Buffer.byteLength(text.replace(/\p{ASCII}/gu, ""));
}

function startServer({ window, cutTo, fingerprint = "fp_ollama", written = 2, answer = () => "{}" }) {
  return jsonApi(async ({ messages, max_tokens }) => {
    const cut = tokensOf(messages) > window;
    const content = cut || max_tokens === 1 ? "{}" : await answer(messages);
    const usage = { prompt_tokens: cut ? cutTo : tokensOf(messages), completion_tokens: written };
    return { body: { choices: [{ message: { content } }], usage, system_fingerprint: fingerprint } };
  });
}

const ask = (url, content) =>
  resolveModel({ url, name: "m" }).generate({ task: "t", messages: [{ role: "user", content }], maxTokens: 500 });

describe.each([
  ["its window", { window: 4096, cutTo: 4096 }],
  ["half of its window", { window: 4096, cutTo: 2050 }],
  ["half of a window that is not the default", { window: 3000, cutTo: 1512 }],
  ["half, behind a gateway", { window: 4096, cutTo: 2051, fingerprint: null }],
])("a server that cuts a prompt to %s", (_, server) => {
  test.each([
    ["English", "word ".repeat(4200)],
    ["Hindi", "मैं दिल्ली में रहती हूँ। ".repeat(90)],
    ["Thai", "ฉันอยู่ที่เชียงใหม่ ".repeat(90)],
  ])("fails the call in %s", async (_, content) => {
    await expect(ask((await startServer(server)).url, content)).rejects.toMatchObject({ code: "too_large" });
  });
});

test("a whole prompt that happens to have the size of a cut one is accepted, and others cost one request", async () => {
  const { url, requests } = await startServer({ window: 4096, cutTo: 2050 });
  expect((await ask(url, " word".repeat(2050))).usage.inputTokens).toBe(2050);
  await ask(url, " word".repeat(2100));
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([500, 1, 500]);
});

test("a reply that pushes the prompt out of Ollama's window fails the call", async () => {
  const { url } = await startServer({ window: 4096, written: 400 });
  await expect(ask(url, " word".repeat(3900))).rejects.toMatchObject({ code: "too_large" });
});

test("twenty messages in Hindi are all learned, from smaller prompts", async () => {
  const said = Array.from(
    { length: 20 },
    (_, i) => `मेरी दुकान संख्या ${100 + i} दिल्ली के पुराने बाज़ार में है और वहाँ मसाले बिकते हैं`,
  );
  const scripted = scriptedModel(said.map((text) => ({ when: text, facts: [text] })));
  const { url, requests } = await startServer({
    window: 4096,
    cutTo: 2050,
    answer: async (messages) => (await scripted.generate({ task: "extract", messages, maxTokens: 0 })).text,
  });
  const memory = await openMemory({ store: ":memory:", model: { url, name: "m" }, embedder: false, worker: false });
  onTestFinished(() => memory.close());
  const asha = memory.scope({ user_id: "asha" });
  await asha.record(said);
  await memory.settle();
  expect(requests.some(({ body }) => tokensOf(body.messages) > 4096)).toBe(true);
  expect((await asha.memories.list({ limit: 50 })).items.map(({ text }) => text).sort()).toEqual(said);
});
