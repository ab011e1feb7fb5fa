import { badge, card, empty, h } from "../dom.js";
import { saveButton } from "../edit.js";
import { eraseButton } from "../erase.js";
import { meta, moment } from "../format.js";
import { paged } from "../loading.js";
import { link, route } from "../route.js";
import { searchable, searchBox } from "../search.js";
import { payloadOf, shortened, speakerOf } from "../turn.js";

const searchLimits =
  "A search takes whole words and skips the commonest. What the user asked to have forgotten is listed, but never found.";

/** @param {ScopeCall} call @param {StoredEvent} event */
export function eventRow(call, event) {
  const { id, text, type, time, session, archived } = event;
  const where = session && link("", { session, event: id }, session);
  const marks = [type !== "message" && badge(type), archived && badge("archived")];
  const byline = h(".byline", meta(speakerOf(event), moment(time), where), marks);
  const restore = archived && saveButton("Restore", "Restored.", () => call("restore", { events: [id] }));
  const erase = eraseButton(call, { title: "Erase this event?", target: { events: [id] } });
  for (const action of [restore, erase]) if (action) action.classList.add("quiet");
  return h("li.row", h(".stack", byline, shortened(text), payloadOf(event)), h(".actions", restore, erase));
}

/** The active events and then the archived ones, each newest first. @param {ScopeCall} call */
function everyEvent(call) {
  const mark = "archive:";
  /** @type {import("../loading.js").Reader<StoredEvent>} */
  return async ({ limit, cursor }) => {
    const active = cursor?.startsWith(mark) ? { items: [] } : await call("events.list", { limit, cursor });
    if (active.next) return active;
    const from = cursor?.startsWith(mark) ? cursor.slice(mark.length) : undefined;
    const { items, next } = await call("events.list", { archived: true, limit, cursor: from });
    return { items: [...active.items, ...items], next: next && mark + next };
  };
}

/** @param {ScopeCall} call */
export function events(call) {
  const advice = () =>
    h("p", "Record some, or paste a conversation in the ", link("", { tab: "playground" }, "playground"), ".");
  const source = { list: everyEvent(call), get: (/** @type {string} */ id) => call("events.get", { id }) };
  const list = paged({
    read: searchable(call, { kinds: ["event"], archived: true }, source),
    row: (event) => eventRow(call, event),
    none: () =>
      route().search ? empty("No event matches that", h("p", searchLimits)) : empty("No events yet", advice()),
  });
  return card("Events", searchBox("Search events"), list);
}
