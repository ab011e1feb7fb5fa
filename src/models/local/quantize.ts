/** GGML's tensor formats. Each `encode` packs 32 weights into one block. */
export const formats = {
  F32: { type: 0, blockBytes: 128, encode: encodeF32 },
  Q4_0: { type: 2, blockBytes: 18, encode: encodeQ4 },
  Q8_0: { type: 8, blockBytes: 34, encode: encodeQ8 },
};

export type Format = keyof typeof formats;

export const blockWeights = 32;

const scratch = new DataView(new ArrayBuffer(4));

/** A block's scale as an IEEE half. Scales are far below the largest half, so none overflows. */
function half(value: number): number {
  const sign = value < 0 ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size < 2 ** -14) return sign | Math.round(size * 2 ** 24);
  scratch.setFloat32(0, size);
  return sign | ((scratch.getUint32(0) - (112 << 23) + 0x1000) >>> 13);
}

/** The block's weight of greatest magnitude, with its sign. */
function peak(weights: Float32Array, from: number): number {
  let found = 0;
  for (let i = from; i < from + blockWeights; i++) {
    const weight = weights[i] ?? 0;
    if (Math.abs(weight) > Math.abs(found)) found = weight;
  }
  return found;
}

function encodeF32(weights: Float32Array, from: number, out: DataView, at: number): void {
  for (let i = 0; i < blockWeights; i++) out.setFloat32(at + 4 * i, weights[from + i] ?? 0, true);
}

function encodeQ8(weights: Float32Array, from: number, out: DataView, at: number): void {
  const scale = Math.abs(peak(weights, from)) / 127;
  const inverse = scale ? 1 / scale : 0;
  out.setUint16(at, half(scale), true);
  for (let i = 0; i < blockWeights; i++) out.setInt8(at + 2 + i, Math.floor((weights[from + i] ?? 0) * inverse + 0.5));
}

function encodeQ4(weights: Float32Array, from: number, out: DataView, at: number): void {
  const scale = peak(weights, from) / -8;
  const inverse = scale ? 1 / scale : 0;
  out.setUint16(at, half(scale), true);
  for (let i = 0; i < 16; i++) {
    const low = Math.min(15, ((weights[from + i] ?? 0) * inverse + 8.5) | 0);
    const high = Math.min(15, ((weights[from + 16 + i] ?? 0) * inverse + 8.5) | 0);
    out.setUint8(at + 2 + i, low | (high << 4));
  }
}
