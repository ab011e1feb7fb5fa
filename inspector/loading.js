import { button, fill, h, recoverFocus } from "./dom.js";
import { messageOf } from "./errors.js";

/** @param {unknown} error @param {...Child} more */
export const failure = (error, ...more) => h(".notice.bad", { role: "alert" }, h("span", messageOf(error)), more);

/** Reads what is shown again, in place: a list keeps its length, its search and its scroll. @param {ParentNode} within */
export function refresh(within = document) {
  for (const element of within.querySelectorAll(".loaded:not(.loaded .loaded, dialog .loaded)"))
    element.dispatchEvent(new Event("reload"));
}

/**
 * An element that says it is loading, then holds what `make` resolves to, or the failure and a way to try again.
 * @param {() => Promise<Child>} make
 */
export function loaded(make) {
  const element = h(".loaded", { onreload: load }, h("p.loading", "Loading…"));
  let latest = 0;
  async function load() {
    const attempt = ++latest;
    element.ariaBusy = "true";
    const content = await make().catch((error) => failure(error, button("", "Try again", load)));
    if (attempt !== latest) return;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, content);
    element.ariaBusy = null;
    if (!focused) return;
    if (focused.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
    recoverFocus();
  }
  void load();
  return element;
}

/**
 * @template Item
 * @typedef {(page: { limit: number, cursor?: string }) => Promise<Page<Item> & { note?: Child }>} Reader
 */

/**
 * A list that reads a page at a time. `above` draws something from all the items so far.
 * @template Item
 * @param {{
 *   read: Reader<Item>, row: (item: Item) => HTMLElement, none?: () => Child | Promise<Child>,
 *   above?: (items: Item[]) => Child, list?: string, limit?: number
 * }} options
 */
export function paged({ read, row, none, above, list = "ul.rows", limit = 50 }) {
  let pagesShown = 1;
  return loaded(async () => {
    let page = await read({ limit });
    const items = [...page.items];
    for (let pages = 1; page.next && (pages < pagesShown || items.length === 0); pages++) {
      page = await read({ limit, cursor: page.next });
      items.push(...page.items);
    }
    if (items.length === 0) return none?.();
    const top = above && h(".above", above(items));
    const rows = h(list, items.map(row));
    const more = button(".more", "Show more", async () => {
      page = await read({ limit, cursor: page.next });
      pagesShown++;
      items.push(...page.items);
      const added = page.items.map(row);
      rows.append(...added);
      if (top) fill(top, above(items));
      if (page.next) return;
      /** @type {HTMLElement | null | undefined} */ (added[0]?.querySelector("a, button"))?.focus();
      more.remove();
    });
    return [top, page.note, rows, page.next && more];
  });
}

/**
 * Pages through a list that is already here. `load` turns each entry into its item, or into nothing once it is gone.
 * @template Entry, Item
 * @param {Entry[]} entries @param {(entry: Entry) => Promise<Item | undefined> | Item} load
 * @returns {Reader<Item>}
 */
export function pagesOf(entries, load) {
  return async ({ limit, cursor }) => {
    const start = Number(cursor ?? 0);
    const items = await Promise.all(entries.slice(start, start + limit).map(load));
    const next = start + limit < entries.length ? String(start + limit) : undefined;
    return { items: items.filter((item) => item !== undefined), next };
  };
}

/**
 * Pages through an operation that returns a plain list, and takes the last item of the page before.
 * @template Item
 * @param {(limit: number, last?: Item) => Promise<Item[]>} list
 * @returns {Reader<Item>}
 */
export function pagesAfter(list) {
  return async ({ limit, cursor }) => {
    const items = await list(limit + 1, cursor ? JSON.parse(cursor) : undefined);
    return { items: items.slice(0, limit), next: items.length > limit ? JSON.stringify(items[limit - 1]) : undefined };
  };
}
