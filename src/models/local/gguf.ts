// The header of a GGUF file, version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

export interface TensorInfo {
  name: string;
  /** Outermost first, as safetensors has it. */
  shape: number[];
  type: number;
  bytes: number;
}

const alignment = 32;

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function u64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}

function f32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeFloatLE(value);
  return bytes;
}

const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const typed = (type: number, ...parts: Buffer[]) => Buffer.concat([u32(type), ...parts]);
const array = (type: number, items: Buffer[]) => typed(9, u32(type), u64(items.length), Buffer.concat(items));

/** Metadata values, each with its type tag. */
export const gguf = {
  uint: (value: number) => typed(4, u32(value)),
  float: (value: number) => typed(6, f32(value)),
  bool: (value: boolean) => typed(7, Buffer.of(Number(value))),
  string: (value: string) => typed(8, text(value)),
  ints: (values: number[]) => array(5, values.map(u32)),
  strings: (values: string[]) => array(8, values.map(text)),
};

/** The zeros that follow a header or a tensor of this size. */
export function padding(bytes: number): Buffer {
  return Buffer.alloc((alignment - (bytes % alignment)) % alignment);
}

export function ggufHeader(metadata: Record<string, Buffer>, tensors: TensorInfo[]): Buffer {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) parts.push(text(key), value);
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    parts.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += bytes + padding(bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}
