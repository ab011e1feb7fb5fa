import { callBank } from "../api.js";
import { badge, button, card, h, table, toast, words } from "../dom.js";
import { counted, meta, moment, scopeText } from "../format.js";
import { loaded } from "../loading.js";
import { link, refresh } from "../route.js";
import { rejectionRow } from "./learn.js";

const states = { parked: ["failed", "bad"], retrying: ["retrying", "warn"], waiting: ["waiting", "plain"] };

const figure = (label, value, note) => h(".card.figure", h("span.eyebrow", label), h("strong", value), meta(note));

function retryButton(label, input) {
  return button(".writes", label, async () => {
    toast(`Resumed ${counted((await callBank("retry", input)).jobs, "job")}.`);
    refresh();
  });
}

function jobRow({ id, kind, scope, events, state, attempts, dueAt, error }) {
  const where = link("", { scope }, scopeText(scope));
  const due = state === "retrying" && h("span", "next at ", moment(dueAt));
  const details = meta(where, kind, counted(events, "event"), attempts > 0 && counted(attempts, "attempt"), due);
  const body = h(".stack", h(".byline", badge(...states[state]), details), error && words(error.message));
  return h("li.row", body, error && retryButton("Retry", { scope, job: id }));
}

function showStatus({ model, pending, failed, unembedded, jobs, rejected, usage }, scope) {
  const number = (count) => count.toLocaleString("en");
  const list = (rows, none) => (rows.length > 0 ? h("ul.rows", rows) : h("p.padded.muted", none));
  const spent = usage.map((row) => [words(row.model), ...[row.calls, row.inputTokens, row.outputTokens].map(number)]);
  return [
    !model && h("p.notice", "This server has no language model. Events are searchable, and wait here to be learned."),
    h(
      ".tiles",
      figure("Pending", number(pending.jobs), counted(pending.events, "event")),
      figure("Failed", number(failed.jobs), counted(failed.events, "event")),
      figure("Not yet embedded", number(unembedded), "found by keyword meanwhile"),
      figure("Model", words(model ?? "None"), "of this server"),
    ),
    card("Jobs", failed.jobs > 0 && retryButton("Retry all", { scope }), list(jobs.map(jobRow), "The queue is empty.")),
    card(
      "Rejected claims",
      undefined,
      list(
        rejected.map((each) =>
          rejectionRow(each, link("", { scope: each.scope }, scopeText(each.scope)), moment(each.time)),
        ),
        "No claim has failed its checks.",
      ),
    ),
    spent.length > 0 && card("Token use", undefined, table(["Model", "Calls", "Tokens in", "Tokens out"], spent)),
  ];
}

export function queueView({ scope }) {
  return [
    h(
      ".title",
      h("h1", "Queue"),
      button("", "Refresh", () => refresh(), { id: "refresh" }),
    ),
    loaded(async () => showStatus(await callBank("status", { scope }), scope)),
  ];
}
