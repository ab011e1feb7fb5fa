import { form, h } from "./dom.js";
import { ignoreMissing } from "./errors.js";
import { counted } from "./format.js";
import { pagesOf } from "./loading.js";
import { go, route } from "./route.js";

/** The most that one search returns. */
const mostHits = 1000;

/** Its words go in the address, where the lists of the page read them. @param {string} label */
export function searchBox(label) {
  const search = () => go({ search: input.value.trim() });
  const oninput = () => input.value === "" && search();
  const attributes = { type: "search", placeholder: label, "aria-label": label, "data-part": "search", dir: "auto" };
  const input = h("input", { ...attributes, value: route().search, oninput });
  return form("", search, input);
}

/**
 * Reads `list` or, when the address holds a search, what has its words, best first.
 * @template Item
 * @param {ScopeCall} call
 * @param {Pick<Input<"search">, "kinds" | "archived">} filter
 * @param {{ list: import("./loading.js").Reader<Item>, get: (id: string) => Promise<Item> }} source
 * @returns {import("./loading.js").Reader<Item>}
 */
export function searchable(call, filter, { list, get }) {
  /** @type {Hit[]} */
  let hits = [];
  return async (page) => {
    const { search: query } = route();
    if (!query) return list(page);
    if (!page.cursor) hits = await call("search", { ...filter, query, keywordsOnly: true, limit: mostHits });
    // Each point of a summary is a hit of its own.
    const ids = [...new Set(hits.map(({ id }) => id))];
    const found = await pagesOf(ids, (id) => get(id).catch(ignoreMissing))(page);
    const cut = `These are the best ${counted(mostHits, "match", "matches")}. Search for a rarer word to reach the rest.`;
    const whole = `${counted(ids.length, "match", "matches")}.`;
    return { ...found, note: h("p.note", hits.length >= mostHits ? cut : whole) };
  };
}
