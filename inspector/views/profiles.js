import { callBank, readAll } from "../api.js";
import { button, card, empty, fill, h, words } from "../dom.js";
import { edit, editField, editorFor } from "../edit.js";
import { day, showValue } from "../format.js";
import { loaded } from "../loading.js";
import { link } from "../route.js";

const starterSchema = {
  type: "object",
  properties: {
    name: { type: "string" },
    city: { type: "string", description: "Where the user lives now" },
    interests: { type: "array", items: { type: "string" } },
  },
};

function addSchema() {
  const editors = [editorFor("Id", "user-profile"), editorFor("JSON Schema", starterSchema)];
  edit("Add a schema to the bank", editors, (id, schema) => callBank("open", { profiles: { [id]: { schema } } }));
}

function profileCard(call, { id, values, schema, memories, past }) {
  const known = new Map(Object.entries(values));
  const names = new Set([...Object.keys(schema?.properties ?? {}), ...known.keys()]);
  const rows = [...names].map((name) => {
    const memory = memories.find(({ subject, field }) => subject === id && field === name);
    const cells = [h("bdi.name", name), known.has(name) ? showValue(known.get(name)) : h("span.muted", "Not known")];
    if (memory) return link(".row.named", { memory: memory.id }, cells, h("span.meta", !past && day(memory.time)));
    const set = () => editField(call, id, name, undefined, schema?.properties?.[name]);
    return h(".row.named", cells, !past && button(".inline.writes", "Set", set, { "aria-label": `Set ${name}` }));
  });
  const filled = h("span.meta", `${known.size} of ${names.size} known`);
  return card(
    words(id),
    filled,
    h(
      "ul.rows",
      rows.map((row) => h("li", row)),
    ),
  );
}

async function profileCards(call, date) {
  // The whole of that day, where the reader is.
  const asOf = date ? new Date(`${date}T23:59:59.999`).toISOString() : undefined;
  const [all, config, present, cleared] = await Promise.all([
    call("profiles", { asOf }),
    callBank("config"),
    readAll(call, "memories.list", { kinds: ["profile"] }),
    readAll(call, "memories.list", { kinds: ["profile"], state: "deleted" }),
  ]);
  if (Object.keys(all).length === 0) {
    return empty(
      "No profile applies to this scope",
      h("p", "A profile is a schema of fields that Ingat fills and keeps current."),
      button(".primary.writes", "Add a schema", addSchema),
    );
  }
  const memories = [...present, ...cleared];
  return [
    asOf && h("p.notice", h("span", "As it was at the end of ", day(asOf), ".")),
    Object.entries(all).map(([id, values]) =>
      profileCard(call, { id, values, schema: config.profiles[id]?.schema, memories, past: Boolean(asOf) }),
    ),
  ];
}

export function profiles(call) {
  const cards = h(".cards");
  const date = h("input", { type: "date", max: "9999-12-29", onchange: show });
  const now = button("", "Now", () => {
    date.value = "";
    date.focus();
    show();
  });
  function show() {
    now.hidden = date.value === "";
    fill(
      cards,
      loaded(() => profileCards(call, date.value)),
    );
  }
  show();
  const hint = h("p.muted", "Open a field to see how it changed.");
  return [h(".toolbar", hint, h(".actions", h("label.beside", "As of", date), now)), cards];
}
