import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { jsonApi } from "./loopback.ts";
import { filledProfile, quickStart, rightReplies } from "./quick-start.ts";

const anthropicMessage = (part) => ({
  type: "message",
  content: [part],
  stop_reason: "end_turn",
  usage: { input_tokens: 0, output_tokens: 0 },
});
const ifStrict = ({ strict, schema }) => (strict ? schema : undefined);

/** For each API: its real provider, where its request holds the schema that it enforces, and its reply. */
const apis = {
  "OpenAI's responses": {
    model: (settings) => createOpenAI(settings).responses("gpt-5-mini"),
    schema: (body) => ifStrict(body.text.format),
    reply: (text) => ({
      output: [
        { type: "message", role: "assistant", id: "1", content: [{ type: "output_text", text, annotations: [] }] },
      ],
      usage: { input_tokens: 0, output_tokens: 0 },
    }),
  },
  "OpenAI's chat": {
    model: (settings) => createOpenAI(settings).chat("gpt-4.1-mini"),
    schema: (body) => ifStrict(body.response_format.json_schema),
    reply: (content) => ({ choices: [{ index: 0, message: { content }, finish_reason: "stop" }] }),
  },
  "Anthropic's structured output": {
    model: (settings) => createAnthropic(settings)("claude-haiku-4-5"),
    schema: (body) => body.output_config.format.schema,
    reply: (text) => anthropicMessage({ type: "text", text }),
  },
  "Anthropic's tool for JSON": {
    model: (settings) => createAnthropic(settings)("claude-3-haiku-20240307"),
    schema: (body) => body.tools[0].input_schema,
    reply: (text) => anthropicMessage({ type: "tool_use", id: "1", name: "json", input: JSON.parse(text) }),
  },
  Gemini: {
    model: (settings) => createGoogleGenerativeAI(settings)("gemini-2.5-flash"),
    schema: (body) => body.generationConfig.responseSchema,
    reply: (text) => ({ candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason: "STOP" }] }),
  },
};

/** A schema as a decoder reads it: a key that is not listed cannot be said, nor can a value with no type. */
function asEnforced(schema) {
  if (schema?.anyOf) return { anyOf: schema.anyOf.map(asEnforced) };
  if (!schema?.type) return false;
  if (schema.type === "array") return { ...schema, items: asEnforced(schema.items) };
  if (schema.type !== "object") return schema;
  const properties = Object.entries(schema.properties ?? {}).map(([key, child]) => [key, asEnforced(child)]);
  return { ...schema, properties: Object.fromEntries(properties), additionalProperties: false };
}

test.each(Object.entries(apis))("the quick start fills the profile through %s", async (_, api) => {
  const exchanges = await rightReplies();
  const { url, requests } = await jsonApi((body, nth) => {
    const { reply } = exchanges[nth - 1];
    const sayable = new Ajv().validate(asEnforced(api.schema(body)), JSON.parse(reply));
    return { body: api.reply(sayable ? reply : "{}") };
  });
  expect(await quickStart(api.model({ baseURL: url, apiKey: "unused" }))).toEqual(filledProfile);
  expect(requests).toHaveLength(exchanges.length);
});
