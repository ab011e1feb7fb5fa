import { openScope } from "../api.js";
import { badge, card, empty, h, words } from "../dom.js";
import { eraseButton } from "../erase.js";
import { meta, moment, showValue } from "../format.js";
import { loaded, paged } from "../loading.js";
import { link } from "../route.js";
import { showTurn } from "../turn.js";
import { detailFrame } from "./detail.js";

/** How many turns lead up to the one that a link points at. */
const leadIn = 2;

function sessionRow({ id, updatedAt, endedAt }) {
  const state = endedAt ? badge("ended") : badge("open", "good");
  return h(
    "li",
    link(".row", { session: id }, h(".stack", words(id), meta(h("span", "Last written ", moment(updatedAt)))), state),
  );
}

export function sessions(call) {
  return card(
    "Sessions",
    undefined,
    paged({
      read: (page) => call("sessions.list", page),
      row: sessionRow,
      none: empty("No sessions yet", h("p", "Events that are recorded with a session form its transcript.")),
    }),
  );
}

export function sessionDetail(id, turn) {
  const call = openScope();
  const from = Math.max(turn - leadIn, 0) || 0;
  return detailFrame(
    loaded(async () => {
      const [{ state }, summary] = await Promise.all([call("sessions.get", { id }), call("sessions.summary", { id })]);
      return [
        h(".eyebrow", "Session"),
        h("h2", words(id)),
        h(".actions", eraseButton(call, { title: "Erase this session?", target: { session: id } })),
        summary && [h("h3", "Summary"), link(".summary", { memory: summary.id }, words(summary.text))],
        Object.keys(state).length > 0 && [h("h3", "State"), showValue(state)],
        h("h3", "Transcript"),
        from > 0 && link(".button.more", { session: id, turn: 0 }, "Read from the start"),
        paged({
          list: ".conversation",
          read: (page) => call("sessions.transcript", { id, ...page, ...(from > 0 && !page.cursor && { from }) }),
          row: (event) => showTurn(event, { timed: true }),
          none: h("p.muted", "It has no turns."),
        }),
      ];
    }),
  );
}
