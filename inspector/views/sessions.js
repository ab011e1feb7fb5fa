import { badge, card, empty, h, words } from "../dom.js";
import { eraseButton } from "../erase.js";
import { ignoreMissing } from "../errors.js";
import { meta, moment, showValue } from "../format.js";
import { loaded, paged } from "../loading.js";
import { link } from "../route.js";
import { showTurn } from "../turn.js";
import { detailFrame } from "./detail.js";

/** How many turns lead up to the one that a link points at. */
const leadIn = 2;

/** @param {Output<"sessions.get">} session */
function sessionRow({ id, updatedAt, endedAt }) {
  const state = endedAt ? badge("ended") : badge("open", "good");
  return h(
    "li",
    link(".row", { session: id }, h(".stack", words(id), meta(["Last written ", moment(updatedAt)])), state),
  );
}

/** @param {ScopeCall} call */
export function sessions(call) {
  const list = paged({
    read: (page) => call("sessions.list", page),
    row: sessionRow,
    none: () => empty("No sessions yet", h("p", "Events that are recorded with a session form its transcript.")),
  });
  return card("Sessions", undefined, list);
}

/** @param {ScopeCall} call @param {string} id @param {string} [event] The turn to open it at. */
export function sessionDetail(call, id, event) {
  /** @param {StoredEvent} turn */
  function row(turn) {
    const element = showTurn(turn, { timed: true });
    if (turn.id !== event) return element;
    element.ariaCurrent = "true";
    requestAnimationFrame(() => element.scrollIntoView({ block: "nearest" }));
    return element;
  }
  return detailFrame(
    loaded(async () => {
      const [{ state }, summary, linked] = await Promise.all([
        call("sessions.get", { id }),
        call("sessions.summary", { id }),
        event ? call("events.get", { id: event }).catch(ignoreMissing) : undefined,
      ]);
      const from = Math.max((linked?.position ?? 0) - leadIn, 0);
      return [
        h(".eyebrow", "Session"),
        h("h2", words(id)),
        h(".actions", eraseButton(call, { title: `Erase the session ${id}?`, target: { session: id } })),
        summary && [h("h3", "Summary"), link(".summary", { memory: summary.id }, words(summary.text))],
        Object.keys(state).length > 0 && [h("h3", "State"), showValue(state)],
        h("h3", "Transcript"),
        from > 0 && link(".button.more", { session: id, event: undefined }, "Read from the start"),
        paged({
          list: ".conversation",
          read: (page) => call("sessions.transcript", { id, ...page, from: page.cursor ? undefined : from }),
          row,
          none: () => h("p.muted", "It has no turns."),
        }),
      ];
    }),
  );
}
