import type { Model } from "../core/contracts.ts";
import { IngatError, messageOf } from "../core/errors.ts";
import { checkOption, has, optionShapes } from "./check-options.ts";
import type { ProgressHooks } from "./local/hub.ts";
import { llamaModel } from "./local/llama.ts";
import { locateGguf, resolveWeights, type WeightsSource, weightsId } from "./local/weights.ts";
import type { ModelOption, ModelTraits } from "./options.ts";
import { aiSdkChat } from "./remote/ai-sdk.ts";
import { chatModel } from "./remote/chat.ts";
import { endpointChat } from "./remote/openai.ts";
import { retryAfterIn } from "./retry-after.ts";
import { soundsSmall } from "./small.ts";

/** Ollama's default window, past which it cuts a prompt without an error. */
const selfHosted = { contextTokens: 4096, timeoutMs: 300_000 };
const hosted = { contextTokens: 32_768, timeoutMs: 120_000 };

/** Checks the option and returns its model, which loads nothing until it is first asked. */
export function resolveModel(option: ModelOption | undefined, hooks: ProgressHooks = {}): Model | undefined {
  if (option === undefined) return modelFromEnvironment();
  if (option === false) return undefined;
  if (option === "local") return inProcessModel(option, {}, hooks);
  if (has(option, "generate")) {
    checkOption("model", optionShapes.ownModel, option);
    return ownModel(option);
  }
  if (has(option, "doGenerate")) {
    const { provider, modelId } = checkOption("model", optionShapes.aiSdk, option);
    const defaults = /ollama|lmstudio/i.test(provider) ? selfHosted : hosted;
    return chatModel({ id: `${provider}/${modelId}`, small: soundsSmall(modelId), ...defaults }, aiSdkChat(option));
  }
  if (has(option, "gguf")) {
    const { gguf, ...traits } = checkOption("model", optionShapes.ggufModel, option);
    locateGguf(gguf);
    return inProcessModel({ gguf }, traits, hooks);
  }
  if (has(option, "url") || has(option, "name")) return endpointModel(option);
  throw new IngatError(
    "invalid_input",
    'model: expected { url, name, apiKey }, an AI SDK language model object, "local", { gguf } or false.',
  );
}

/** The caller's model, whose client may throw a `Retry-After` in an error of its own. */
function ownModel(model: Model): Model {
  return {
    id: model.id,
    contextTokens: model.contextTokens,
    small: model.small,
    async generate(request) {
      try {
        return await model.generate(request);
      } catch (cause) {
        const retryAfterMs = retryAfterIn(cause);
        if (cause instanceof IngatError || retryAfterMs === undefined) throw cause;
        throw new IngatError("model_unavailable", `The model ${model.id} failed: ${messageOf(cause)}`, {
          cause,
          retryAfterMs,
        });
      }
    },
    close: async () => model.close?.(),
  };
}

function modelFromEnvironment(): Model | undefined {
  const [url, name, apiKey, window] = ["URL", "NAME", "API_KEY", "CONTEXT_TOKENS"].map(
    (part) => process.env[`INGAT_MODEL_${part}`]?.trim() || undefined,
  );
  if (!url && !name) return undefined;
  if (!url || !name) {
    throw new IngatError(
      "invalid_input",
      `INGAT_MODEL_${url ? "NAME" : "URL"} is not set; a model needs both its URL and its name.`,
    );
  }
  return endpointModel({ url, name, apiKey, contextTokens: window && Number(window) }, "INGAT_MODEL_*");
}

function endpointModel(option: unknown, source = "model"): Model {
  const endpoint = checkOption(source, optionShapes.endpointModel, option);
  const defaults = /^https:/i.test(endpoint.url) ? hosted : selfHosted;
  const settings = {
    id: endpoint.name,
    contextTokens: endpoint.contextTokens ?? defaults.contextTokens,
    timeoutMs: endpoint.timeoutMs ?? defaults.timeoutMs,
    small: endpoint.small ?? soundsSmall(endpoint.name),
  };
  return chatModel(settings, endpointChat(endpoint));
}

function inProcessModel(source: WeightsSource, traits: ModelTraits, { onProgress }: ProgressHooks): Model {
  const id = weightsId(source);
  const closing = new AbortController();
  const model = llamaModel({
    id,
    weights: async () => (await resolveWeights(source, { onProgress, signal: closing.signal })).path,
    contextTokens: traits.contextTokens ?? selfHosted.contextTokens,
    small: traits.small ?? soundsSmall(id),
  });
  return {
    id,
    contextTokens: model.contextTokens,
    small: model.small,
    generate: (request) => model.generate(request),
    async close() {
      closing.abort();
      await model.close?.();
    },
  };
}
