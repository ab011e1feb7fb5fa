import { IngatError, messageOf } from "../../core/errors.ts";
import type { EmbedderSource, Purpose } from "../embedder-runtime.ts";
import type { AiSdkEmbeddingModel, AiSdkLanguageModel } from "../options.ts";
import { retryAfterIn } from "../retry-after.ts";
import type { ChatCall, ChatProvider, Completion } from "./chat.ts";
import { remoteEmbedder } from "./embeddings.ts";
import { ProviderFault } from "./faults.ts";
import { isStrict } from "./strict.ts";

/** Specification v2 has plain numbers and a plain reason; v3 and later nest them. */
type Count = number | { total?: number; reasoning?: number } | undefined;

interface Generated {
  content: { type: string; text?: string }[];
  finishReason: string | { unified: string };
  usage?: { inputTokens: Count; outputTokens: Count; reasoningTokens?: number; cachedInputTokens?: number };
}

interface CallError {
  name?: string;
  statusCode?: number;
  data?: { error?: { code?: unknown } };
}

const endings = new Map<unknown, Completion["ending"]>([
  ["length", "length"],
  ["content-filter", "refusal"],
  ["error", "error"],
]);

export function aiSdkChat(model: AiSdkLanguageModel): ChatProvider {
  const name = `${model.provider}/${model.modelId}`;
  return {
    name,
    secrets: [],
    async complete(call, abortSignal) {
      const options = { ...callOptions(call), abortSignal } as never;
      const generated = (await asking(name, () => model.doGenerate(options))) as Generated;
      return { ...completionOf(generated), ollama: /ollama/i.test(model.provider) };
    },
  };
}

export function aiSdkEmbedder(model: AiSdkEmbeddingModel): EmbedderSource {
  const name = `${model.provider}/${model.modelId}`;
  // The id leaves out the provider, so that the same model reached by its endpoint keeps its vectors.
  return remoteEmbedder(model.modelId, {
    name,
    secrets: [],
    get batchSize() {
      return Promise.resolve(model.maxEmbeddingsPerCall).then((most) => Math.min(most || 64, 256));
    },
    async embed(values, purpose, abortSignal) {
      const providerOptions = purposeOptions(purpose);
      const reply = await asking(name, () => model.doEmbed({ values, providerOptions, abortSignal } as never));
      return (reply as { embeddings: unknown[] }).embeddings;
    },
  });
}

/** The specification has no purpose, so each provider is told in its own words, and reads only its own key. */
function purposeOptions(purpose: Purpose) {
  const query = purpose === "query";
  const inputType = `search_${purpose}`;
  const taskType = query ? "RETRIEVAL_QUERY" : "RETRIEVAL_DOCUMENT";
  return {
    cohere: { inputType },
    bedrock: { inputType, embeddingPurpose: query ? "GENERIC_RETRIEVAL" : "GENERIC_INDEX" },
    google: { taskType },
    vertex: { taskType },
    voyage: { inputType: purpose },
  };
}

function callOptions({ task, messages, schema, maxTokens, dialect }: ChatCall) {
  const formats = {
    json_schema: { type: "json", schema, name: task.replace(/\W/g, "_") },
    json_object: { type: "json" },
    prompt: undefined,
  };
  return {
    prompt: messages.map(({ role, content }) => ({
      role,
      content: role === "system" ? content : [{ type: "text", text: content }],
    })),
    maxOutputTokens: maxTokens,
    temperature: dialect.temperature ? 0 : undefined,
    responseFormat: schema && formats[dialect.format],
    providerOptions: { openai: { strictJsonSchema: isStrict(schema) } },
  };
}

function completionOf({ content, finishReason, usage }: Generated): Omit<Completion, "ollama"> {
  const { inputTokens, outputTokens, reasoningTokens, cachedInputTokens = 0 } = usage ?? {};
  const reasoning = typeof outputTokens === "object" ? outputTokens?.reasoning : reasoningTokens;
  return {
    text: content.map(({ type, text }) => (type === "text" ? text : "")).join(""),
    ending: endings.get(typeof finishReason === "string" ? finishReason : finishReason.unified) ?? "stop",
    reasoned: Boolean(reasoning) || content.some(({ type }) => type === "reasoning"),
    // Under v2 some providers count cached tokens apart, which would look like a cut prompt.
    inputTokens:
      typeof inputTokens === "number"
        ? inputTokens + (cachedInputTokens > inputTokens ? cachedInputTokens : 0)
        : inputTokens?.total,
    outputTokens: typeof outputTokens === "number" ? outputTokens : outputTokens?.total,
  };
}

/** The SDK's errors hold the whole request, so none is passed on as a cause. */
async function asking(name: string, call: () => PromiseLike<unknown>): Promise<unknown> {
  try {
    return await call();
  } catch (error) {
    const { name: kind, statusCode, data }: CallError = error instanceof Error ? error : {};
    if (kind === "AI_LoadAPIKeyError" || kind === "AI_LoadSettingError") {
      throw new IngatError("model_refused", `${name}: ${messageOf(error)}`);
    }
    // A 200 that the provider could not read is a passing fault, not a refusal.
    const status = kind === "AI_UnsupportedFunctionalityError" ? 400 : statusCode === 200 ? 502 : statusCode;
    throw new ProviderFault(`${messageOf(error)} ${data?.error?.code ?? ""}`, status, retryAfterIn(error));
  }
}
