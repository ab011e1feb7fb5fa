import { badge, button, card, empty, h, words } from "../dom.js";
import { edit, editorFor } from "../edit.js";
import { day, meta } from "../format.js";
import { paged } from "../loading.js";
import { link } from "../route.js";

function factRow({ id, text, time, topics }) {
  const labels = topics.map((topic) => badge(topic.replaceAll("_", " ")));
  return h("li", link(".row", { memory: id }, h(".stack", words(text), h(".byline", meta(day(time)), labels))));
}

export function facts(call) {
  const add = () => edit("Add a fact", [editorFor("Text", "")], (text) => call("memories.create", { text }));
  return card(
    "Facts",
    button(".writes", "Add a fact", add),
    paged({
      read: (page) => call("memories.list", { kinds: ["fact"], state: "active", ...page }),
      row: factRow,
      none: empty("No facts yet", h("p", "A language model learns them from what is said. You can add one yourself.")),
    }),
  );
}
