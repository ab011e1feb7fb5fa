import type { Reranker } from "../core/contracts.ts";
import { IngatError, messageOf } from "../core/errors.ts";
import { checkOption, has, optionShapes } from "./check-options.ts";
import type { ProgressHooks } from "./local/hub.ts";
import { localReranker, onnxReranker } from "./local/onnx.ts";
import type { RerankerOption } from "./options.ts";

export interface RerankerRuntime {
  /** Gives one finite score for each text, or rejects with `model_unavailable`. */
  rerank: Reranker;
  close(): Promise<void>;
}

export function resolveReranker(
  option: RerankerOption | undefined,
  hooks: ProgressHooks = {},
): RerankerRuntime | undefined {
  if (option === undefined || option === false) return undefined;
  if (option === "local") return checked(onnxReranker(localReranker, hooks));
  if (typeof option === "function") return checked({ rerank: option, close: async () => {} });
  if (has(option, "onnx"))
    return checked(onnxReranker(checkOption("reranker", optionShapes.onnxReranker, option), hooks));
  throw new IngatError("invalid_input", 'reranker: expected a function (query, texts) => scores, "local" or { onnx }.');
}

function checked({ rerank, close }: RerankerRuntime): RerankerRuntime {
  return {
    close,
    async rerank(query, texts) {
      try {
        const scores = texts.length > 0 ? Array.from(await rerank(query, texts)) : [];
        if (scores.length === texts.length && scores.every(Number.isFinite)) return scores;
        throw new Error(`It must return one finite score for each of ${texts.length} texts.`);
      } catch (error) {
        throw new IngatError("model_unavailable", `The reranker failed. ${messageOf(error)}`, { cause: error });
      }
    },
  };
}
