import type { Page } from "./types.ts";

/** mem0's `get_all` answers a page at a time, and one saved page looks like everything. */
export class Pages {
  /** The pages of one listing share its `count`. */
  readonly #listings = new Map<number | undefined, { rows: number; hasEnd: boolean }>();

  add({ rows, count, hasNext }: Page): void {
    const before = this.#listings.get(count) ?? { rows: 0, hasEnd: false };
    this.#listings.set(count, { rows: before.rows + rows, hasEnd: before.hasEnd || !hasNext });
  }

  notes(): string[] {
    return [...this.#listings].flatMap(([count = 0, { rows, hasEnd }]) => {
      if (hasEnd && rows >= count) return [];
      const share = rows < count ? `${rows} of ${count} rows` : "it names a next page";
      return `This is only a part of a longer list: ${share}. Save the other pages, and import them too.`;
    });
  }
}
