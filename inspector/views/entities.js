import { ask } from "../dialog.js";
import { badge, button, card, empty, fill, h, words } from "../dom.js";
import { edit, save, saveButton } from "../edit.js";
import { checkEditor, choiceEditor, linesEditor, nameEditor, textEditor } from "../editors.js";
import { eraseButton } from "../erase.js";
import { entityName, showValue } from "../format.js";
import { paged, pagesAfter } from "../loading.js";
import { link, route } from "../route.js";
import { searchBox } from "../search.js";
import { relationsCard } from "./relations.js";

/** @type {Entity["type"][]} */
const types = ["person", "product", "place", "organization", "other"];

const attributeEditors = () => ({ name: nameEditor("Attribute"), value: textEditor("Value") });

/** On any entity by name, a new one too. @param {ScopeCall} call */
function setAttribute(call) {
  const editors = { entity: nameEditor("Entity", "", { placeholder: "A name, or The user" }), ...attributeEditors() };
  edit(call, "Set an attribute", editors, ({ entity, name, value }, guard) =>
    call("entities.set", { entity, attributes: { [name]: value }, ...guard }),
  );
}

/** @param {ScopeCall} call @param {Entity} entity */
function addAttribute(call, entity) {
  const known = new Map(Object.entries(entity.attributes));
  edit(call, `Add to ${entityName(entity)}`, attributeEditors(), ({ name, value }) => {
    const expected = { attributes: { [name]: known.get(name) ?? null } };
    return call("entities.update", { entity: entity.id, attributes: { [name]: value }, expected });
  });
}

/** @param {ScopeCall} call @param {Entity} entity */
function editEntity(call, entity) {
  const { id, name, type, aliases } = entity;
  const otherNames = linesEditor("Also called", aliases, { required: false });
  /** @param {Partial<Entity>} change */
  const write = (change) => call("entities.update", { ...change, entity: id, expected: { name, type, aliases } });
  if (id === "self") return edit(call, "Edit the user", { aliases: otherNames }, write);
  const editors = {
    name: nameEditor("Name", name),
    keepsName: checkEditor("If it is renamed, keep the old name as an alias", true),
    type: choiceEditor("Type", type, types),
    aliases: otherNames,
  };
  edit(call, `Edit ${name}`, editors, ({ keepsName, ...change }) =>
    write({ ...change, aliases: keepsName ? [...change.aliases, name] : change.aliases }),
  );
}

/** @param {ScopeCall} call @param {Entity} entity */
function mergeEntity(call, entity) {
  const suggestions = h("datalist", { id: "entity-names" });
  async function suggest() {
    const matching = into.element.querySelector("input")?.value.trim() || undefined;
    const found = await call("entities.list", { matching, limit: 20 }).catch(() => []);
    const names = found.filter(({ id }) => id !== entity.id).map(entityName);
    fill(
      suggestions,
      [...new Set(["The user", ...names])].map((value) => h("option", { value })),
    );
  }
  const into = nameEditor("It is the same as", "", { list: suggestions.id, oninput: suggest, onfocus: suggest });
  ask(call, {
    title: `Merge ${entity.name}`,
    body: [
      into.element,
      suggestions,
      h("p.muted", "The two become one, under the other's name. They can be parted again."),
    ],
    action: "Merge",
    submit: () => save(() => call("entities.merge", { entity: entity.id, into: into.read() }), "Merged."),
  });
}

/** @param {ScopeCall} call @param {Entity} entity */
function entityCard(call, entity) {
  const { id, type, aliases, attributes, parts } = entity;
  const rows = Object.entries(attributes).map(([field, value]) =>
    h("li", link(".row.named", { entity: id, field }, h("bdi.name", field), showValue(value))),
  );
  const merged = parts.map((part) => {
    const undo = saveButton("Part", "Parted.", () => call("entities.unmerge", { entity: part.id }));
    undo.ariaLabel = `Part ${part.name}`;
    undo.classList.add("inline");
    return h("li.row.named", h("span.name", "Merged with"), words(part.name), undo);
  });
  return card(
    [words(entityName(entity)), " ", badge(type)],
    undefined,
    aliases.length > 0 && h("p.padded.muted", h("span", "Also called ", words(aliases.join(", ")))),
    rows.length + merged.length > 0 ? h("ul.rows", rows, merged) : h("p.padded.muted", "Nothing more is known."),
    h(
      "footer.actions.writes",
      button("", "Add an attribute", () => addAttribute(call, entity)),
      button("", "Edit", () => editEntity(call, entity)),
      id !== "self" && button("", "Merge", () => mergeEntity(call, entity)),
      eraseButton(call, { title: `Erase ${entityName(entity)}?`, target: { entity: id } }),
    ),
  );
}

/** @param {ScopeCall} call */
export function entities(call) {
  const actions = h(
    ".actions",
    searchBox("Search entities"),
    button(".writes", "Set an attribute", () => setAttribute(call)),
  );
  return [
    h(".toolbar", h("p.muted", "People, products, places and organisations."), actions),
    paged({
      list: ".tiles.wide",
      read: pagesAfter((limit, /** @type {Entity | undefined} */ last) =>
        call("entities.list", { matching: route().search, limit, after: last?.id }),
      ),
      above: (shown) => relationsCard(call, shown),
      row: (entity) => entityCard(call, entity),
      none: () =>
        route().search
          ? empty("No entity matches that")
          : empty("No entities yet", h("p", "They appear when a conversation says something about one.")),
    }),
  ];
}
