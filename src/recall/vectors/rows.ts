import { withRoom } from "../arrays.ts";
import { type Arena, rowsPerBlock } from "./arena.ts";

/** Below any cosine: marks an entry that has no vector. */
export const noCosine = -2;

/** One scope's vectors in the arena. A long text has a row for each of its windows. */
export class VectorRows {
  readonly arena: Arena;
  readonly #blocks: number[] = [];
  #entry = new Int32Array(rowsPerBlock);
  #step = new Float32Array(rowsPerBlock);
  #size = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  get bytes(): number {
    return this.#blocks.length * this.arena.blockBytes + this.#entry.length * 8;
  }

  /** Adds the stored codes that lie between two offsets. */
  add(entry: number, codes: DataView, start: number, end: number): void {
    const { dimensions } = this.arena;
    for (let at = start; at < end; at += 4 + dimensions) {
      const row = this.#size++;
      if (row % rowsPerBlock === 0) {
        this.#blocks.push(this.arena.allocate());
        this.#entry = withRoom(this.#entry, row + rowsPerBlock);
        this.#step = withRoom(this.#step, row + rowsPerBlock);
      }
      this.#entry[row] = entry;
      this.#step[row] = codes.getFloat32(at, true);
      const values = new Uint8Array(codes.buffer, codes.byteOffset + at + 4, dimensions);
      this.arena.write(this.#blocks.at(-1) as number, row % rowsPerBlock, values);
    }
  }

  /** Raises each entry of `cosines` to that of its nearest window, to within about 0.002. */
  scan(query: Float32Array, cosines: Float32Array): void {
    const queryStep = this.arena.setQuery(query);
    const entries = this.#entry;
    const steps = this.#step;
    let row = 0;
    for (const block of this.#blocks) {
      const dots = this.arena.scan(block);
      const count = Math.min(rowsPerBlock, this.#size - row);
      for (let i = 0; i < count; i++, row++) {
        const entry = entries[row] as number;
        const cosine = (dots[i] as number) * (steps[row] as number) * queryStep;
        if (cosine > (cosines[entry] as number)) cosines[entry] = cosine;
      }
    }
  }

  release(): void {
    for (const block of this.#blocks.splice(0)) this.arena.release(block);
  }
}
