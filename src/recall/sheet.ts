import { withRoom } from "./arrays.ts";
import type { Shelf } from "./shelf.ts";

/** One search's working columns for one shelf, by slot. */
export interface Sheet {
  shelf: Shelf;
  marks: Uint8Array;
  /** BM25, with the words of neighbouring turns. */
  keyword: Float32Array;
  /** A bit for each of the query's words that the entry itself holds. */
  held: Int32Array;
  cosine: Float32Array;
  /** What it gains from the dates that the query names. */
  date: Float32Array;
  /** One word's frequency while it is scored, and the slots where that is not zero. */
  frequency: Float32Array;
  touched: Int32Array;
}

// Ranking never awaits, so one buffer serves every search, and none allocates by the size of its scope.
let buffer = new Uint8Array(0);
const bytesPerSlot = 28;

/** Blank sheets, valid until the next call. */
export function blankSheets(shelves: readonly Shelf[]): Sheet[] {
  const bytes = shelves.reduce((sum, shelf) => sum + shelf.size * bytesPerSlot, 0);
  buffer = withRoom(buffer, bytes).fill(0, 0, bytes);
  let at = 0;
  return shelves.map((shelf) => {
    const column = <T>(Column: new (buffer: ArrayBuffer, at: number, length: number) => T) => {
      at += shelf.size * 4;
      return new Column(buffer.buffer, at - shelf.size * 4, shelf.size);
    };
    return {
      shelf,
      marks: column<Uint8Array>(Uint8Array),
      keyword: column<Float32Array>(Float32Array),
      held: column<Int32Array>(Int32Array),
      cosine: column<Float32Array>(Float32Array),
      date: column<Float32Array>(Float32Array),
      frequency: column<Float32Array>(Float32Array),
      touched: column<Int32Array>(Int32Array),
    };
  });
}
