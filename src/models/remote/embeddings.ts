import type { EmbedderSource } from "../embedder-runtime.ts";
import { kindOf, ProviderFault, publicError } from "./faults.ts";
import { withRetries } from "./retry.ts";

export interface EmbeddingProvider {
  /** Names it in errors. */
  name: string;
  secrets: string[];
  timeoutMs?: number;
  batchSize: number | PromiseLike<number>;
  embed(texts: string[], signal: AbortSignal): Promise<unknown[]>;
}

/** An embedder on the other side of a network. A batch that is refused is halved, and the size that works is kept. */
export function remoteEmbedder(id: string, provider: EmbeddingProvider): EmbedderSource {
  let largestBatch = Number.POSITIVE_INFINITY;

  const embed: (...args: Parameters<EmbedderSource["embed"]>) => Promise<unknown[]> = async (
    texts,
    purpose,
    signal,
  ) => {
    // A search falls back to keywords sooner than it waits.
    const { timeoutMs, retries } =
      purpose === "query" ? { timeoutMs: 10_000, retries: 0 } : { timeoutMs: 60_000, retries: 2 };
    const patience = { provider: provider.name, timeoutMs: provider.timeoutMs ?? timeoutMs, retries, signal };
    // OpenAI refuses an empty string.
    const inputs = texts.map((text) => text || " ");
    try {
      return await withRetries(patience, (signal) => provider.embed(inputs, signal));
    } catch (error) {
      if (!(error instanceof ProviderFault)) throw error;
      if (texts.length === 1 || !["too_large", "rejected"].includes(kindOf(error))) {
        throw publicError(error, provider.name, [...provider.secrets, ...texts]);
      }
      const half = Math.ceil(texts.length / 2);
      const first = await embed(texts.slice(0, half), purpose, signal);
      const second = await embed(texts.slice(half), purpose, signal);
      largestBatch = Math.min(largestBatch, half);
      return [...first, ...second];
    }
  };

  return { id, embed, batchSize: async () => Math.min(await provider.batchSize, largestBatch) };
}
