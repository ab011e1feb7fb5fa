import { existsSync, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { IngatError } from "../../core/errors.ts";
import { makeOnce } from "./cache.ts";
import { convertToGguf, type Quantization } from "./convert.ts";
import { cachedPath, type DownloadHooks, type HubRepo, hubFile, parseRepo } from "./hub.ts";

/** A model that its makers publish as safetensors, converted to GGUF after its download. */
export interface Checkpoint extends Required<HubRepo> {
  quantization: Quantization;
}

export type WeightsSource = "local" | { gguf: string } | Checkpoint;

const smolTokenizer = {
  "tokenizer.json": { bytes: 2_104_556, digest: "f922b1797f0c88e71addc8393787831f2477a4bd" },
  "tokenizer_config.json": { bytes: 3764, digest: "8c7b22013909450429303ed10be4398bd63f5457" },
};

export const localCheckpoint: Checkpoint = {
  repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
  revision: "31b70e2e869a7173562077fd711b654946d38674",
  quantization: "Q8_0",
  pinned: {
    ...smolTokenizer,
    "config.json": { bytes: 908, digest: "207e75b189e8d8b72a8966dddcce5502f653e5ba" },
    "model.safetensors": {
      bytes: 3_422_777_952,
      digest: "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    },
  },
};

/** Too weak to learn anything, and quick enough to test the runtime with. */
export const tinyCheckpoint: Checkpoint = {
  repo: "HuggingFaceTB/SmolLM2-135M-Instruct",
  revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
  quantization: "Q8_0",
  pinned: {
    ...smolTokenizer,
    "config.json": { bytes: 861, digest: "36293b6099200eb8aeb55ae2c01bca2ba46d80d0" },
    "model.safetensors": {
      bytes: 269_060_552,
      digest: "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    },
  },
};

export function weightsId(source: WeightsSource): string {
  if (source === "local") return weightsId(localCheckpoint);
  return "gguf" in source ? basename(source.gguf, ".gguf") : `${basename(source.repo)}-${source.quantization}`;
}

/** The GGUF file of a model, downloaded and converted first if need be. */
export async function resolveWeights(
  source: WeightsSource,
  hooks: DownloadHooks = {},
): Promise<{ path: string; id: string }> {
  if (source === "local") return resolveWeights(localCheckpoint, hooks);
  if (!("gguf" in source)) return { path: await converted(source, hooks), id: weightsId(source) };
  const found = locateGguf(source.gguf);
  return { path: "path" in found ? found.path : await hubFile(found.repo, found.file, hooks), id: weightsId(source) };
}

/** What `model: "local"` downloads on first use, unless it is `cached`. */
export function localWeightsDownload(): { name: string; bytes: number; folder: string; cached: boolean } {
  const path = convertedPath(localCheckpoint);
  const bytes = Object.values(localCheckpoint.pinned).reduce((sum, file) => sum + file.bytes, 0);
  return { name: localCheckpoint.repo, bytes, folder: dirname(path), cached: existsSync(path) };
}

export function locateGguf(gguf: string): { path: string } | { repo: HubRepo; file: string } {
  if (!gguf.startsWith("hf:")) {
    const path = resolve(gguf);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) return { path };
    throw new IngatError("invalid_input", `model.gguf: there is no file at ${path}.`);
  }
  const [, name = "", file] = /^hf:([^/]+\/[^/]+)\/((?:\w[\w.+-]*\/)*\w[\w.+-]*\.gguf)$/.exec(gguf) ?? [];
  const repo = parseRepo(name);
  if (repo && file) return { repo, file };
  throw new IngatError("invalid_input", `model.gguf: expected hf:owner/repo/file.gguf, got ${gguf}.`);
}

function convertedPath(checkpoint: Checkpoint): string {
  return cachedPath(checkpoint, `${weightsId(checkpoint)}.gguf`);
}

function converted(checkpoint: Checkpoint, hooks: DownloadHooks): Promise<string> {
  const path = convertedPath(checkpoint);
  return makeOnce(path, hooks.signal, async (signal) => {
    const sources: string[] = [];
    for (const file of Object.keys(checkpoint.pinned))
      sources.push(await hubFile(checkpoint, file, { ...hooks, signal }));
    const { repo, quantization } = checkpoint;
    const target = `${path}.part`;
    await convertToGguf({ name: basename(repo), folder: dirname(path), target, quantization }, { ...hooks, signal });
    await rename(target, path);
    await Promise.all(sources.map((source) => rm(source, { force: true })));
  });
}
