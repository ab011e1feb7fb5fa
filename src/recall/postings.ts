import { withRoom } from "./arrays.ts";

/**
 * Which slots hold each term. A term's postings are a chain from its newest to its oldest, so adding an
 * entry appends to three arrays and moves nothing. Posting 0 ends a chain.
 */
export class Postings {
  slot = new Int32Array(64);
  tally = new Uint8Array(64);
  older = new Int32Array(64);
  #size = 1;
  /** Open addressing over pairs of a term and its newest posting. */
  #table = new Int32Array(128);
  #terms = 0;

  get bytes(): number {
    return this.slot.length * 9 + this.#table.byteLength;
  }

  newest(term: number): number {
    return this.#table[this.#find(term) + 1] as number;
  }

  /** Makes room for this many more calls of `add`. */
  reserve(postings: number): void {
    this.slot = withRoom(this.slot, this.#size + postings);
    this.tally = withRoom(this.tally, this.#size + postings);
    this.older = withRoom(this.older, this.#size + postings);
  }

  add(term: number, slot: number, tally: number): void {
    const at = this.#find(term);
    const posting = this.#size++;
    this.slot[posting] = slot;
    this.tally[posting] = tally;
    this.older[posting] = this.#table[at + 1] as number;
    this.#table[at + 1] = posting;
    if (this.#table[at] !== 0) return;
    this.#table[at] = term;
    if (++this.#terms * 3 > this.#table.length) this.#growTable();
  }

  #find(term: number): number {
    const table = this.#table;
    const mask = table.length - 2;
    let at = (term << 1) & mask;
    while (table[at] !== term && table[at] !== 0) at = (at + 2) & mask;
    return at;
  }

  #growTable(): void {
    const old = this.#table;
    this.#table = new Int32Array(old.length * 2);
    for (let from = 0; from < old.length; from += 2) {
      const term = old[from] as number;
      if (term === 0) continue;
      const to = this.#find(term);
      this.#table[to] = term;
      this.#table[to + 1] = old[from + 1] as number;
    }
  }
}
