import type { EmbedderSource, Purpose } from "../embedder-runtime.ts";
import { kindOf, ProviderFault, publicError } from "./faults.ts";
import { withRetries } from "./retry.ts";

export interface EmbeddingProvider {
  /** Names it in errors. */
  name: string;
  secrets: string[];
  timeoutMs?: number;
  batchSize: number | PromiseLike<number>;
  embed(texts: string[], purpose: Purpose, signal: AbortSignal): Promise<unknown[]>;
}

const queryTimeoutMs = 10_000;
const documentsTimeoutMs = 60_000;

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
      purpose === "query" ? { timeoutMs: queryTimeoutMs, retries: 0 } : { timeoutMs: documentsTimeoutMs, retries: 2 };
    const policy = { provider: provider.name, timeoutMs: provider.timeoutMs ?? timeoutMs, retries, signal };
    // OpenAI refuses an empty string.
    const inputs = texts.map((text) => text || " ");
    try {
      return await withRetries(policy, (signal) => provider.embed(inputs, purpose, signal));
    } catch (error) {
      if (!(error instanceof ProviderFault)) throw error;
      if (texts.length === 1 || !["too_large", "rejected"].includes(kindOf(error))) {
        throw publicError(error, provider.name, { secrets: provider.secrets, texts });
      }
      const half = Math.ceil(texts.length / 2);
      const first = await embed(texts.slice(0, half), purpose, signal);
      const second = await embed(texts.slice(half), purpose, signal);
      largestBatch = Math.min(largestBatch, half);
      return [...first, ...second];
    }
  };

  return {
    id,
    embed,
    timeoutMs: provider.timeoutMs ?? documentsTimeoutMs,
    batchSize: async () => Math.min(await provider.batchSize, largestBatch),
  };
}
