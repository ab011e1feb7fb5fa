import type { Reranker } from "../../core/contracts.ts";
import type { EmbedderSource } from "../embedder-runtime.ts";
import type { OnnxEmbedder, OnnxSource } from "../options.ts";
import type { HubRepo, ProgressHooks } from "./hub.ts";
import { locateOnnx, type OnnxLocation, onHub } from "./onnx-files.ts";
import { onnxPool } from "./onnx-pool.ts";
import type { OnnxFiles, OnnxTask } from "./onnx-worker.js";

const miniLm: HubRepo = {
  repo: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  pinned: {
    "tokenizer.json": { bytes: 711_661, digest: "c17ed520ed8438736732a54957a69306b8822215" },
    "tokenizer_config.json": { bytes: 366, digest: "37fca74771bc76a8e01178ce3a6055a0995f8093" },
    "onnx/model_quantized.onnx": {
      bytes: 22_972_370,
      digest: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
  },
};

export const localReranker: OnnxSource = {
  onnx: "cross-encoder/ms-marco-MiniLM-L6-v2@233902d25c440f23af6f7d6e94d2946bac0bee0a",
};

/** After a failed download, calls fail at once for this long, so that searching offline stays quick. */
const pauseAfterFailureMs = 30_000;

export function localEmbedder(hooks: ProgressHooks): EmbedderSource {
  const location = onHub(miniLm, "onnx/model_quantized.onnx", "all-MiniLM-L6-v2-q8");
  return { ...embedderAt(location, {}, hooks, 248), dimensions: 384 };
}

export function onnxEmbedder(option: OnnxEmbedder, hooks: ProgressHooks): EmbedderSource {
  return embedderAt(locateOnnx("embedder", option), option, hooks, 56);
}

export function onnxReranker(source: OnnxSource, hooks: ProgressHooks): { rerank: Reranker; close(): Promise<void> } {
  const model = new OnnxModel(locateOnnx("reranker", source), hooks);
  return {
    rerank: (query, texts) =>
      model.run<number>(
        texts.map((text) => ({ do: "score", query, text })),
        true,
      ),
    close: () => model.close(),
  };
}

/** A token is at least a byte, so a text of `surelyFitsBytes` is one window without asking the tokenizer. */
function embedderAt(
  location: OnnxLocation,
  { pooling = "mean", contextTokens }: Omit<OnnxEmbedder, "onnx">,
  hooks: ProgressHooks,
  surelyFitsBytes: number,
): EmbedderSource {
  const model = new OnnxModel(location, hooks);
  return {
    id: location.id + (pooling === "mean" ? "" : ` (${pooling})`),
    loadsFirst: true,
    batchSize: () => 4096,
    embed: (texts, purpose) =>
      model.run(
        texts.map((text) => ({ do: "embed", text, pooling, contextTokens })),
        purpose === "query",
      ),
    async windows(text) {
      if (Buffer.byteLength(text) <= surelyFitsBytes) return [text];
      // Cutting takes far less time than embedding, unless the text is huge.
      return (await model.run<string[]>([{ do: "windows", text, contextTokens }], text.length < 20_000)).flat();
    },
    close: () => model.close(),
  };
}

/** One user's hold on a model: its download, and its share of the pool. */
class OnnxModel {
  readonly #location: OnnxLocation;
  readonly #hooks: ProgressHooks;
  readonly #closing = new AbortController();
  #files: Promise<OnnxFiles> | undefined;
  #retryAt = Number.POSITIVE_INFINITY;

  constructor(location: OnnxLocation, hooks: ProgressHooks) {
    this.#location = location;
    this.#hooks = hooks;
  }

  async run<Result>(tasks: OnnxTask[], urgent: boolean): Promise<Result[]> {
    const files = await this.#download();
    this.#closing.signal.throwIfAborted();
    return Promise.all(tasks.map((task) => onnxPool.run(this, files, task, urgent) as Promise<Result>));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#files, onnxPool.leave(this)]);
  }

  #download(): Promise<OnnxFiles> {
    if (this.#files && Date.now() < this.#retryAt) return this.#files;
    this.#retryAt = Number.POSITIVE_INFINITY;
    this.#files = this.#location.files({ ...this.#hooks, signal: this.#closing.signal }).catch((error) => {
      this.#retryAt = Date.now() + pauseAfterFailureMs;
      throw error;
    });
    return this.#files;
  }
}
