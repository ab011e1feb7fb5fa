import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { resolveEmbedder } from "../../src/models/index.ts";

const dimensions = 384;
const keyBytes = 16;
const rowBytes = keyBytes + 4 * dimensions;

/** The default embedder as a caller's own. With a folder, its answers are kept there for later runs. */
export function cachedEmbedder(folder?: string) {
  const real = resolveEmbedder("local");
  const file = folder && join(folder, `${real.id}.vectors`);
  if (folder) mkdirSync(folder, { recursive: true });
  const known = new Map<string, Float32Array>();
  const stored = file && existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  for (let at = 0; at + rowBytes <= stored.length; at += rowBytes) {
    const vector = new Float32Array(stored.buffer, stored.byteOffset + at + keyBytes, dimensions);
    known.set(stored.toString("hex", at, at + keyBytes), vector);
  }
  const keyOf = (text: string) => createHash("sha256").update(text).digest().toString("hex", 0, keyBytes);

  async function embed(texts: string[], options: { purpose: "query" | "document" }): Promise<Float32Array[]> {
    const missing = [...new Set(texts.filter((text) => !known.has(keyOf(text))))];
    for (const [i, vector] of (await real.embed(missing, options)).entries()) {
      const key = keyOf(missing[i]);
      known.set(key, vector);
      if (file) appendFileSync(file, Buffer.concat([Buffer.from(key, "hex"), Buffer.from(vector.buffer)]));
    }
    return texts.map((text) => known.get(keyOf(text)));
  }

  return { embedder: { id: real.id, dimensions, embed }, close: () => real.close() };
}
