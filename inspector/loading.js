import { button, fill, h } from "./dom.js";

export const failure = (error, ...more) => h(".notice.bad", { role: "alert" }, h("span", error.message), more);

/** An element that says it is loading, then holds what `make` resolves to, or the failure and a way to try again. */
export function loaded(make) {
  const element = h(".loaded");
  async function load() {
    fill(element, h("p.loading", "Loading…"));
    try {
      fill(element, await make());
    } catch (error) {
      fill(element, failure(error, button("", "Try again", load)));
    }
  }
  load();
  return element;
}

/** A list that reads a page at a time. `read({ limit, cursor })` resolves to `{ items, next }`. */
export function paged({ read, row, none, list = "ul.rows", limit = 50 }) {
  return loaded(async () => {
    let page = await read({ limit });
    if (page.items.length === 0) return none;
    const items = h(list, page.items.map(row));
    const more = button(".more", "Show more", async () => {
      page = await read({ limit, cursor: page.next });
      const added = page.items.map(row);
      items.append(...added);
      if (page.next) return;
      added[0]?.querySelector("a, button")?.focus();
      more.remove();
    });
    return [items, page.next && more];
  });
}

/** Pages through a list that is already here. */
export function pagesOf(items) {
  return ({ limit, cursor = 0 }) => ({
    items: items.slice(cursor, cursor + limit),
    next: cursor + limit < items.length && cursor + limit,
  });
}
