import { badge, h, words } from "./dom.js";
import { meta, moment } from "./format.js";

const shownLength = 700;
const margin = 160;

/** The text with its quotes marked. Long stretches between them are cut. @param {string} text @param {Revision["quotes"]} quotes */
function highlighted(text, quotes) {
  const parts = [];
  let at = 0;
  for (const { start, end } of quotes.toSorted((a, b) => a.start - b.start)) {
    if (end <= at) continue;
    const before = text.slice(at, start);
    parts.push(before.length > 2 * margin ? `${before.slice(0, at && margin)} … ${before.slice(-margin)}` : before);
    parts.push(h("mark", text.slice(Math.max(start, at), end)));
    at = end;
  }
  return words(parts, text.slice(at, at + margin), text.length > at + margin && " …");
}

/** The rest of a long text enters the page only when it is asked for. @param {string} text */
export function shortened(text) {
  if (text.length <= shownLength) return words(text);
  const onclick = () => element.replaceWith(words(text));
  const element = words(text.slice(0, shownLength), "… ", h("button.inline", { type: "button", onclick }, "Show all"));
  return element;
}

/** @param {Pick<Hit, "speaker" | "role">} event */
export const speakerOf = ({ speaker, role }) => speaker ?? role;

/** @param {StoredEvent} event */
export function payloadOf({ payload }) {
  if (payload === undefined) return undefined;
  return h("details", h("summary", "Payload"), h("pre", shortened(JSON.stringify(payload, null, 2))));
}

/**
 * One turn of a conversation.
 * @param {StoredEvent} event @param {{ quotes?: Revision["quotes"], timed?: boolean, actions?: Child }} options
 */
export function showTurn(event, { quotes, timed, actions } = {}) {
  return h(
    event.role === "user" ? ".turn.own" : ".turn",
    h(
      ".byline",
      meta(speakerOf(event), timed && moment(event.time)),
      event.type !== "message" && badge(event.type),
      actions,
    ),
    quotes ? highlighted(event.text, quotes) : shortened(event.text),
    !quotes && payloadOf(event),
  );
}
