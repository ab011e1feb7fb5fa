import { badge, button, card, empty, h, words } from "../dom.js";
import { edit, editorFor } from "../edit.js";
import { eraseButton } from "../erase.js";
import { showValue } from "../format.js";
import { loaded, paged, pagesOf } from "../loading.js";
import { go } from "../route.js";

function setAttribute(call) {
  const editors = [editorFor("Entity", ""), editorFor("Attribute", ""), editorFor("Value", "")];
  const save = (entity, name, value) => call("entities.set", { entity, attributes: { [name]: value } });
  edit("Set an attribute", editors, save);
}

function entityCard(call, { id, name, type, aliases, attributes }) {
  const rows = Object.entries(attributes).map(([field, value]) => {
    async function open() {
      const [newest] = await call("history", { entity: id, field, limit: 1 });
      if (!newest) throw new Error("Its history has expired.");
      go({ memory: newest.memory });
    }
    return h("li", button(".row.named", [h("bdi.name", field), showValue(value)], open));
  });
  return card(
    [words(id === "self" ? "The user" : name), " ", badge(type)],
    eraseButton(call, { title: "Erase this entity?", target: { entity: id } }),
    aliases.length > 0 && h("p.padded.muted", "Also called ", words(aliases.join(", "))),
    rows.length > 0 ? h("ul.rows", rows) : h("p.padded.muted", "Nothing more is known."),
  );
}

export function entities(call) {
  const hint = h("p.muted", "People, products, places and organisations.");
  return [
    h(
      ".toolbar",
      hint,
      button(".writes", "Set an attribute", () => setAttribute(call)),
    ),
    loaded(async () =>
      paged({
        list: ".tiles.wide",
        read: pagesOf(await call("entities.list")),
        row: (entity) => entityCard(call, entity),
        none: empty("No entities yet", h("p", "They appear when a conversation says something about one.")),
      }),
    ),
  ];
}
