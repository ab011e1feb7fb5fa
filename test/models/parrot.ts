import { gguf, ggufHeader, padding } from "../../src/models/local/gguf.ts";

const width = 32;
const tokenTypes = { normal: 1, unknown: 2, control: 3, whole: 4, byte: 6 };

/**
 * A GGUF model of a few kilobytes that ignores its prompt. Each of `replies` is one token, and it
 * prefers to stop, then each reply in turn. So it says the first that a server's grammar allows.
 * It reads a prompt at a token a byte.
 */
export function parrotGguf(replies) {
  const byte = (_, code) => [`<0x${code.toString(16).toUpperCase().padStart(2, "0")}>`, tokenTypes.byte, 0];
  const vocabulary = [
    ["<unk>", tokenTypes.unknown, 0],
    ["<s>", tokenTypes.control, 0],
    ["</s>", tokenTypes.control, replies.length + 1],
    ...Array.from({ length: 256 }, byte),
    ["▁", tokenTypes.normal, 0],
    ...replies.map((reply, i) => [reply, tokenTypes.whole, replies.length - i]),
  ];
  const metadata = {
    "general.architecture": gguf.string("llama"),
    "general.file_type": gguf.uint(0),
    "llama.block_count": gguf.uint(1),
    "llama.context_length": gguf.uint(32_768),
    "llama.embedding_length": gguf.uint(width),
    "llama.feed_forward_length": gguf.uint(width),
    "llama.attention.head_count": gguf.uint(1),
    "llama.attention.head_count_kv": gguf.uint(1),
    "llama.attention.layer_norm_rms_epsilon": gguf.float(1e-5),
    "tokenizer.ggml.model": gguf.string("llama"),
    "tokenizer.ggml.tokens": gguf.strings(vocabulary.map(([text]) => text)),
    "tokenizer.ggml.token_type": gguf.ints(vocabulary.map(([, type]) => type)),
  };
  const tensor = (name, rows, shape = [rows.length, width]) => {
    const data = Buffer.from(Float32Array.from(rows.flatMap((value) => Array(width).fill(value))).buffer);
    return { name: `${name}.weight`, shape, type: 0, bytes: data.length, data };
  };
  // Every token is embedded alike and the one layer adds nothing, so the output's rows alone decide.
  const tensors = [
    tensor("token_embd", Array(vocabulary.length).fill(1)),
    tensor(
      "output",
      vocabulary.map(([, , preference]) => preference),
    ),
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => tensor(name, [1], [width])),
    ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map((name) =>
      tensor(`blk.0.${name}`, Array(width).fill(0)),
    ),
  ];
  return Buffer.concat([ggufHeader(metadata, tensors), ...tensors.flatMap(({ data }) => [data, padding(data.length)])]);
}
