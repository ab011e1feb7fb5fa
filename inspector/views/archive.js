import { badge, button, card, h, toast, words } from "../dom.js";
import { day, meta, showValue } from "../format.js";
import { loaded, paged } from "../loading.js";
import { link, refresh } from "../route.js";
import { eventRow } from "./events.js";

export function restoreButton(call, target) {
  return button(".writes", "Restore", async () => {
    await call("restore", target);
    toast("Restored.");
    refresh();
  });
}

function memoryRow({ id, kind, time }, label, action) {
  const byline = h(".byline", badge(kind), meta(day(time), link("", { memory: id }, "History")));
  return h("li.row", h(".stack", label, byline), h(".actions", action));
}

/** A deleted memory has no text of its own, so its last value stands for it. */
function deletedRow(call, memory) {
  const lastValue = loaded(async () => {
    const revisions = await call("history", { memory: memory.id, limit: 10 });
    const last = revisions.find(({ value }) => value !== null);
    return [memory.field && h("bdi.muted", `${memory.field}: `), showValue(last?.value)];
  });
  return memoryRow(memory, lastValue);
}

export function archive(call) {
  const section = (title, none, list) => card(title, undefined, paged({ ...list, none: h("p.padded.muted", none) }));
  return [
    h(".toolbar", h("p.muted", "Age never deletes. What goes unused is archived, and left out of ordinary searches.")),
    section("Archived memories", "None.", {
      read: (page) => call("memories.list", { state: "archived", ...page }),
      row: (memory) => memoryRow(memory, words(memory.text), restoreButton(call, { memories: [memory.id] })),
    }),
    section("Deleted or replaced memories", "None. A deleted memory can be rolled back from its history.", {
      limit: 20,
      read: (page) => call("memories.list", { state: "deleted", ...page }),
      row: (memory) => deletedRow(call, memory),
    }),
    section("Archived events", "None.", {
      read: (page) => call("events.list", { archived: true, ...page }),
      row: (event) => eventRow(call, event, restoreButton(call, { events: [event.id] })),
    }),
  ];
}
