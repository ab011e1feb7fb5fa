// Plain JavaScript, so that it starts alike from the sources and from the build, with no loader.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parentPort } from "node:worker_threads";
import { Tokenizer } from "@huggingface/tokenizers";
import { cutWindows } from "../windows.js";

/**
 * @typedef {{ weights: string, tokenizer: string, tokenizerConfig: string }} OnnxFiles
 * @typedef {{ do: "load" }
 *   | { do: "embed", text: string, pooling: "mean" | "cls", contextTokens?: number }
 *   | { do: "windows", text: string, contextTokens?: number }
 *   | { do: "score", query: string, text: string }} OnnxTask
 * @typedef {{ files: OnnxFiles, task: OnnxTask }} OnnxRequest
 * @typedef {{ result?: unknown, fault?: string }} OnnxReply
 * @typedef {typeof import("onnxruntime-web")} Runtime
 * @typedef {Awaited<ReturnType<typeof load>>} Loaded
 */

/** Sentence models are trained on short passages, and attention costs the square of the length. */
const defaultWindowTokens = 256;
/** Room in a window for the model's own marks and a prefix. */
const reservedTokens = 8;

const require = createRequire(import.meta.url);

/**
 * A process is started for the native runtime, and a thread takes its place if this throws.
 *
 * @type {Runtime | undefined}
 */
const native = parentPort ? undefined : require("onnxruntime-node");

/** @returns {Promise<Runtime>} */
async function importWasm() {
  const shipped = join(dirname(require.resolve("./onnx-worker.js")), "wasm");
  // The build copies the files here. The sources run on the package that it copies them from.
  const folder = existsSync(shipped) ? shipped : dirname(require.resolve("onnxruntime-web"));
  const wasm = await import(pathToFileURL(join(folder, "ort.wasm.bundle.min.mjs")).href);
  wasm.env.wasm.numThreads = 1;
  wasm.env.wasm.wasmBinary ??= await readFile(join(folder, "ort-wasm-simd-threaded.wasm"));
  return wasm;
}

/**
 * @param {Runtime} ort
 * @param {Buffer} weights
 */
async function startSession(ort, weights) {
  const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: /** @type {const} */ (3) };
  return { ort, session: await ort.InferenceSession.create(weights, options) };
}

/** @param {OnnxFiles} files */
async function load(files) {
  const config = JSON.parse(await readFile(files.tokenizerConfig, "utf8"));
  const tokenizer = new Tokenizer(JSON.parse(await readFile(files.tokenizer, "utf8")), config);
  const weights = await readFile(files.weights);
  // The native runtime is the older one, and refuses models in a newer format.
  const started = native && (await startSession(native, weights).catch(() => undefined));
  const { ort, session } = started ?? (await startSession(await importWasm(), weights));
  // A tokenizer that knows no limit gives an enormous one.
  const maxTokens = config.model_max_length < 1e6 ? Number(config.model_max_length) : 512;
  return { tokenizer, ort, session, maxTokens };
}

/**
 * Runs one text, never a batch: padding changes a quantized model's output, and is slower.
 *
 * @param {Loaded} model
 * @param {{ ids: number[], token_type_ids?: number[] }} encoding
 * @param {number} limit
 */
async function run({ ort, session }, { ids, token_type_ids }, limit) {
  /** @type {Record<string, number[]>} */
  const inputs = {
    input_ids: ids,
    attention_mask: ids.map(() => 1),
    token_type_ids: token_type_ids ?? ids.map(() => 0),
  };
  const feeds = session.inputNames.map((name) => {
    const all = inputs[name];
    if (!all) throw new Error(`it takes an input, ${name}, that a text encoder does not have`);
    const kept = all.length > limit ? [...all.slice(0, limit - 1), ...all.slice(-1)] : all;
    return [name, new ort.Tensor("int64", BigInt64Array.from(kept, BigInt), [1, kept.length])];
  });
  const outputs = await session.run(Object.fromEntries(feeds));
  const output = outputs.sentence_embedding ?? outputs[session.outputNames[0] ?? ""];
  if (!(output?.data instanceof Float32Array)) throw new Error("its output is not float32");
  return { numbers: output.data, width: output.dims.at(-1) ?? 0 };
}

/**
 * The sum of the tokens' vectors, which points the same way as their mean.
 *
 * @param {Float32Array} numbers
 * @param {number} width
 */
function sumRows(numbers, width) {
  const sum = new Float32Array(width);
  for (let row = 0; row < numbers.length; row += width) {
    for (let i = 0; i < width; i++) sum[i] = (sum[i] ?? 0) + (numbers[row + i] ?? 0);
  }
  return sum;
}

/**
 * @param {Loaded} model
 * @param {OnnxTask} task
 */
async function perform(model, task) {
  const { tokenizer, maxTokens } = model;
  switch (task.do) {
    case "load":
      return undefined;
    case "windows": {
      const limit = Math.min(task.contextTokens ?? defaultWindowTokens, maxTokens) - reservedTokens;
      /** @type {Map<string, number>} */
      const counts = new Map();
      return cutWindows(task.text, limit, (piece) => {
        const count = counts.get(piece) ?? tokenizer.tokenize(piece).length;
        counts.set(piece, count);
        return count;
      });
    }
    case "embed": {
      const limit = Math.min(task.contextTokens ?? 512, maxTokens);
      const { numbers, width } = await run(model, tokenizer.encode(task.text), limit);
      return task.pooling === "cls" ? numbers.slice(0, width) : sumRows(numbers, width);
    }
    case "score": {
      const limit = Math.min(maxTokens, 512);
      // Cut by characters first, so that a long query leaves room for the text.
      const pair = { text_pair: task.text.slice(0, 8 * limit) || " ", return_token_type_ids: true };
      const { numbers, width } = await run(model, tokenizer.encode(task.query.slice(0, limit / 2), pair), limit);
      if (width > 2) throw new Error("it gives vectors, so it is an embedder and not a cross-encoder");
      return numbers[width - 1];
    }
  }
}

/** @type {Map<string, Loaded>} */
const models = new Map();

/**
 * @param {OnnxRequest} request
 * @returns {Promise<OnnxReply>}
 */
async function answer({ files, task }) {
  try {
    const model = models.get(files.weights) ?? (await load(files));
    models.set(files.weights, model);
    return { result: await perform(model, task) };
  } catch (error) {
    return { fault: `Could not run ${files.weights}: ${error instanceof Error ? error.message : error}` };
  }
}

// Ctrl-C reaches the whole process group, and the parent may still have work to finish. This ends when it does.
if (native) process.on("SIGINT", () => {});

let turn = Promise.resolve();

(parentPort ?? process).on("message", (/** @type {OnnxRequest} */ request) => {
  turn = turn.then(async () => {
    const reply = await answer(request);
    if (parentPort) parentPort.postMessage(reply);
    else process.send?.(reply, () => {});
  });
});
