import { badge, card, empty, fill, h } from "../dom.js";
import { eraseButton } from "../erase.js";
import { meta, moment } from "../format.js";
import { paged } from "../loading.js";
import { link } from "../route.js";
import { payloadOf, shortened, speakerOf } from "../turn.js";

export function eventRow(call, event, ...actions) {
  const { id, text, type, time, session, position } = event;
  const where = session && link("", { session, turn: position }, session);
  const byline = h(".byline", meta(speakerOf(event), moment(time), where), type && type !== "message" && badge(type));
  const erase = eraseButton(call, { title: "Erase this event?", target: { events: [id] } });
  erase.classList.add("quiet");
  return h("li.row", h(".stack", byline, shortened(text), payloadOf(event)), h(".actions", actions, erase));
}

function eventList(call, query) {
  const row = (event) => eventRow(call, event);
  if (query) {
    const read = async ({ limit }) => ({
      items: await call("search", { query, limit, kinds: ["event"], archived: true }),
    });
    return paged({ read, row, none: empty("No event matches that") });
  }
  const advice = h(
    "p",
    "Record some, or paste a conversation in the ",
    link("", { tab: "playground" }, "playground"),
    ".",
  );
  return paged({ read: (page) => call("events.list", page), row, none: empty("No events yet", advice) });
}

export function events(call) {
  const list = h("div", eventList(call));
  const oninput = () => input.value === "" && fill(list, eventList(call));
  const input = h("input", { type: "search", placeholder: "Search events", "aria-label": "Search events", oninput });
  function onsubmit(event) {
    event.preventDefault();
    fill(list, eventList(call, input.value.trim()));
  }
  return card("Events", h("form", { onsubmit }, input), list);
}
