import { badge, button, card, h, notice, table, toast, words } from "../dom.js";
import { counted, meta, moment, scopeText } from "../format.js";
import { loaded, refresh } from "../loading.js";
import { link } from "../route.js";
import { rejectionRow } from "./learn.js";

const pollMs = 2000;

const states = {
  parked: () => badge("failed", "bad"),
  retrying: () => badge("retrying", "warn"),
  waiting: () => badge("waiting"),
};

/** @param {string} label @param {Child} value @param {string} note */
const figure = (label, value, note) => h(".card.figure", h("span.eyebrow", label), h("strong", value), meta(note));

/** @param {Scope} scope */
const scopeLink = (scope) => link("", { scope }, scopeText(scope));

/** @param {Call} call @param {string} label @param {Input<"retry">} input */
function retryButton(call, label, input) {
  async function retry() {
    toast(`Resumed ${counted((await call("retry", input)).jobs, "job")}.`);
    refresh();
  }
  return button(".writes", label, retry, { id: `retry-${input.job ?? "all"}` });
}

/** @param {Call} call @param {Output<"status">["jobs"][number]} job */
function jobRow(call, { id, kind, scope, events, state, attempts, dueAt, error }) {
  const due = state === "retrying" && ["next at ", moment(dueAt)];
  const details = meta(
    scopeLink(scope),
    kind,
    counted(events, "event"),
    attempts > 0 && counted(attempts, "attempt"),
    due,
  );
  const body = h(".stack", h(".byline", states[state](), details), error && words(error.message));
  return h("li.row", body, error && retryButton(call, "Retry", { scope, job: id }));
}

/** @param {Output<"status">["webhooks"][number]} webhook */
function webhookRow({ origin, pending, error, dueAt }) {
  const details = meta(origin, `${counted(pending, "change")} to deliver`, dueAt && ["next at ", moment(dueAt)]);
  return h("li.row", h(".stack", h(".byline", error && states.retrying(), details), error && words(error)));
}

/** @param {Call} call @param {Output<"status">} status @param {Scope} [containing] */
function showStatus(call, { model, pending, failed, unembedded, jobs, rejected, usage, webhooks }, containing) {
  /** @param {number} count */
  const number = (count) => count.toLocaleString("en");
  /** @param {Child[]} rows @param {string} none */
  const list = (rows, none) => (rows.length > 0 ? h("ul.rows", rows) : h("p.padded.muted", none));
  const spent = usage.map((row) => [words(row.model), ...[row.calls, row.inputTokens, row.outputTokens].map(number)]);
  const unlisted = pending.jobs + failed.jobs - jobs.length;
  const jobRows = jobs.map((job) => jobRow(call, job));
  const rejections = rejected.map((each) => rejectionRow(each, scopeLink(each.scope), moment(each.time)));
  return [
    !model && notice("This server has no language model. Events are searchable, and wait here to be learned."),
    h(
      ".tiles",
      figure("Pending", number(pending.jobs), counted(pending.events, "event")),
      figure("Failed", number(failed.jobs), counted(failed.events, "event")),
      figure("Not yet embedded", number(unembedded), "found by keyword meanwhile"),
      figure("Model", words(model ?? "None"), "of this server"),
    ),
    card(
      "Jobs",
      jobs.some(({ state, error }) => error || state !== "waiting") && retryButton(call, "Retry all", { containing }),
      list(jobRows, "The queue is empty."),
      unlisted > 0 && h("p.padded.muted", `${counted(unlisted, "more job")} behind these.`),
    ),
    card("Rejected claims", undefined, list(rejections, "No claim has failed its checks.")),
    webhooks.length > 0 && card("Webhooks", undefined, h("ul.rows", webhooks.map(webhookRow))),
    spent.length > 0 && card("Token use", undefined, table(["Model", "Calls", "Tokens in", "Tokens out"], spent)),
  ];
}

/** @param {Call} call @param {Grant} grant */
export function queueView(call, { scope: containing }) {
  const read = () => call("status", { containing });
  let shown = "";
  const view = loaded(async () => {
    shown = "";
    const status = await read();
    shown = JSON.stringify(status);
    return showStatus(call, status, containing);
  });
  // It is drawn again only when something has changed, so that an error can be selected and copied.
  async function poll() {
    if (!view.isConnected) return;
    if (!document.hidden && !view.ariaBusy && JSON.stringify(await read().catch(() => null)) !== shown) refresh();
    setTimeout(poll, pollMs);
  }
  setTimeout(poll, pollMs);
  return [h(".title", h("h1", "Queue"), h("span.meta", "This page keeps itself up to date")), view];
}
