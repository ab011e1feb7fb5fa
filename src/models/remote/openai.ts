import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import type { EmbedderSource } from "../embedder-runtime.ts";
import type { Endpoint } from "../options.ts";
import { proxiedFetch, reasonOf } from "../proxy.ts";
import { retryAfterOf } from "../retry-after.ts";
import type { ChatCall, ChatProvider, Completion } from "./chat.ts";
import { remoteEmbedder } from "./embeddings.ts";
import { ConnectionFault, ProviderFault } from "./faults.ts";
import { isStrict } from "./strict.ts";

const tokens = z.number().nonnegative().optional().catch(undefined);

const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z
    .object({
      content: z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]).nullish(),
      refusal: z.string().nullish(),
      reasoning: z.unknown().optional(),
      reasoning_content: z.unknown().optional(),
    })
    .nullish(),
});

const chatReply = z.object({
  system_fingerprint: z.unknown().optional(),
  choices: z.tuple([choice], z.unknown()),
  usage: z
    .object({
      prompt_tokens: tokens,
      completion_tokens: tokens,
      total_tokens: tokens,
      completion_tokens_details: z.object({ reasoning_tokens: tokens }).nullish(),
    })
    .nullish(),
});

const embeddingsReply = z.object({ data: z.array(z.object({ index: z.number().default(0), embedding: z.unknown() })) });

/** A model with one fixed width may refuse to be asked for that width, and Voyage refuses to be asked for floats. */
const refusable = [
  ["dimensions", /dimensions|matryoshka/i],
  ["encoding_format", /encoding_format/],
] as const;

const endings = new Map<unknown, Completion["ending"]>([
  ["length", "length"],
  ["model_length", "length"],
  ["max_tokens", "length"],
  ["content_filter", "refusal"],
  ["error", "error"],
  ["abort", "error"],
  ["insufficient_system_resource", "error"],
]);

export function endpointChat(endpoint: Endpoint): ChatProvider {
  const { post, ...names } = route(endpoint, "chat/completions", chatReply);
  return {
    ...names,
    complete: async (call, signal) => completionOf(await post({ model: endpoint.name, ...chatBody(call) }, signal)),
  };
}

export function endpointEmbedder(endpoint: Endpoint & { dimensions?: number }): EmbedderSource {
  const { name: model, dimensions, timeoutMs } = endpoint;
  const { post, ...names } = route(endpoint, "embeddings", embeddingsReply);
  const optional: Record<string, unknown> = { encoding_format: "float", dimensions };

  async function embed(input: string[], signal: AbortSignal): Promise<unknown[]> {
    const asked = { ...optional };
    try {
      const { data } = await post({ model, input, ...asked }, signal);
      return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
    } catch (error) {
      const said = error instanceof ProviderFault ? error.message : "";
      const refused = refusable.find(([parameter, words]) => asked[parameter] !== undefined && words.test(said));
      if (!refused) throw error;
      delete optional[refused[0]];
      return embed(input, signal);
    }
  }

  // 64 windows stay under OpenAI's 2,048 inputs and 300,000 tokens a request, and Gemini's 100 inputs.
  return {
    ...remoteEmbedder(model, { ...names, timeoutMs, batchSize: 64, embed: (texts, _, signal) => embed(texts, signal) }),
    dimensions,
  };
}

function chatBody({ task, messages, schema, maxTokens, dialect }: ChatCall) {
  const formats = {
    json_schema: {
      type: "json_schema",
      json_schema: { name: task.replace(/\W/g, "_"), schema, strict: isStrict(schema) },
    },
    json_object: { type: "json_object" },
    prompt: undefined,
  };
  return {
    messages,
    [dialect.limitName]: maxTokens,
    temperature: dialect.temperature ? 0 : undefined,
    response_format: schema && formats[dialect.format],
  };
}

function completionOf({ choices, usage, system_fingerprint }: z.output<typeof chatReply>): Completion {
  const [{ message, finish_reason }] = choices;
  const content = message?.content ?? "";
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens = 0 } = usage ?? {};
  // Gemini counts reasoning in the total alone.
  const unlisted = inputTokens !== undefined && total_tokens > inputTokens + (outputTokens ?? 0);
  const thoughts = message?.reasoning || message?.reasoning_content || parts.some(({ type }) => type === "thinking");
  return {
    text: parts.map(({ type, text }) => (type === "text" ? text : "")).join(""),
    // Gemini adds the cause, as in "content_filter: RECITATION".
    ending: message?.refusal ? "refusal" : (endings.get(finish_reason?.split(":")[0]) ?? "stop"),
    reasoned: Boolean(thoughts || usage?.completion_tokens_details?.reasoning_tokens || unlisted),
    inputTokens,
    outputTokens,
    ollama: system_fingerprint === "fp_ollama",
  };
}

function route<Reply>(endpoint: Endpoint, path: string, replyShape: z.ZodType<Reply>) {
  const url = new URL(endpoint.url);
  url.pathname = `${url.pathname.replace(/(\/chat\/completions|\/embeddings)?\/*$/, "")}/${path}`;
  const name = url.origin + url.pathname;
  const headers = new Headers({ "content-type": "application/json" });
  if (endpoint.apiKey) headers.set("authorization", `Bearer ${endpoint.apiKey}`);
  for (const [header, value] of Object.entries(endpoint.headers ?? {})) headers.set(header, value);

  async function post(body: object, signal: AbortSignal): Promise<Reply> {
    let response: Response;
    let text: string;
    try {
      response = await proxiedFetch(url, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
        redirect: "manual",
        signal,
      });
      text = await response.text();
    } catch (error) {
      throw new ConnectionFault(`${reasonOf(error)}. Check that it is running`);
    }
    const { status } = response;
    if (status >= 300 && status < 400) {
      const advice =
        "which is not followed, since the key and the text would go with it. Set url to the final address.";
      throw new IngatError("model_refused", `${name} answered with a redirect (${status}), ${advice}`);
    }
    const json = parseJson(text);
    const wait = () => retryAfterOf(response.headers, text);
    if (!response.ok) throw new ProviderFault(errorText(json) || text, status, wait());
    const reply = replyShape.safeParse(json);
    if (reply.success) return reply.data;
    // Gateways that have already sent a 200 put the failure in the body.
    if (isJsonObject(json) && json.error) {
      const code = isJsonObject(json.error) ? Number(json.error.code) : 0;
      throw new ProviderFault(errorText(json), code >= 400 && code < 600 ? code : 502, wait());
    }
    throw new IngatError(
      "bad_model_reply",
      `${name} did not answer in OpenAI's format. Check that the URL ends in /v1.`,
    );
  }

  return { name, post, secrets: [endpoint.apiKey ?? "", ...Object.values(endpoint.headers ?? {}), url.search] };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads `{ error: { message } }` (OpenAI, llama.cpp), `{ error }` (Ollama), `{ message }` or `{ detail }` (vLLM), or a list of one (Gemini). */
function errorText(body: unknown): string {
  if (typeof body === "string") return body;
  if (Array.isArray(body)) return errorText(body[0]);
  if (!isJsonObject(body)) return "";
  const own = [body.message, body.msg, body.code, body.param].filter((part) => part && typeof part === "string");
  return errorText(body.error ?? body.detail) || own.join(" ");
}
