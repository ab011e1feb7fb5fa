import { withRoom } from "../arrays.ts";
import { type Arena, rowsPerBlock } from "./arena.ts";

/** Below any cosine: marks a slot that has no vector. */
export const noCosine = -2;

/** One scope's vectors in the arena. A long text has a row for each of its windows. */
export class VectorRows {
  readonly arena: Arena;
  readonly #blocks: number[] = [];
  #slot = new Int32Array(rowsPerBlock);
  #step = new Float32Array(rowsPerBlock);
  #size = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  get bytes(): number {
    return this.#blocks.length * this.arena.blockBytes + this.#slot.length * 8;
  }

  /** Adds the stored codes that lie between two offsets. */
  add(slot: number, codes: DataView, start: number, end: number): void {
    const { dimensions } = this.arena;
    for (let at = start; at < end; at += 4 + dimensions) {
      const row = this.#size++;
      if (row % rowsPerBlock === 0) {
        this.#blocks.push(this.arena.allocate());
        this.#slot = withRoom(this.#slot, row + rowsPerBlock);
        this.#step = withRoom(this.#step, row + rowsPerBlock);
      }
      this.#slot[row] = slot;
      this.#step[row] = codes.getFloat32(at, true);
      const values = new Uint8Array(codes.buffer, codes.byteOffset + at + 4, dimensions);
      this.arena.write(this.#blocks.at(-1) as number, row % rowsPerBlock, values);
    }
  }

  /** Raises each slot of `cosines` to that of its nearest window, to within about 0.002. */
  scan(query: Float32Array, cosines: Float32Array): void {
    const queryStep = this.arena.setQuery(query);
    const slots = this.#slot;
    const steps = this.#step;
    let row = 0;
    for (const block of this.#blocks) {
      const dots = this.arena.scan(block);
      const count = Math.min(rowsPerBlock, this.#size - row);
      for (let i = 0; i < count; i++, row++) {
        const slot = slots[row] as number;
        const cosine = (dots[i] as number) * (steps[row] as number) * queryStep;
        if (cosine > (cosines[slot] as number)) cosines[slot] = cosine;
      }
    }
  }

  release(): void {
    for (const block of this.#blocks.splice(0)) this.arena.release(block);
  }
}
