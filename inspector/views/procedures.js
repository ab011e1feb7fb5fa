import { badge, button, card, empty, h, words } from "../dom.js";
import { edit } from "../edit.js";
import { jsonEditor, linesEditor, nameEditor, textEditor } from "../editors.js";
import { counted } from "../format.js";
import { paged } from "../loading.js";
import { link } from "../route.js";

/** @param {Partial<Pick<Output<"procedures.create">, "name" | "when" | "steps">>} procedure */
export const procedureEditors = ({ name, when, steps }) => ({
  name: nameEditor("Name", name),
  when: textEditor("When to use it", when),
  steps: steps?.some((step) => step.includes("\n"))
    ? /** @type {Editor<string[]>} */ (jsonEditor("Steps", steps))
    : linesEditor("Steps", steps),
});

/** @param {Output<"procedures.create">} procedure */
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

/** @param {ScopeCall} call */
export function procedures(call) {
  const add = () =>
    edit(call, "Add a procedure", procedureEditors({}), (procedure, guard) =>
      call("procedures.create", { ...procedure, ...guard }),
    );
  return card(
    "Procedures",
    button(".writes", "Add a procedure", add),
    paged({
      read: (page) => call("procedures.list", page),
      row: procedureRow,
      none: () => empty("No procedures yet", h("p", "A procedure is how a task is done, and how that has worked out.")),
    }),
  );
}
