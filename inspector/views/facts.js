import { badge, button, card, empty, h, toast, words } from "../dom.js";
import { edit, save } from "../edit.js";
import { checkEditor, dateEditor, textEditor } from "../editors.js";
import { messageOf } from "../errors.js";
import { calendarDate, day, meta } from "../format.js";
import { paged } from "../loading.js";
import { link, route } from "../route.js";
import { searchable, searchBox } from "../search.js";

/** @param {Partial<StoredMemory>} fact */
const factEditors = ({ text, happenedOn, endsOn, standing }) => ({
  text: textEditor("Text", text),
  happenedOn: dateEditor("Happens on", happenedOn),
  endsOn: dateEditor("Holds until", endsOn),
  standing: checkEditor("Standing: put it in every context", standing),
});

/** Only what was changed is sent, so that the rest keeps its source. @param {ScopeCall} call @param {StoredMemory} fact */
export function editFact(call, fact) {
  /** @template Value @param {Value} value @param {Value} before */
  const changed = (value, before) => (value === before ? undefined : value);
  edit(call, "Edit the fact", factEditors(fact), ({ text, happenedOn, endsOn, standing }) =>
    call("memories.update", {
      id: fact.id,
      expected: fact.value,
      value: changed(text, fact.text),
      happenedOn: changed(happenedOn ?? null, fact.happenedOn ?? null),
      endsOn: changed(endsOn ?? null, fact.endsOn ?? null),
      standing: changed(standing, Boolean(fact.standing)),
    }),
  );
}

/** @param {Pick<StoredMemory, "time" | "happenedOn" | "endsOn">} fact */
export function factDates({ time, happenedOn, endsOn }) {
  const tense = happenedOn && Date.parse(happenedOn) > Date.now() ? "happens " : "happened ";
  return meta(
    ["Said ", day(time)],
    happenedOn && [tense, calendarDate(happenedOn)],
    endsOn && ["holds until ", calendarDate(endsOn)],
  );
}

/** @param {ScopeCall} call @param {StoredMemory} fact */
function standingSwitch(call, { id, value, standing }) {
  async function onchange() {
    const done = input.checked ? "It is now in every context." : "It is now recalled only when it matters.";
    try {
      await save(() => call("memories.update", { id, standing: input.checked, expected: value }), done);
    } catch (error) {
      input.checked = Boolean(standing);
      toast(messageOf(error));
    }
  }
  const input = h("input", { type: "checkbox", role: "switch", id: `standing-${id}`, checked: standing, onchange });
  return h("label.switch.writes", "Standing", input);
}

/** @param {ScopeCall} call @param {StoredMemory} fact */
function factRow(call, fact) {
  const labels = [
    fact.standing && badge("standing", "good"),
    fact.topics.map((topic) => badge(topic.replaceAll("_", " "))),
  ];
  const body = h(".stack", words(fact.text), h(".byline", factDates(fact), labels));
  return h("li.split", link(".row", { memory: fact.id }, body), standingSwitch(call, fact));
}

/** @param {ScopeCall} call */
export function facts(call) {
  const add = () =>
    edit(call, "Add a fact", factEditors({}), (fact, guard) => call("memories.create", { ...fact, ...guard }));
  async function none() {
    const inArchive = h(
      "p",
      "Facts that went unused for long are in the ",
      link("", { tab: "archive", search: route().search }, "archive"),
      ".",
    );
    const { items } = await call("memories.list", { kinds: ["fact"], state: "archived", limit: 1 });
    if (route().search) return empty("No fact matches that", items.length > 0 && inArchive);
    if (items.length > 0) return empty("No active facts", inArchive);
    return empty("No facts yet", h("p", "A language model learns them from what is said. You can add one yourself."));
  }
  const read = searchable(
    call,
    { kinds: ["fact"] },
    {
      list: (page) => call("memories.list", { kinds: ["fact"], state: "active", ...page }),
      get: (id) => call("memories.get", { id }),
    },
  );
  return [
    h(
      ".toolbar",
      h("p.muted", "A standing fact is a rule, or something that it would do harm to miss. It is in every context."),
    ),
    card(
      "Facts",
      [searchBox("Search facts"), button(".writes", "Add a fact", add)],
      paged({ read, row: (fact) => factRow(call, fact), none }),
    ),
  ];
}
