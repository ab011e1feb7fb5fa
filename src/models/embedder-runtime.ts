import type { EmbedderRuntime } from "../core/contracts.ts";
import { IngatError, messageOf } from "../core/errors.ts";
import type { EmbedderTraits } from "./options.ts";
import { retryAfterIn } from "./retry-after.ts";
import { cutWindows } from "./windows.js";

export type Purpose = "query" | "document";

/** What differs between embedders. {@link embedderRuntime} adds what they share. */
export interface EmbedderSource {
  id: string;
  dimensions?: number;
  loadsFirst?: boolean;
  timeoutMs?: number;
  /** The most texts in one call of `embed`. */
  batchSize(): number | Promise<number>;
  embed(texts: string[], purpose: Purpose, signal: AbortSignal): Promise<unknown>;
  /** Given by a source that has its model's tokenizer. It also cuts overlong queries itself. */
  windows?(text: string): Promise<string[]>;
  close?(): Promise<void>;
}

/** Errs high for prose in any script, since the model's own tokenizer is out of reach. */
const estimateTokens = (piece: string) => Math.ceil(Buffer.byteLength(piece) / 3);

export function embedderRuntime(source: EmbedderSource, traits: EmbedderTraits = {}): EmbedderRuntime {
  const { contextTokens = 512, queryPrefix = "", documentPrefix = "" } = traits;
  const closing = new AbortController();
  let dimensions = source.dimensions;

  const estimatedWindows = (text: string) =>
    Buffer.byteLength(text) <= contextTokens ? [text] : cutWindows(text, contextTokens, estimateTokens);

  function prepare(text: string, purpose: Purpose): string {
    if (purpose === "document") return documentPrefix + text;
    return queryPrefix + (source.windows ? text : estimatedWindows(text)[0]);
  }

  function checked(reply: unknown, count: number): Float32Array[] {
    if (!Array.isArray(reply) || reply.length !== count) {
      throw new Error(`It returned ${Array.isArray(reply) ? reply.length : "no list of"} vectors for ${count} texts.`);
    }
    return Array.from(reply, (numbers) => {
      const vector = unitVector(numbers);
      dimensions ??= vector.length;
      if (vector.length === dimensions) return vector;
      throw new Error(`It returned ${vector.length} dimensions where ${dimensions} were expected.`);
    });
  }

  async function guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      closing.signal.throwIfAborted();
      return await work();
    } catch (error) {
      if (closing.signal.aborted) throw new IngatError("closed", "The embedder is closed.");
      throw new IngatError("embedder_unavailable", `The embedder ${source.id} failed. ${messageOf(error)}`, {
        cause: error,
        retryAfterMs: retryAfterIn(error),
      });
    }
  }

  return {
    id: source.id + (documentPrefix && ` (${documentPrefix.trim()})`),
    loadsFirst: source.loadsFirst ?? false,
    timeoutMs: source.timeoutMs,
    get dimensions() {
      return dimensions;
    },
    embed: (texts, { purpose }) =>
      guarded(async () => {
        const size = await source.batchSize();
        const vectors: Float32Array[] = [];
        for (let from = 0; from < texts.length; from += size) {
          const batch = texts.slice(from, from + size).map((text) => prepare(text, purpose));
          vectors.push(...checked(await source.embed(batch, purpose, closing.signal), batch.length));
        }
        return vectors;
      }),
    windows: (text) => guarded(async () => source.windows?.(text) ?? estimatedWindows(text)),
    async close() {
      closing.abort();
      await source.close?.();
    },
  };
}

/** A copy of length 1. A vector of zeros stays so, and is similar to nothing. */
function unitVector(numbers: unknown): Float32Array {
  const listed = Array.isArray(numbers) && numbers.every((number) => typeof number === "number");
  const vector = new Float32Array(listed || ArrayBuffer.isView(numbers) ? (numbers as ArrayLike<number>) : []);
  let squares = 0;
  for (const number of vector) squares += number * number;
  if (vector.length === 0 || !Number.isFinite(squares)) {
    throw new Error("It returned a vector that is not a list of finite numbers.");
  }
  const length = Math.sqrt(squares) || 1;
  for (let i = 0; i < vector.length; i++) vector[i] = (vector[i] ?? 0) / length;
  return vector;
}
