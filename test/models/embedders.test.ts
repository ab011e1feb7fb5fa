import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { resolveEmbedder, resolveReranker } from "../../src/models/index.ts";
import { cutWindows } from "../../src/models/windows.js";
import { jsonApi } from "./loopback.ts";

const documents = { purpose: "document" };
const query = { purpose: "query" };
const own = (reply) => resolveEmbedder({ id: "own", dimensions: 2, embed: async () => reply });

describe("the caller's embedder", () => {
  test("gives unit vectors, and keeps its own arrays", async () => {
    const kept = Float32Array.of(3, 4);
    expect(await own([kept, [0, 0]]).embed(["a", "b"], documents)).toEqual([
      Float32Array.of(0.6, 0.8),
      new Float32Array(2),
    ]);
    expect([...kept]).toEqual([3, 4]);
  });

  test.each([
    [[], /0 vectors for 1 texts/],
    [undefined, /no list/],
    [[[1, 2, 3]], /3 dimensions where 2/],
    [[[1, Number.NaN]], /finite/],
    [[[1, null]], /finite/],
    [["AAAA"], /finite/],
  ])("is refused for returning %j", async (reply, cause) => {
    const expected = { code: "embedder_unavailable", message: expect.stringMatching(cause) };
    await expect(own(reply).embed(["a"], documents)).rejects.toMatchObject(expected);
  });

  test("is not called once closed", async () => {
    const embedder = own([[1, 0]]);
    await embedder.close();
    await expect(embedder.embed(["a"], query)).rejects.toMatchObject({ code: "closed" });
  });
});

describe("an endpoint", () => {
  const vectors = ({ input }) => ({
    body: { data: input.map((text, index) => ({ index, embedding: [1, text.length] })).reverse() },
  });
  const lengths = (list) => list.map(([one, length]) => Math.round(length / one));

  test("learns the width, restores the order, and sends no empty text", async () => {
    const { url, requests } = await jsonApi(vectors);
    const embedder = resolveEmbedder({ url, name: "e" });
    expect(embedder.dimensions).toBeUndefined();
    expect(lengths(await embedder.embed(["abc", "", "ab"], documents))).toEqual([3, 1, 2]);
    expect(embedder.dimensions).toBe(2);
    expect(requests[0].path).toBe("/v1/embeddings");
  });

  test("finds the batch size that the server takes, and keeps it", async () => {
    const { url, requests } = await jsonApi((body) =>
      body.input.length > 10 ? { status: 400, body: "" } : vectors(body),
    );
    const embedder = resolveEmbedder({ url, name: "e" });
    const texts = Array.from({ length: 100 }, (_, i) => "x".repeat(i + 1));
    expect(lengths(await embedder.embed(texts, documents))).toEqual(texts.map((text) => text.length));
    requests.length = 0;
    await embedder.embed(texts, documents);
    expect(Math.max(...requests.map(({ body }) => body.input.length))).toBe(8);
  });

  test("stops asking for floats where they come only unasked", async () => {
    const refusal = { status: 400, body: { detail: "Value 'float' for argument 'encoding_format' is not valid" } };
    const { url, requests } = await jsonApi((body) => (body.encoding_format ? refusal : vectors(body)));
    const embedder = resolveEmbedder({ url, name: "e" });
    for (const text of ["a", "b"]) expect(lengths(await embedder.embed([text], documents))).toEqual([1]);
    expect(requests).toHaveLength(3);
  });

  test("stops asking for a width that the model cannot be asked for", async () => {
    const refusal = { status: 400, body: { error: { message: "This model does not support specifying dimensions." } } };
    const { url, requests } = await jsonApi((body) => (body.dimensions ? refusal : vectors(body)));
    const embedder = resolveEmbedder({ url, name: "e", dimensions: 2 });
    await embedder.embed(["a"], query);
    await embedder.embed(["a"], query);
    expect(requests.map(({ body }) => body.dimensions)).toEqual([2, undefined, undefined]);
  });

  test("adds prefixes, and cuts a query to the window", async () => {
    const { url, requests } = await jsonApi(vectors);
    const embedder = resolveEmbedder({ url, name: "e", queryPrefix: "q: ", documentPrefix: "d: ", contextTokens: 64 });
    await embedder.embed(["a"], documents);
    await embedder.embed(["go ".repeat(500)], query);
    expect(requests.map(({ body }) => body.input[0])).toEqual(["d: a", `q: ${"go ".repeat(64).trim()}`]);
    expect(embedder.id).not.toBe(resolveEmbedder({ url, name: "e" }).id);
  });

  test("a query is not retried, and a document is", async () => {
    const { url, requests } = await jsonApi((body, nth) => (nth <= 2 ? { status: 503, body: "" } : vectors(body)));
    const embedder = resolveEmbedder({ url, name: "e" });
    await expect(embedder.embed(["a"], query)).rejects.toMatchObject({ code: "embedder_unavailable" });
    expect(await embedder.embed(["a"], documents)).toHaveLength(1);
    expect(requests).toHaveLength(3);
  });
});

describe("windows", () => {
  test("hold every word, and none is over the limit", () => {
    const endings = fc.array(fc.constantFrom(" ", ". ", "\n\n", "! "), { minLength: 1, maxLength: 400, size: "max" });
    const property = fc.property(endings, fc.integer({ min: 20, max: 200 }), (gaps, limit) => {
      const windows = cutWindows(gaps.map((gap, i) => `w${i}${gap}`).join(""), limit, (piece) => piece.length);
      expect(new Set(windows.flatMap((window) => window.match(/w\d+/g) ?? [])).size).toBe(gaps.length);
      expect(Math.max(...windows.map((window) => window.length))).toBeLessThanOrEqual(limit);
    });
    fc.assert(property, { seed: 1 });
  });

  test("a short text is its own window, and one without spaces is cut between characters", async () => {
    const embedder = own([]);
    expect(await embedder.windows(" Hello ")).toEqual([" Hello "]);
    const windows = await embedder.windows(`${"汤🐕".repeat(2000)}终`);
    expect(windows.length).toBeGreaterThan(5);
    expect(windows.every((window) => window.isWellFormed())).toBe(true);
    expect(windows.at(-1)).toMatch(/终$/);
  });
});

test("a reranker must score every text", async () => {
  const { rerank } = resolveReranker(async () => [1, 2]);
  expect(await rerank("q", ["a", "b"])).toEqual([1, 2]);
  await expect(rerank("q", ["a"])).rejects.toMatchObject({ code: "model_unavailable" });
});
