import { kernelBase64 } from "./kernel.ts";
import { quantize } from "./quantize.ts";

// Node has this global, but only the DOM's type library declares it.
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: { dots: Dots } };
};
type Dots = (query: number, rows: number, width: number, count: number, out: number) => void;

export const rowsPerBlock = 32;
const pageBytes = 65_536;

/**
 * The int8 vectors of every cached scope, in blocks of one WebAssembly memory. A memory for each scope
 * would reserve gigabytes of address space apiece.
 */
export class Arena {
  readonly dimensions: number;
  readonly blockBytes: number;
  readonly #width: number;
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  readonly #dots: Dots;
  readonly #free: number[] = [];
  /** The query is at address 0, then one block's results, then the blocks. */
  readonly #out: number;
  #end: number;
  #query: { vector: Float32Array; step: number } | undefined;
  #bytes = new Uint8Array();
  #results = new Int32Array();

  constructor(dimensions: number) {
    this.dimensions = dimensions;
    this.#width = Math.ceil(dimensions / 16) * 16;
    this.blockBytes = this.#width * rowsPerBlock;
    this.#out = this.#width * 2;
    this.#end = this.#out + rowsPerBlock * 4;
    const kernel = new WebAssembly.Module(Buffer.from(kernelBase64, "base64"));
    this.#dots = new WebAssembly.Instance(kernel, { arena: { memory: this.#memory } }).exports.dots;
    this.#grow();
  }

  allocate(): number {
    const reused = this.#free.pop();
    if (reused !== undefined) return reused;
    this.#end += this.blockBytes;
    if (this.#end > this.#bytes.length) this.#grow();
    return this.#end - this.blockBytes;
  }

  /** Zeroes the block, since it may hold what was just erased. */
  release(block: number): void {
    this.#bytes.fill(0, block, block + this.blockBytes);
    this.#free.push(block);
  }

  write(block: number, row: number, codes: Uint8Array): void {
    this.#bytes.set(codes, block + row * this.#width);
  }

  /** Sets the query for `scan`, as finely as an int32 sum allows. Returns what one of its steps is worth. */
  setQuery(query: Float32Array): number {
    if (query !== this.#query?.vector) {
      const limit = Math.min(32_767, Math.floor(2 ** 31 / (128 * this.#width)));
      this.#query = {
        vector: query,
        step: quantize(query, new Int16Array(this.#memory.buffer, 0, this.dimensions), limit),
      };
    }
    return this.#query.step;
  }

  /** The dot product of the query with each row of a block. The next call overwrites it. */
  scan(block: number): Int32Array {
    this.#dots(0, block, this.#width, rowsPerBlock, this.#out);
    return this.#results;
  }

  /** Each growth can start a garbage collection, and pages cost nothing until written, so it doubles. */
  #grow(): void {
    const size = this.#memory.buffer.byteLength;
    this.#memory.grow(Math.ceil(Math.max(this.#end - size, Math.min(size, 2 ** 27)) / pageBytes));
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#results = new Int32Array(this.#memory.buffer, this.#out, rowsPerBlock);
  }
}
