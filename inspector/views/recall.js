import { badge, card, field, fill, h } from "../dom.js";
import { counted, day, meta } from "../format.js";
import { loaded } from "../loading.js";
import { link } from "../route.js";
import { shortened, speakerOf } from "../turn.js";

function reasons({ parts, words }, best) {
  const bars = Object.entries(parts)
    .filter(([, part]) => Math.abs(part) >= 0.005)
    .map(([name, part]) => [
      h("span", name),
      h(part < 0 ? "meter.against" : "meter", { value: Math.abs(part), max: best, "aria-label": name }),
      h("span", part.toFixed(2)),
    ]);
  const matched =
    words.length > 0 &&
    h(
      "span.meta",
      h(
        "span",
        "Matched ",
        words.map((word) => [h("mark", word), " "]),
      ),
    );
  return [h(".reasons", bars), matched];
}

function hitRow(hit, best) {
  const { kind, id, text, time, score, outdated, explanation } = hit;
  const origin = kind === "event" ? speakerOf(hit) : link("", { memory: id }, "History");
  const byline = h(".byline", badge(kind), outdated && badge("outdated", "bad"), meta(day(time), origin));
  const body = h(".stack", byline, shortened(text), explanation && reasons(explanation, best));
  return h("li.row", body, h("strong.score", { title: "Score" }, score.toFixed(2)));
}

async function recall(call, query, maxTokens) {
  const [hits, context] = await Promise.all([
    call("search", { query, explain: true }),
    call("context", { query, maxTokens }),
  ]);
  const best = Math.max(...hits.map(({ score }) => score));
  return h(
    ".stacked",
    h(".toolbar", h("h3", "Context for the prompt"), badge(`${context.tokens} of ${counted(maxTokens, "token")}`)),
    context.text ? h("pre.context", { tabindex: 0 }, context.text) : h("p.muted", "There is nothing to say."),
    h("h3", "Hits, and why they ranked"),
    hits.length > 0
      ? h(
          "ol.rows.boxed",
          hits.map((hit) => hitRow(hit, best)),
        )
      : h("p.muted", "Nothing was found."),
  );
}

export function recallCard(call) {
  const query = h("input", { type: "search", required: true, placeholder: "Where do I live?", dir: "auto" });
  const budget = h("input", { type: "number", required: true, min: 0, max: 1_000_000, value: 400 });
  const result = h("div", { "aria-live": "polite" });
  function onsubmit(event) {
    event.preventDefault();
    fill(
      result,
      loaded(() => recall(call, query.value, budget.valueAsNumber)),
    );
  }
  const form = h(
    "form.query",
    { onsubmit },
    field("Query", query),
    field("Tokens", budget),
    h("button.primary", "Recall"),
  );
  return card("Recall", undefined, h(".padded.stacked", form, result));
}
