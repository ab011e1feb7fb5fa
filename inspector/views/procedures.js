import { badge, button, card, empty, h, words } from "../dom.js";
import { editProcedure } from "../edit.js";
import { counted } from "../format.js";
import { paged } from "../loading.js";
import { link } from "../route.js";

function procedureRow({ id, name, when, steps, successes, failures, archived }) {
  const outcomes = [
    successes > 0 && badge(counted(successes, "success", "successes"), "good"),
    failures > 0 && badge(counted(failures, "failure"), "bad"),
    archived && badge("archived"),
  ];
  const body = [
    h(".byline", h("strong", words(name)), outcomes),
    h("span.muted", words(when)),
    h(
      "ol.steps",
      steps.map((step) => h("li", words(step))),
    ),
  ];
  return h("li", link(".row", { memory: id }, h(".stack", body)));
}

export function procedures(call) {
  const add = () => editProcedure("Add a procedure", {}, (procedure) => call("procedures.create", procedure));
  return card(
    "Procedures",
    button(".writes", "Add a procedure", add),
    paged({
      read: (page) => call("procedures.list", page),
      row: procedureRow,
      none: empty("No procedures yet", h("p", "A procedure is how a task is done, and how that has worked out.")),
    }),
  );
}
