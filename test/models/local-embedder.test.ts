import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { resolveEmbedder, resolveReranker } from "../../src/models/index.ts";
import { cacheFolder } from "../../src/models/local/cache.ts";
import { needsModels } from "../support/needs.ts";
import { rejection, scratchFolder } from "./loopback.ts";

const documents = { purpose: "document" };
const query = { purpose: "query" };
const cosine = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const notes = (count) => Array.from({ length: count }, (_, i) => `Note ${i} is about the weekly market.`);

function closedAfterTest(runtime) {
  onTestFinished(() => runtime.close());
  return runtime;
}

function copyOfModel() {
  const cached = join(cacheFolder(), "Xenova/all-MiniLM-L6-v2");
  const folder = scratchFolder();
  const commit = readdirSync(cached).find((name) => name.length === 40);
  cpSync(join(cached, commit), folder, { recursive: true });
  return folder;
}

describe.skipIf(!needsModels())("the local embedder", () => {
  const embedder = resolveEmbedder("local");
  beforeAll(() => embedder.embed(["warm"], query), 300_000);
  afterAll(() => embedder.close());

  test("puts like meanings together, whatever else is in the call", async () => {
    const [dogs, puppies, tax, empty] = await embedder.embed(
      ["I love dogs", "Puppies are great", "Tax law", ""],
      documents,
    );
    expect(cosine(dogs, puppies)).toBeGreaterThan(0.5);
    expect(cosine(dogs, tax)).toBeLessThan(0.2);
    expect(cosine(empty, empty)).toBeCloseTo(1, 5);
    expect(await embedder.embed(["I love dogs"], query)).toEqual([dogs]);
  });

  test("reads the end of a long text through its windows", async () => {
    const text = `${notes(90).join(" ")} My dog is a beagle who is afraid of thunderstorms.`;
    const [question, whole] = await embedder.embed(["Which pet fears storms?", text], query);
    const scores = (await embedder.embed(await embedder.windows(text), documents)).map((part) =>
      cosine(question, part),
    );
    expect(scores.at(-1)).toBeGreaterThan(Math.max(...scores.slice(0, -1), cosine(question, whole)));
  });

  test("answers a query before the documents that were waiting", async () => {
    let embedded = 0;
    const backlog = notes(120).map((note) => embedder.embed([note], documents).then(() => embedded++));
    await embedder.embed(["market"], query);
    expect(embedded).toBeLessThan(60);
    await Promise.all(backlog);
  });

  test("closing one embedder ends its work and leaves another's running", async () => {
    const other = resolveEmbedder("local");
    await other.embed(["warm"], query);
    const dropped = rejection(other.embed(notes(500), documents));
    await embedder.embed(["a"], query);
    const kept = embedder.embed(notes(5), documents);
    await other.close();
    expect((await dropped).code).toBe("closed");
    expect(await kept).toHaveLength(5);
  });

  test("a folder gives the same vectors, under an id that survives a move", async () => {
    const fromFolder = closedAfterTest(resolveEmbedder({ onnx: copyOfModel() }));
    expect(await fromFolder.embed(["hello"], query)).toEqual(await embedder.embed(["hello"], query));
    expect(fromFolder).toMatchObject({ dimensions: 384, id: resolveEmbedder({ onnx: copyOfModel() }).id });
  });

  test("broken weights are named, and do not stop other models", async () => {
    const folder = copyOfModel();
    writeFileSync(join(folder, "onnx/model_quantized.onnx"), "not a model");
    const error = await rejection(closedAfterTest(resolveEmbedder({ onnx: folder })).embed(["a"], query));
    expect(error).toMatchObject({ code: "embedder_unavailable", message: expect.stringContaining(folder) });
    expect(await embedder.embed(["a"], query)).toHaveLength(1);
  });

  test("an embedder is refused as a reranker", async () => {
    const { rerank } = closedAfterTest(resolveReranker({ onnx: copyOfModel() }));
    await expect(rerank("q", ["a"])).rejects.toThrow(/not a cross-encoder/);
  });

  test("a model in a format too new for the native runtime still runs", async () => {
    const folder = copyOfModel();
    const path = join(folder, "onnx/model_quantized.onnx");
    // The second byte is the format's version.
    writeFileSync(path, readFileSync(path).fill(10, 1, 2));
    const [vector] = await closedAfterTest(resolveEmbedder({ onnx: folder })).embed(["hello"], query);
    expect(cosine(vector, (await embedder.embed(["hello"], query))[0])).toBeGreaterThan(0.98);
  });

  test("where native code cannot be loaded, WebAssembly gives like vectors", async () => {
    const script = `import { resolveEmbedder } from "./src/models/embedder.ts";
      process.env.NODE_OPTIONS = "--no-addons";
      const [vector] = await resolveEmbedder("local").embed(["hello"], { purpose: "query" });
      console.log(JSON.stringify([...vector]));`;
    const { stdout } = await promisify(execFile)(process.execPath, [
      "--import=tsx",
      "--input-type=module",
      "-e",
      script,
    ]);
    expect(cosine(JSON.parse(stdout), (await embedder.embed(["hello"], query))[0])).toBeGreaterThan(0.98);
  });

  test("a program lives until its texts are embedded, then exits without a close", async () => {
    const script = `import { resolveEmbedder } from "./src/models/embedder.ts";
      resolveEmbedder("local").embed(["a"], { purpose: "query" }).then(([vector]) => console.log(vector.length + " wide"));`;
    const { stdout } = await promisify(execFile)(process.execPath, [
      "--import=tsx",
      "--input-type=module",
      "-e",
      script,
    ]);
    expect(stdout).toBe("384 wide\n");
  });
});
