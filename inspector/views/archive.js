import { badge, card, h, words } from "../dom.js";
import { saveButton } from "../edit.js";
import { lastValue } from "../erase.js";
import { day, meta, plain, showValue } from "../format.js";
import { paged } from "../loading.js";
import { link, route } from "../route.js";
import { searchable, searchBox } from "../search.js";
import { eventRow } from "./events.js";

/** @param {ScopeCall} call @param {string[]} memories */
export const restoreButton = (call, memories) =>
  saveButton("Restore", "Restored.", () => call("restore", { memories }));

/** @param {StoredMemory} memory @param {Child} label @param {Child} [action] */
function memoryRow({ id, kind, time }, label, action) {
  const byline = h(".byline", badge(kind), meta(day(time), link("", { memory: id }, "History")));
  return h("li.row", h(".stack", label, byline), h(".actions", action));
}

/** @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** What is deleted has left the search index, so its last value is matched here. @param {ScopeCall} call */
function deletedMemories(call) {
  /** @type {import("../loading.js").Reader<StoredMemory>} */
  return async (page) => {
    const wanted = folded(route().search ?? "").split(/\s+/);
    const { items, next } = await call("memories.list", { state: "deleted", ...page });
    const last = await Promise.all(
      items.map(async (memory) => ({ ...memory, value: (await lastValue(call, memory)) ?? null })),
    );
    return {
      items: last.filter(({ field = "", value }) =>
        wanted.some((word) => folded(`${field} ${plain(value)}`).includes(word)),
      ),
      next,
    };
  };
}

/** @param {ScopeCall} call */
export function archive(call) {
  /** @param {string} text */
  const none = (text) => () => h("p.padded.muted", route().search ? "None matches that." : text);
  const memories = paged({
    read: searchable(
      call,
      { kinds: ["fact", "entity", "procedure", "summary"], archived: "only" },
      {
        list: (page) => call("memories.list", { state: "archived", ...page }),
        get: (id) => call("memories.get", { id }),
      },
    ),
    row: (memory) => memoryRow(memory, words(memory.text), restoreButton(call, [memory.id])),
    none: none("None."),
  });
  const deleted = paged({
    limit: 20,
    read: deletedMemories(call),
    row: (memory) =>
      memoryRow(memory, h("div", memory.field && h("bdi.muted", `${memory.field}: `), showValue(memory.value))),
    none: none("None. A deleted memory can be rolled back from its history."),
  });
  const events = paged({
    read: searchable(
      call,
      { kinds: ["event"], archived: "only" },
      {
        list: (page) => call("events.list", { archived: true, ...page }),
        get: (id) => call("events.get", { id }),
      },
    ),
    row: (event) => eventRow(call, event),
    none: none("None."),
  });
  return [
    h(".toolbar", h("p.muted", "Age never deletes. What goes unused is archived."), searchBox("Search the archive")),
    card("Archived memories", undefined, memories),
    card("Deleted or replaced memories", undefined, deleted),
    card("Archived events", undefined, events),
  ];
}
