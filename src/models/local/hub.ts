import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Progress } from "../../core/contracts.ts";
import { IngatError } from "../../core/errors.ts";
import { proxiedFetch, reasonOf } from "../proxy.ts";
import { cacheFolder, makeOnce } from "./cache.ts";

export interface ProgressHooks {
  onProgress?(progress: Progress): void;
}

export interface DownloadHooks extends ProgressHooks {
  signal?: AbortSignal;
}

export interface Fingerprint {
  bytes: number;
  /** As the hub gives it: SHA-256 for a large file, the Git blob's SHA-1 for a small one. */
  digest: string;
}

export interface HubRepo {
  repo: string;
  revision: string;
  /** By path. A file that is not listed is checked against what the hub says of it. */
  pinned?: Record<string, Fingerprint>;
}

const answerMs = 15_000;
const stallMs = 120_000;

/** Reads `owner/name` or `owner/name@revision`. */
export function parseRepo(name: string): HubRepo | undefined {
  const [, repo, revision = "main"] = /^(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w.-]*))?$/.exec(name) ?? [];
  return repo ? { repo, revision } : undefined;
}

export function cachedPath({ repo, revision }: HubRepo, file: string): string {
  return join(cacheFolder(), repo, revision, file);
}

/** The path of a hub file, downloaded and checked unless it is in the cache. */
export function hubFile(source: HubRepo, file: string, hooks: DownloadHooks): Promise<string> {
  const path = cachedPath(source, file);
  return makeOnce(path, hooks.signal, async (signal) => {
    const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
    const name = `${source.repo}/${file}`;
    const part = `${path}.part`;
    try {
      const encoded = file.split("/").map(encodeURIComponent).join("/");
      const url = new URL(`${hub}/${source.repo}/resolve/${source.revision}/${encoded}`);
      const expected = source.pinned?.[file] ?? (await askFingerprint(url, signal));
      const report = (done: number) =>
        hooks.onProgress?.({ task: `Downloading ${name}`, done, total: expected.bytes, unit: "bytes" });
      await download(url, part, expected.bytes, report, signal);
      if ((await digestOf(part, expected)) !== expected.digest) {
        await rm(part);
        throw new Error("its checksum is wrong, so it was discarded");
      }
      await rename(part, path);
    } catch (error) {
      const reason = reasonOf(error);
      const advice = "Check the network, or set HTTPS_PROXY to your proxy or HF_ENDPOINT to a mirror.";
      throw new IngatError(
        "download_failed",
        `Could not download ${name}: ${reason}.${error instanceof HubRefusal ? "" : ` ${advice}`}`,
        { cause: error, retryable: !(error instanceof HubRefusal) },
      );
    }
  });
}

class HubRefusal extends Error {}

function failure({ status }: Response): Error {
  if (status === 404) return new HubRefusal("the hub has no such file (404)");
  if (status !== 401 && status !== 403) return new Error(`the hub answered ${status}`);
  return new HubRefusal(`the hub refused it (${status}); check the name, and set HF_TOKEN if the model is gated`);
}

/** `fetch` drops the token when a redirect leaves the hub, as it does for every large file. */
function hubHeaders(): Record<string, string> {
  const token = process.env.HF_TOKEN?.trim();
  return { "accept-encoding": "identity", ...(token && { authorization: `Bearer ${token}` }) };
}

async function askFingerprint(start: URL, signal: AbortSignal): Promise<Fingerprint> {
  let url = start;
  for (let hop = 0; hop < 5; hop++) {
    const response = await proxiedFetch(url, {
      method: "HEAD",
      headers: hubHeaders(),
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(answerMs)]),
    });
    if (response.status >= 400) throw failure(response);
    const { headers } = response;
    const next = new URL(headers.get("location") ?? url, url);
    if (!response.ok && next.origin === start.origin) {
      url = next;
      continue;
    }
    const digest = /"([0-9a-f]{40}|[0-9a-f]{64})"/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[1];
    const bytes = Number(headers.get("x-linked-size") ?? (response.ok && headers.get("content-length")));
    if (digest && bytes > 0) return { bytes, digest };
    break;
  }
  throw new Error("the hub gave no size and checksum for it");
}

/** Goes on after a broken connection for as long as each attempt gets further. */
async function download(url: URL, part: string, bytes: number, report: (done: number) => void, signal: AbortSignal) {
  for (let had = await sizeOf(part); had < bytes; ) {
    const fault = await downloadRest(url, part, had, report, signal).then(
      () => new Error("the file ended early"),
      (error: unknown) => error,
    );
    const has = await sizeOf(part);
    if (has < bytes && (has <= had || signal.aborted)) throw fault;
    had = has;
  }
}

async function downloadRest(url: URL, part: string, from: number, report: (done: number) => void, signal: AbortSignal) {
  const silence = new AbortController();
  const giveUp = () => silence.abort(new Error("the hub stopped answering"));
  let timer = setTimeout(giveUp, answerMs);
  try {
    const response = await proxiedFetch(url, {
      headers: { ...hubHeaders(), ...(from > 0 && { range: `bytes=${from}-` }) },
      signal: AbortSignal.any([signal, silence.signal]),
    });
    if (!response.ok || !response.body) throw failure(response);
    clearTimeout(timer);
    timer = setTimeout(giveUp, stallMs);
    let done = response.status === 206 ? from : 0;
    let reportedAt = 0;
    const file = await open(part, done > 0 ? "a" : "w");
    try {
      for await (const chunk of response.body) {
        await file.writeFile(chunk);
        timer.refresh();
        done += chunk.length;
        if (Date.now() - reportedAt < 100) continue;
        reportedAt = Date.now();
        report(done);
      }
      report(done);
    } finally {
      await file.close();
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

async function digestOf(path: string, { bytes, digest }: Fingerprint): Promise<string> {
  const hash = digest.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}
