/** Rounds `vector` into `codes`, its largest value becoming `limit`. Returns what one step is worth. */
export function quantize(vector: Float32Array, codes: Int8Array | Int16Array, limit: number): number {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const step = largest / limit || 1;
  for (let i = 0; i < vector.length; i++) codes[i] = Math.round((vector[i] as number) / step);
  return step;
}

/**
 * The stored int8 form of an entry's vectors: for each, its step as a little-endian float32, then a byte a value.
 * The step of a statement's vector is stored with a minus sign.
 */
export function encodeCodes(windows: Float32Array[], statements: Float32Array[] = []): Uint8Array {
  const vectors = [...windows, ...statements];
  const codes = new Uint8Array(vectors.reduce((sum, vector) => sum + 4 + vector.length, 0));
  const view = new DataView(codes.buffer);
  let at = 0;
  for (const [i, vector] of vectors.entries()) {
    const step = quantize(vector, new Int8Array(codes.buffer, at + 4, vector.length), 127);
    view.setFloat32(at, i < windows.length ? step : -step, true);
    at += 4 + vector.length;
  }
  return codes;
}
