import type { Embedder, Model, Reranker } from "../core/contracts.ts";

/** A server that speaks OpenAI's API. */
export interface Endpoint {
  /** The API's base, which usually ends in `/v1`. */
  url: string;
  /** The model's name on that server. */
  name: string;
  apiKey?: string | undefined;
  headers?: Record<string, string>;
  /** How long one request may take. */
  timeoutMs?: number;
}

export interface ModelTraits {
  /** Prompt and reply together must fit in this many tokens. */
  contextTokens?: number;
  /** A small model gets simpler prompts and may not infer values. By default, one whose name says under 4B. */
  small?: boolean;
}

interface AiSdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
}

/** A language model of the AI SDK, specification v2 or later. */
export interface AiSdkLanguageModel extends AiSdkModel {
  doGenerate(options: never): PromiseLike<unknown>;
}

/** An embedding model of the AI SDK, specification v2 or later. */
export interface AiSdkEmbeddingModel extends AiSdkModel {
  readonly maxEmbeddingsPerCall?: PromiseLike<number | undefined> | number;
  doEmbed(options: never): PromiseLike<unknown>;
}

export interface OnnxSource {
  /** A folder, or a model on the hub as `owner/name` or `owner/name@commit`. */
  onnx: string;
  /** The weights inside it. The default is `onnx/model.onnx`. */
  file?: string;
}

export interface EmbedderTraits {
  /** The most tokens that the model reads at once. Longer texts are embedded in windows. */
  contextTokens?: number;
  /** For models trained with one, such as E5's `query: `. */
  queryPrefix?: string;
  documentPrefix?: string;
}

export type OnnxEmbedder = OnnxSource & EmbedderTraits & { pooling?: "mean" | "cls" };

export type ModelOption =
  (Endpoint & ModelTraits) | AiSdkLanguageModel | "local" | ({ gguf: string } & ModelTraits) | Model | false;

export type EmbedderOption =
  | Embedder
  | (Endpoint & EmbedderTraits & { dimensions?: number })
  | AiSdkEmbeddingModel
  | "local"
  | OnnxEmbedder
  | false;

export type RerankerOption = Reranker | OnnxSource | "local" | false;
