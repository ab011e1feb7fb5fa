/** Keeps the highest-scoring few of a stream. Test `floor` before building an item to offer. */
export class Best<Item extends { score: number }> {
  /** A score below this cannot get in. */
  floor = Number.NEGATIVE_INFINITY;
  readonly #count: number;
  readonly #order: (a: Item, b: Item) => number;
  #items: Item[] = [];

  constructor(count: number, order: (a: Item, b: Item) => number) {
    this.#count = count;
    this.#order = order;
  }

  offer(item: Item): void {
    if (this.#items.push(item) >= 2 * this.#count) this.floor = (this.sorted().at(-1) as Item).score;
  }

  sorted(): Item[] {
    this.#items = this.#items.sort(this.#order).slice(0, this.#count);
    return this.#items;
  }
}
