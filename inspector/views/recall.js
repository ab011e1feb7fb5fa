import { badge, card, field, fill, form, h } from "../dom.js";
import { counted, day, meta } from "../format.js";
import { loaded } from "../loading.js";
import { link } from "../route.js";
import { shortened, speakerOf } from "../turn.js";

/** @param {NonNullable<Hit["explanation"]>} explanation @param {number} best */
function reasons({ parts, words }, best) {
  const bars = Object.entries(parts)
    .filter(([, part]) => Math.abs(part) >= 0.005)
    .map(([name, part]) => [
      h("span", name),
      h(part < 0 ? "meter.against" : "meter", { value: Math.abs(part), max: best, "aria-label": name }),
      h("span", part.toFixed(2)),
    ]);
  const marks = words.map((word) => [h("mark", word), " "]);
  return [h(".reasons", bars), words.length > 0 && meta(["Matched ", marks])];
}

/** @param {Hit} hit @param {number} best */
function hitRow(hit, best) {
  const { kind, id, text, time, score, session, outdated, archived, explanation } = hit;
  const origin =
    kind === "event"
      ? [speakerOf(hit), session && link("", { session, event: id }, session)]
      : [link("", { memory: id }, "History")];
  const marks = [badge(kind), outdated && badge("outdated", "bad"), archived && badge("archived")];
  const body = h(
    ".stack",
    h(".byline", marks, meta(day(time), ...origin)),
    shortened(text),
    explanation && reasons(explanation, best),
  );
  return h("li.row", body, h("strong.score", { title: "Score" }, score.toFixed(2)));
}

/** @param {string} name @param {string} place @param {string} text */
function contextPart(name, place, text) {
  const body = text ? h("pre.context", { tabindex: 0 }, text) : h("p.muted", "There is nothing to say.");
  return h("section.stack", { "aria-label": name }, h(".byline", h("strong", name), meta(place)), body);
}

/** @param {ScopeCall} call @param {{ text: string, earlier: string, maxTokens: number }} request */
async function recall(call, { text, earlier, maxTokens }) {
  const { turns } = earlier.trim() ? await call("conversation.read", { text: earlier }) : { turns: [] };
  const query = [...turns, { role: /** @type {const} */ ("user"), text }].map(({ role, text }) => ({ role, text }));
  const [hits, context] = await Promise.all([
    call("search", { query, explain: true }),
    call("context", { query, maxTokens }),
  ]);
  const best = Math.max(...hits.map(({ score }) => score));
  const rows = hits.map((hit) => hitRow(hit, best));
  return h(
    ".stacked",
    h(".toolbar", h("h3", "Context for the prompt"), badge(`${context.tokens} of ${counted(maxTokens, "token")}`)),
    contextPart("Standing", "goes at the end of the system prompt, whatever the request", context.standing),
    contextPart("Recalled", "goes with the newest message", context.recalled),
    h("h3", "Hits, and why they ranked"),
    hits.length > 0 ? h("ol.rows.boxed", rows) : h("p.muted", "Nothing was found."),
  );
}

/** @param {ScopeCall} call */
export function recallCard(call) {
  const query = h("input", { type: "search", required: true, placeholder: "Book a table for us", dir: "auto" });
  const budget = h("input", { type: "number", required: true, min: 0, max: 1_000_000, value: 1000 });
  const earlier = h("textarea", {
    rows: 3,
    dir: "auto",
    placeholder: "User: Order seafood.\nAssistant: Shall I go ahead?",
  });
  const result = h("div", { "aria-live": "polite" });
  function show() {
    const request = { text: query.value, earlier: earlier.value, maxTokens: budget.valueAsNumber };
    fill(
      result,
      loaded(() => recall(call, request)),
    );
  }
  const entry = form(".query", show, field("Query", query), field("Tokens", budget), h("button.primary", "Recall"));
  const before = h("details", h("summary", "Ask in the middle of a conversation"), field("Earlier messages", earlier));
  return card("Recall", undefined, h(".padded.stacked", entry, before, result));
}
