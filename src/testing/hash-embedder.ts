import { createHash } from "node:crypto";
import type { Embedder } from "../core/contracts.ts";
import { foldAccents } from "../core/text.ts";

/** A deterministic embedder with no model: texts are as similar as the words that they share. */
export function hashEmbedder({ id = "hash", dimensions = 256 }: { id?: string; dimensions?: number } = {}): Embedder {
  function embedOne(text: string): Float32Array {
    const vector = new Float32Array(dimensions);
    for (const word of foldAccents(text).match(/[\p{L}\p{N}]+/gu) ?? [text]) {
      const signs = createHash("shake128", { outputLength: dimensions }).update(`${id}:${word}`).digest();
      for (const [index, byte] of signs.entries()) vector[index] = (vector[index] ?? 0) + byte - 127.5;
    }
    const length = Math.hypot(...vector);
    return vector.map((value) => value / length);
  }
  return { id, dimensions, embed: async (texts) => texts.map(embedOne) };
}
