import type { EmbedderRuntime } from "../core/contracts.ts";
import { IngatError } from "../core/errors.ts";
import { checkOption, has, optionShapes } from "./check-options.ts";
import { embedderRuntime } from "./embedder-runtime.ts";
import type { ProgressHooks } from "./local/hub.ts";
import { localEmbedder, onnxEmbedder } from "./local/onnx.ts";
import type { EmbedderOption } from "./options.ts";
import { aiSdkEmbedder } from "./remote/ai-sdk.ts";
import { endpointEmbedder } from "./remote/openai.ts";

/** Checks the option and returns its embedder, which loads nothing until it is first asked. */
export function resolveEmbedder(
  option: EmbedderOption | undefined,
  hooks: ProgressHooks = {},
): EmbedderRuntime | undefined {
  if (option === false) return undefined;
  if (option === undefined || option === "local") return embedderRuntime(localEmbedder(hooks));
  if (has(option, "embed")) {
    return embedderRuntime({
      ...checkOption("embedder", optionShapes.ownEmbedder, option),
      batchSize: () => 256,
      embed: (texts, purpose) => option.embed(texts, { purpose }),
    });
  }
  if (has(option, "doEmbed")) {
    checkOption("embedder", optionShapes.aiSdk, option);
    return embedderRuntime(aiSdkEmbedder(option));
  }
  if (has(option, "onnx")) {
    const settings = checkOption("embedder", optionShapes.onnxEmbedder, option);
    return embedderRuntime(onnxEmbedder(settings, hooks), settings);
  }
  if (has(option, "url") || has(option, "name")) {
    const settings = checkOption("embedder", optionShapes.endpointEmbedder, option);
    return embedderRuntime(endpointEmbedder(settings), settings);
  }
  throw new IngatError(
    "invalid_input",
    'embedder: expected { id, dimensions, embed }, { url, name, apiKey }, an AI SDK embedding model object, "local", { onnx } or false.',
  );
}
