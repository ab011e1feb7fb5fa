import { createHash } from "node:crypto";
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { join, resolve } from "node:path";
import { IngatError } from "../../core/errors.ts";
import type { OnnxSource } from "../options.ts";
import { type DownloadHooks, type HubRepo, hubFile, parseRepo } from "./hub.ts";
import type { OnnxFiles } from "./onnx-worker.js";

export interface OnnxLocation {
  id: string;
  files(hooks: DownloadHooks): Promise<OnnxFiles>;
}

export function locateOnnx(option: string, { onnx, file }: OnnxSource): OnnxLocation {
  if (existsSync(onnx)) return inFolder(option, resolve(onnx), file);
  const repo = parseRepo(onnx);
  if (repo) return onHub(repo, file ?? "onnx/model.onnx", file ? `${onnx}/${file}` : onnx);
  throw new IngatError("invalid_input", `${option}.onnx: ${onnx} is neither a folder nor a hub name (owner/name).`);
}

export function onHub(repo: HubRepo, file: string, id: string): OnnxLocation {
  return {
    id,
    files: async (hooks) => ({
      tokenizerConfig: await hubFile(repo, "tokenizer_config.json", hooks),
      tokenizer: await hubFile(repo, "tokenizer.json", hooks),
      weights: await hubFile(repo, file, hooks),
    }),
  };
}

function inFolder(option: string, folder: string, file: string | undefined): OnnxLocation {
  const find = (...names: string[]) => {
    const path = names.map((name) => join(folder, name)).find(existsSync);
    if (path) return path;
    throw new IngatError("invalid_input", `${option}.onnx: the folder ${folder} has no ${names.join(" or ")}.`);
  };
  const files = {
    weights: file ? find(file) : find("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx"),
    tokenizer: find("tokenizer.json"),
    tokenizerConfig: find("tokenizer_config.json"),
  };
  return { id: `onnx-${sampleDigest(files.weights)}`, files: async () => files };
}

/** Names weights by samples of their bytes, so that a folder can move but other weights in it are noticed. */
function sampleDigest(path: string): string {
  const samples = 64;
  const hash = createHash("sha256");
  const sample = Buffer.alloc(1024);
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    for (let i = 0; i < samples; i++) {
      hash.update(sample.subarray(0, readSync(file, sample, { position: Math.floor((size * i) / samples) })));
    }
  } finally {
    closeSync(file);
  }
  return hash.digest("hex").slice(0, 16);
}
