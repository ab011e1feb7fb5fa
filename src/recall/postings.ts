import { withRoom } from "./arrays.ts";

/** A posting is an entry's number with the term's tally in its low byte. */
export const entryOf = (posting: number) => posting >>> 8;

/** A term, where its list starts, and its length. */
const cell = 3;

/**
 * Which entries hold each term. All lists share one array, each in a run whose size is a power of two. A list that fills
 * its run moves to a larger one, and a shorter list takes its place.
 */
export class Postings {
  #lists = new Int32Array(64);
  #end = 0;
  /** Where vacated runs start, by the logarithm of their size. */
  readonly #vacant: number[][] = Array.from({ length: 32 }, () => []);
  /** Open addressing. No term is 0. */
  #table = new Int32Array(64 * cell);
  #mask = 63;
  #terms = 0;

  get bytes(): number {
    return this.#lists.byteLength + this.#table.byteLength;
  }

  /** Oldest first, and valid until the next `add`. */
  of(term: number): Int32Array {
    const at = this.#find(term);
    const start = this.#table[at + 1] as number;
    return this.#lists.subarray(start, start + (this.#table[at + 2] as number));
  }

  add(term: number, entry: number, tally: number): void {
    const table = this.#table;
    const at = this.#find(term);
    const length = table[at + 2] as number;
    if ((length & (length - 1)) === 0) table[at + 1] = this.#move(table[at + 1] as number, length);
    this.#lists[(table[at + 1] as number) + length] = (entry << 8) | tally;
    table[at + 2] = length + 1;
    if (length > 0) return;
    table[at] = term;
    if (++this.#terms * 1.4 > this.#mask) this.#growTable();
  }

  /** Copies a full list to a run of twice its size, and returns where that starts. */
  #move(start: number, length: number): number {
    const order = 32 - Math.clz32(length);
    let to = this.#vacant[order]?.pop();
    if (to === undefined) {
      to = this.#end;
      this.#end += 1 << order;
      this.#lists = withRoom(this.#lists, this.#end);
    }
    const lists = this.#lists;
    for (let i = 0; i < length; i++) lists[to + i] = lists[start + i] as number;
    if (length > 0) this.#vacant[order - 1]?.push(start);
    return to;
  }

  #find(term: number): number {
    const table = this.#table;
    let index = term & this.#mask;
    while (table[index * cell] !== term && table[index * cell] !== 0) index = (index + 1) & this.#mask;
    return index * cell;
  }

  #growTable(): void {
    const old = this.#table;
    this.#table = new Int32Array(old.length * 2);
    this.#mask = this.#mask * 2 + 1;
    for (let from = 0; from < old.length; from += cell) {
      if (old[from] === 0) continue;
      const to = this.#find(old[from] as number);
      for (let i = 0; i < cell; i++) this.#table[to + i] = old[from + i] as number;
    }
  }
}
