import { withRoom } from "../arrays.ts";
import { type Arena, rowsPerBlock } from "./arena.ts";

/** Below any cosine: marks an entry that has no vector. */
export const noCosine = -2;

/** One scope's vectors in the arena. An entry can have several rows, and entries are added in rising order. */
export class VectorRows {
  readonly arena: Arena;
  readonly #blocks: number[] = [];
  #entry = new Int32Array(0);
  #step = new Float32Array(0);
  #size = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  get bytes(): number {
    return this.#blocks.length * this.arena.blockBytes + this.#entry.length * 8;
  }

  /** Adds the stored vector that starts at an offset. */
  add(entry: number, codes: DataView, at: number): void {
    const row = this.#size++;
    if (row % rowsPerBlock === 0) {
      this.#blocks.push(this.arena.allocate());
      this.#entry = withRoom(this.#entry, row + rowsPerBlock);
      this.#step = withRoom(this.#step, row + rowsPerBlock);
    }
    this.#entry[row] = entry;
    this.#step[row] = Math.abs(codes.getFloat32(at, true));
    const values = new Uint8Array(codes.buffer, codes.byteOffset + at + 4, this.arena.dimensions);
    this.arena.write(this.#blocks.at(-1) as number, row % rowsPerBlock, values);
  }

  /** Raises each entry's place in `cosines` to the cosine of its nearest row, to within about 0.002. */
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

  /** The cosine of each of an entry's rows. */
  cosinesOf(query: Float32Array, entry: number): number[] {
    let first = 0;
    for (let high = this.#size; first < high; ) {
      const middle = (first + high) >> 1;
      if ((this.#entry[middle] as number) < entry) first = middle + 1;
      else high = middle;
    }
    const cosines = [];
    let dots: Int32Array | undefined;
    for (let row = first, queryStep = 0; row < this.#size && this.#entry[row] === entry; row++) {
      queryStep ||= this.arena.setQuery(query);
      if (!dots || row % rowsPerBlock === 0)
        dots = this.arena.scan(this.#blocks[Math.floor(row / rowsPerBlock)] as number);
      cosines.push((dots[row % rowsPerBlock] as number) * (this.#step[row] as number) * queryStep);
    }
    return cosines;
  }

  release(): void {
    for (const block of this.#blocks.splice(0)) this.arena.release(block);
  }
}
