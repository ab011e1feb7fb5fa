import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { localWeightsDownload, resolveEmbedder } from "../../src/models/index.ts";
import { cachedPath, hubFile } from "../../src/models/local/hub.ts";
import { resolveWeights } from "../../src/models/local/weights.ts";
import { freePort, listen, rejection, scratchFolder } from "./loopback.ts";

const content = randomBytes(200_000);
const repo = { repo: "acme/tiny", revision: "main" };
const download = async (hooks) => (await resolveWeights({ gguf: "hf:acme/tiny/w.gguf" }, hooks)).path;
const isWhole = (path) => readFileSync(path).equals(content);

function sendRange(request, response) {
  const from = Number(/\d+/.exec(request.headers.range ?? "0"));
  response.writeHead(from ? 206 : 200).end(content.subarray(from));
}

/** Like the real hub, it describes a large file and redirects to another host for the bytes. */
async function mockHub(send = sendRange) {
  const hub = [];
  const storage = [];
  const location = await listen((request, response) => send(request, response, storage.push(request.headers)));
  const origin = await listen((request, response) => {
    hub.push(request.headers);
    if (request.url !== "/acme/tiny/resolve/main/w.gguf") return response.writeHead(404).end();
    const etag = `"${createHash("sha256").update(content).digest("hex")}"`;
    response.writeHead(302, { location, "x-linked-etag": etag, "x-linked-size": content.length }).end();
  });
  vi.stubEnv("HF_ENDPOINT", origin);
  return { hub, storage };
}

function leavePart(bytes) {
  const path = cachedPath(repo, "w.gguf");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, content.subarray(0, bytes));
  return path;
}

beforeEach(() => {
  vi.stubEnv("INGAT_CACHE_DIR", scratchFolder());
  vi.stubEnv("HF_TOKEN", "hf_test");
});
afterEach(() => vi.unstubAllEnvs());

test("downloads once, shows progress, and gives the token to the hub alone", async () => {
  const { hub, storage } = await mockHub();
  const onProgress = vi.fn();
  expect(isWhole(await download({ onProgress }))).toBe(true);
  expect(readdirSync(dirname(await download()))).toEqual(["w.gguf"]);
  expect(onProgress.mock.lastCall[0]).toMatchObject({ done: content.length, total: content.length, unit: "bytes" });
  expect(hub.map(({ authorization }) => authorization)).toEqual(["Bearer hf_test", "Bearer hf_test"]);
  expect(storage.map(({ authorization }) => authorization)).toEqual([undefined]);
});

test("checks a small file by its Git hash", async () => {
  const etag = 'W/"ce013625030ba8dba906f756967f9e9ca394464a"';
  const hub = await listen((request, response) => {
    if (request.url !== "/moved") response.writeHead(307, { location: "/moved" }).end();
    else response.writeHead(200, { etag, "content-length": 6 }).end("hello\n");
  });
  vi.stubEnv("HF_ENDPOINT", hub);
  expect(readFileSync(await hubFile(repo, "a.txt", {}), "utf8")).toBe("hello\n");
});

test("resumes what a killed process left, past its stale lock", async () => {
  const { storage } = await mockHub();
  const lock = `${leavePart(5000)}.lock`;
  mkdirSync(lock);
  utimesSync(lock, 0, 0);
  expect(isWhole(await download())).toBe(true);
  expect(storage.map(({ range }) => range)).toEqual(["bytes=5000-"]);
});

test("starts over when the server ignores the range", async () => {
  await mockHub((_, response) => response.end(content));
  leavePart(5000);
  expect(isWhole(await download())).toBe(true);
});

test("goes on after a broken connection", async () => {
  let open = null;
  const { storage } = await mockHub((request, response, nth) => {
    if (nth > 1) return sendRange(request, response);
    open = response;
    response.write(content.subarray(0, 5000));
  });
  expect(isWhole(await download({ onProgress: () => open.destroy() }))).toBe(true);
  expect(storage[1].range).toMatch(/^bytes=[1-9]/);
});

test("discards a file with a wrong checksum, so that the next try is clean", async () => {
  await mockHub((_, response, nth) => response.end(nth === 1 ? Buffer.alloc(content.length) : content));
  await expect(download()).rejects.toMatchObject({
    code: "download_failed",
    message: expect.stringMatching(/checksum/),
  });
  expect(isWhole(await download())).toBe(true);
});

test("an abort stops a download and frees its lock", async () => {
  await mockHub((request, response, nth) =>
    nth > 1 ? sendRange(request, response) : response.write(content.subarray(0, 5000)),
  );
  const caller = new AbortController();
  const stopped = download({ signal: caller.signal, onProgress: () => caller.abort() });
  await expect(stopped).rejects.toMatchObject({ code: "aborted" });
  expect(isWhole(await download())).toBe(true);
});

test("two processes download a file once", async () => {
  let release = null;
  const bothStarted = new Promise((resolve) => {
    release = resolve;
  });
  const { storage } = await mockHub((request, response) => bothStarted.then(() => sendRange(request, response)));
  const script = `import { resolveWeights } from "./src/models/local/weights.ts";
    const weights = resolveWeights({ gguf: "hf:acme/tiny/w.gguf" });
    console.error("started");
    process.stdout.write((await weights).path);`;
  const runs = [1, 2].map(() =>
    promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", script]),
  );
  await Promise.all(runs.map(({ child }) => new Promise((resolve) => child.stderr.once("data", resolve))));
  release();
  for (const { stdout } of await Promise.all(runs)) expect(isWhole(stdout)).toBe(true);
  expect(storage).toHaveLength(1);
});

test("a file that the hub lacks is not worth retrying", async () => {
  await mockHub();
  const error = await rejection(resolveWeights({ gguf: "hf:acme/tiny/other.gguf" }));
  expect(error).toMatchObject({ code: "download_failed", retryable: false });
  expect(error.message).toContain("acme/tiny/other.gguf");
});

test("offline, one line says what is missing and what to do", async () => {
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${await freePort()}`);
  const error = await rejection(resolveEmbedder("local").embed(["a"], { purpose: "query" }));
  expect(error.code).toBe("embedder_unavailable");
  expect(error.message).toMatch(/^.*all-MiniLM-L6-v2.*ECONNREFUSED.*HF_ENDPOINT.*$/);
  expect(localWeightsDownload()).toMatchObject({ cached: false, bytes: 3_424_887_180 });
});

test("after a failed download the embedder leaves the hub alone for a while", async () => {
  const { hub } = await mockHub();
  const embedder = resolveEmbedder("local");
  const embed = () => rejection(embedder.embed(["a"], { purpose: "query" }));
  await embed();
  await embed();
  expect(hub).toHaveLength(1);
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  await embed().finally(() => later.mockRestore());
  expect(hub).toHaveLength(2);
});
