import { type FileHandle, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { gguf, ggufHeader, padding, type TensorInfo } from "./gguf.ts";
import type { DownloadHooks } from "./hub.ts";
import { blockWeights, type Format, formats } from "./quantize.ts";

export type Quantization = Exclude<Format, "F32">;

interface Config {
  hidden_size: number;
  intermediate_size: number;
  max_position_embeddings: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  num_hidden_layers: number;
  rms_norm_eps: number;
  rope_theta: number;
  bos_token_id: number;
  eos_token_id: number;
  pad_token_id: number;
}

interface Vocabulary {
  added_tokens: { id: number }[];
  model: { vocab: Record<string, number>; merges: string[] };
}

interface Tensor extends TensorInfo {
  format: Format;
  rows: number;
  columns: number;
  /** Where its weights start in the source file. */
  start: number;
}

const tensorNames: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

/** Writes a SmolLM2 checkpoint (Llama, bfloat16) as GGUF, holding a few megabytes of it at a time. */
export async function convertToGguf(
  job: { name: string; folder: string; target: string; quantization: Quantization },
  hooks: DownloadHooks,
): Promise<void> {
  const json = async (file: string) => JSON.parse(await readFile(join(job.folder, file), "utf8"));
  const config: Config = await json("config.json");
  const metadata = {
    ...modelMetadata(job.name, config, job.quantization),
    ...tokenizerMetadata(config, await json("tokenizer.json"), (await json("tokenizer_config.json")).chat_template),
  };
  const source = await open(join(job.folder, "model.safetensors"));
  let target: FileHandle | undefined;
  try {
    target = await open(job.target, "w");
    const tensors = await listTensors(source, job.quantization);
    const total = tensors.reduce((sum, tensor) => sum + tensor.bytes, 0);
    let done = 0;
    await target.writeFile(ggufHeader(metadata, tensors));
    for (const tensor of tensors) {
      for await (const piece of encodeTensor(source, tensor, config.hidden_size / config.num_attention_heads)) {
        hooks.signal?.throwIfAborted();
        await target.writeFile(piece);
      }
      await target.writeFile(padding(tensor.bytes));
      done += tensor.bytes;
      hooks.onProgress?.({ task: `Converting ${job.name}`, done, total, unit: "bytes" });
    }
    await target.sync();
  } finally {
    await Promise.all([source.close(), target?.close()]);
  }
}

function modelMetadata(name: string, config: Config, quantization: Quantization) {
  return {
    "general.architecture": gguf.string("llama"),
    "general.name": gguf.string(name),
    "general.file_type": gguf.uint({ Q4_0: 2, Q8_0: 7 }[quantization]),
    "general.quantization_version": gguf.uint(2),
    "llama.block_count": gguf.uint(config.num_hidden_layers),
    "llama.context_length": gguf.uint(config.max_position_embeddings),
    "llama.embedding_length": gguf.uint(config.hidden_size),
    "llama.feed_forward_length": gguf.uint(config.intermediate_size),
    "llama.attention.head_count": gguf.uint(config.num_attention_heads),
    "llama.attention.head_count_kv": gguf.uint(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": gguf.float(config.rms_norm_eps),
    "llama.rope.dimension_count": gguf.uint(config.hidden_size / config.num_attention_heads),
    "llama.rope.freq_base": gguf.float(config.rope_theta),
  };
}

function tokenizerMetadata(config: Config, { model, added_tokens }: Vocabulary, chatTemplate: string) {
  const [normal, control] = [1, 3];
  const added = new Set(added_tokens.map(({ id }) => id));
  const tokens = Object.entries(model.vocab).sort((a, b) => a[1] - b[1]);
  return {
    "tokenizer.ggml.model": gguf.string("gpt2"),
    "tokenizer.ggml.pre": gguf.string("smollm"),
    "tokenizer.ggml.tokens": gguf.strings(tokens.map(([token]) => token)),
    "tokenizer.ggml.token_type": gguf.ints(tokens.map(([, id]) => (added.has(id) ? control : normal))),
    "tokenizer.ggml.merges": gguf.strings(model.merges),
    "tokenizer.ggml.bos_token_id": gguf.uint(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": gguf.uint(config.eos_token_id),
    "tokenizer.ggml.padding_token_id": gguf.uint(config.pad_token_id),
    "tokenizer.ggml.add_bos_token": gguf.bool(false),
    "tokenizer.chat_template": gguf.string(chatTemplate),
  };
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error("the checkpoint is cut short");
  return buffer;
}

async function listTensors(source: FileHandle, quantization: Quantization): Promise<Tensor[]> {
  const headerBytes = Number((await readAt(source, 0, 8)).readBigUInt64LE());
  const header: Record<string, { dtype: string; shape: [number, number?]; data_offsets: [number, number] }> =
    JSON.parse((await readAt(source, 8, headerBytes)).toString());
  return Object.entries(header)
    .filter(([key]) => key !== "__metadata__")
    .map(([key, { dtype, shape, data_offsets }]) => {
      const [, layer, part = ""] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(key) ?? [];
      if (!tensorNames[part] || dtype !== "BF16") throw new Error(`${key} (${dtype}) is not a tensor of SmolLM2`);
      const [rows, columns] = shape[1] === undefined ? [1, shape[0]] : [shape[0], shape[1]];
      // The embeddings double as the output layer, which suffers most from four bits.
      const format = rows === 1 ? "F32" : part === "embed_tokens" ? "Q8_0" : quantization;
      return {
        name: `${layer ? `blk.${layer}.` : ""}${tensorNames[part]}.weight`,
        shape: rows === 1 ? [columns] : [rows, columns],
        type: formats[format].type,
        bytes: ((rows * columns) / blockWeights) * formats[format].blockBytes,
        start: 8 + headerBytes + data_offsets[0],
        format,
        rows,
        columns,
      };
    });
}

async function* encodeTensor(source: FileHandle, tensor: Tensor, headRows: number): AsyncGenerator<Uint8Array> {
  const { columns } = tensor;
  const rotary = /attn_[qk]\./.test(tensor.name);
  // Transformers keeps a head's rotary pairs in two halves; llama.cpp interleaves them.
  const sourceRow = (row: number) => {
    const inHead = row % headRows;
    return rotary ? row - inHead + (inHead >> 1) + (inHead & 1) * (headRows / 2) : row;
  };
  const step = 4 * headRows;
  for (let first = 0; first < tensor.rows; first += step) {
    const rows = Math.min(step, tensor.rows - first);
    const bytes = await readAt(source, tensor.start + 2 * first * columns, 2 * rows * columns);
    yield encodeRows(new Uint16Array(bytes.buffer, bytes.byteOffset, rows * columns), tensor, sourceRow);
  }
}

function encodeRows(halves: Uint16Array, { columns, format }: Tensor, sourceRow: (row: number) => number): Uint8Array {
  const { encode, blockBytes } = formats[format];
  const out = new DataView(new ArrayBuffer((halves.length / blockWeights) * blockBytes));
  const bits = new Uint32Array(columns);
  const weights = new Float32Array(bits.buffer);
  for (let row = 0, at = 0; row * columns < halves.length; row++) {
    const from = sourceRow(row) * columns;
    for (let i = 0; i < columns; i++) bits[i] = (halves[from + i] ?? 0) << 16;
    for (let i = 0; i < columns; i += blockWeights, at += blockBytes) encode(weights, i, out, at);
  }
  return new Uint8Array(out.buffer);
}
