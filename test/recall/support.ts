import { hashEmbedder } from "../../src/testing/index.ts";

export const ana = { user_id: "ana" };
export const texts = (hits) => hits.map((hit) => hit.text);
export const ids = (hits) => hits.map((hit) => hit.id);

/** A repeatable stream of numbers from -0.5 to 0.5. */
export function randomFrom(seed) {
  let state = seed + 0x9e3779b9;
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return (Math.imul(state ^ (state >>> 13), 0x85ebca6b) >>> 0) / 2 ** 32 - 0.5;
  };
}

export function cosine(a, b) {
  return a.reduce((sum, value, i) => sum + value * b[i], 0) / Math.hypot(...a) / Math.hypot(...b);
}

export function embedderOf(dimensions, vectorOf, id = "planted") {
  return { id, dimensions, embed: async (texts) => texts.map((text) => Float32Array.from(vectorOf(text))) };
}

/** The hash embedder, which calls `before` with each request and fails or waits when that does. */
export function moodyEmbedder(options = {}) {
  const inner = hashEmbedder(options);
  const moody = {
    before: async (_texts, _options) => {},
    documents: [],
    embedder: {
      ...inner,
      async embed(texts, options) {
        await moody.before(texts, options);
        if (options.purpose === "document") moody.documents.push(...texts);
        return inner.embed(texts, options);
      },
    },
  };
  return moody;
}

export const filler = (count, subject = "ledger") =>
  Array.from({ length: count }, (_, i) => `Entry ${i} of the ${subject} lists parcel p${i} and crate c${i}.`);
