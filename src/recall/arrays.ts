type NumberArray = Uint8Array | Int32Array | Float32Array | Float64Array;

/** The same array if it holds `length` items, else a copy with room to spare. */
export function withRoom<T extends NumberArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}
