import { callBank } from "../api.js";
import { readConversation } from "../conversation.js";
import { badge, card, field, fill, h, words } from "../dom.js";
import { eraseButton } from "../erase.js";
import { counted, meta, plain } from "../format.js";
import { failure } from "../loading.js";
import { link, refresh, route } from "../route.js";

const placeholder =
  "User: I moved to Lyon last week.\nAssistant: How is the new flat?\nUser: Lovely. My cat Miso likes it.";

const quoted = (text) => text && h("q.muted", words(text));

function changeRow({ action, memory, revision }) {
  const byline = h(".byline", badge(action, action === "deleted" ? "plain" : "good"), meta(memory.kind));
  const quotes = revision.quotes.map(({ text }) => quoted(text));
  return h("li", link(".row", { memory: memory.id }, h(".stack", byline, words(memory.text), quotes)));
}

export function rejectionRow({ target, fragment, quote, reason }, ...more) {
  const byline = h(".byline", badge("rejected", "bad"), meta(target, more));
  return h("li.row", h(".stack", byline, words(plain(fragment)), quoted(quote), h("span.muted", words(reason))));
}

async function learn(call, scope, events) {
  const { model } = await callBank("status", { scope });
  if (!model) {
    await call("record", { events });
    const advice = [
      "This server has no language model, so nothing was learned. Start it with ",
      h("code", "--model-url"),
    ];
    return h("p.notice", h("span", advice, " or ", h("code", "--model local"), " to learn from them."));
  }
  const { changes, rejected } = await call("remember", { events });
  return [
    h("h3", "Learned"),
    changes.length > 0 ? h("ul.rows.boxed", changes.map(changeRow)) : h("p.muted", "Nothing new."),
    h("h3", "Rejected"),
    rejected.length > 0
      ? h(
          "ul.rows.boxed",
          rejected.map((rejection) => rejectionRow(rejection)),
        )
      : h("p.muted", "No claim failed its checks."),
  ];
}

export function learnCard(call) {
  const { scope } = route();
  const input = h("textarea", { rows: 7, required: true, placeholder, dir: "auto" });
  const submit = h("button.primary", "Remember it");
  const result = h(".stacked", { "aria-live": "polite" });
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    fill(result, h("p.loading", "Learning…"));
    try {
      const session = `playground-${new Date().toISOString()}`;
      const events = readConversation(input.value).map((turn) => ({ ...turn, session }));
      if (events.length === 0) throw new Error("There is no turn with any text.");
      const outcome = await learn(call, scope, events);
      const undo = eraseButton(call, { label: "Erase them", title: "Erase these turns?", target: { session } });
      fill(result, h(".toolbar", h("p", `${counted(events.length, "turn")} stored and searchable.`), undo), outcome);
      refresh("side");
    } catch (error) {
      fill(result, failure(error));
    }
    submit.ariaBusy = null;
  }
  const hint = "Lines that start with User: or Assistant:, or JSON messages. They are stored in this scope.";
  const form = h("form.stacked", { onsubmit }, field("Conversation", input, hint), h(".actions", submit));
  const element = card("Learn", undefined, h(".padded.stacked", form, result));
  element.classList.add("writes");
  return element;
}
