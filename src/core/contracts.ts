import type { JsonObject } from "./json.ts";

export interface ModelMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ModelRequest {
  /** Which prompt this is, such as `extract` or `summarize`. */
  task: string;
  /** The stable part comes first, so that providers can cache it. */
  messages: ModelMessage[];
  /** JSON Schema of the reply. A model that cannot enforce it is still asked by the prompt. */
  schema?: JsonObject;
  /** The visible reply's limit. Reasoning is allowed for on top of it. */
  maxTokens: number;
  signal?: AbortSignal;
}

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
}

export interface ModelReply {
  text: string;
  usage: TokenUsage;
}

/**
 * A language model. `generate` rejects with `bad_model_reply` when the reply was cut off, `too_large`
 * when the input did not fit, `model_unavailable` on a passing fault, and `model_refused` when a retry cannot help.
 * An error's `retryAfterMs` says how long the model should be left alone.
 */
export interface Model {
  /** Recorded with each claim. Never holds a secret. */
  readonly id: string;
  /** Prompt and reply together must fit in this many tokens. */
  readonly contextTokens: number;
  /** A small model gets simpler prompts and may not infer values. */
  readonly small: boolean;
  generate(request: ModelRequest): Promise<ModelReply>;
  close?(): Promise<void>;
}

/** Turns texts into vectors. Vectors are compared only when `id` and `dimensions` both match. */
export interface Embedder {
  readonly id: string;
  readonly dimensions: number;
  embed(texts: string[], options: { purpose: "query" | "document" }): Promise<Float32Array[]>;
}

/** An embedder as the engine holds it: an endpoint's width is unknown until it first answers. */
export interface EmbedderRuntime extends Omit<Embedder, "dimensions"> {
  readonly dimensions: number | undefined;
  /** Its first call also loads a model, and so gets a longer deadline. */
  readonly loadsFirst: boolean;
  /** How long one request for documents may take. An embedder in this process has no limit of its own. */
  readonly timeoutMs?: number;
  /** Cuts a text into pieces that the model reads whole. */
  windows(text: string): Promise<string[]>;
  close(): Promise<void>;
}

/** Scores each text against the query. Higher is better; the scale is free. */
export type Reranker = (query: string, texts: string[]) => Promise<number[]>;

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back once after `ms`, without keeping the process alive. Returns a way to cancel. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms).unref();
    return () => clearTimeout(timer);
  },
};

/** A step of long work, such as a download. */
export interface Progress {
  task: string;
  done: number;
  total: number;
  unit: "bytes" | "items";
}
