export { resolveEmbedder } from "./embedder.ts";
export { localWeightsDownload } from "./local/weights.ts";
export { resolveModel } from "./model.ts";
export type { EmbedderOption, ModelOption, RerankerOption } from "./options.ts";
export { type RerankerRuntime, resolveReranker } from "./reranker.ts";
