import { ask } from "../dialog.js";
import { button, card, empty, h, table, words } from "../dom.js";
import { edit, save } from "../edit.js";
import { checkEditor, jsonEditor, linesEditor, nameEditor } from "../editors.js";
import { listed, plain } from "../format.js";
import { loaded } from "../loading.js";

const starter = {
  id: "user-profile",
  schema: {
    type: "object",
    properties: {
      name: { type: "string" },
      city: { type: "string", description: "Where the user lives now" },
      interests: { type: "array", items: { type: "string" } },
    },
  },
};

/** @param {ProfileConfig} [config] */
export const fieldsOf = (config) =>
  new Map(Object.entries(/** @type {Schema | undefined} */ (config?.schema)?.properties ?? {}));

/** @param {ProfileConfig} config */
const configEditors = ({ schema, scopeKeys }) => ({
  schema: jsonEditor("JSON Schema", schema),
  scopeKeys: linesEditor("Only for scopes with these keys", scopeKeys, { required: false }),
});

/** @param {{ schema: Json, scopeKeys: string[] }} values @returns {ProfileConfig} */
function asConfig({ schema, scopeKeys }) {
  if (schema === null || typeof schema !== "object" || Array.isArray(schema))
    throw new Error("JSON Schema must be an object.");
  return { schema, scopeKeys: scopeKeys.length > 0 ? scopeKeys : undefined };
}

/**
 * The server refuses it unless the bank still holds `before`.
 * @param {Call} call @param {string} id @param {ProfileConfig | null} before @param {ProfileConfig | null} after
 */
const replace = (call, id, before, after) =>
  call("configure", { profiles: { [id]: after }, expectedProfiles: { [id]: before } });

/** @param {Call} call @param {Record<string, ProfileConfig>} existing */
export function addSchemaButton(call, existing) {
  function add() {
    const rule = { pattern: "[A-Za-z0-9][\\w.\\-]{0,62}", title: "Letters, digits, dots, hyphens and underscores" };
    const id = nameEditor("Id", Object.hasOwn(existing, starter.id) ? "" : starter.id, rule);
    edit(call, "Add a schema", { id, ...configEditors(starter) }, (values) =>
      replace(call, values.id, null, asConfig(values)),
    );
  }
  return button(".primary.writes.configures", "Add a schema", add);
}

/** What would stop showing, each as a sentence. @param {ProfileConfig} before @param {ProfileConfig} after */
function losses(before, after) {
  /** @param {Schema} [schema] */
  const rules = (schema) => JSON.stringify({ ...schema, description: undefined });
  const kept = fieldsOf(after);
  const fields = [...fieldsOf(before)];
  const dropped = fields.filter(([name]) => !kept.has(name)).map(([name]) => name);
  const changed = fields.filter(([name, schema]) => kept.has(name) && rules(schema) !== rules(kept.get(name)));
  const keys = after.scopeKeys?.filter((key) => !before.scopeKeys?.includes(key)) ?? [];
  return [
    dropped.length > 0 && `Every profile will be read without ${listed.format(dropped)}.`,
    changed.length > 0 &&
      `Values of ${listed.format(changed.map(([name]) => name))} that no longer fit will be left out.`,
    keys.length > 0 && `Scopes without ${listed.format(keys)} will not have this profile.`,
  ].filter((sentence) => sentence !== false);
}

/** A change that hides values is saved only once that is accepted. @param {Call} call @param {string} id @param {ProfileConfig} before */
function changeSchema(call, id, before) {
  let warnedOf = "";
  const accepted = checkEditor("Hide these values");
  accepted.element.hidden = true;
  edit(call, `Change the schema ${id}`, { ...configEditors(before), accepted }, async (values) => {
    const after = asConfig(values);
    const warning = losses(before, after).join(" ");
    const isAccepted = values.accepted && warning === warnedOf;
    warnedOf = warning;
    accepted.element.hidden = !warning;
    if (warning && !isAccepted) throw new Error(`${warning} The values stay in their histories.`);
    await replace(call, id, before, after);
  });
}

/** @param {Call} call @param {string} id @param {ProfileConfig} before */
function removeSchema(call, id, before) {
  ask(call, {
    title: `Remove the schema ${id}?`,
    body: h(
      "p",
      "No scope will have this profile. Its values are not erased, and show again if the schema is added back.",
    ),
    action: "Remove it",
    danger: true,
    submit: () => save(() => replace(call, id, before, null), "Removed."),
  });
}

/** @param {Schema} schema @returns {string} */
function typeOf({ type = "any", enum: choices, anyOf, items }) {
  if (choices || anyOf) return (choices?.map(plain) ?? anyOf?.map(typeOf) ?? []).join(" | ");
  return items ? `list of ${typeOf(items)}` : [type].flat().join(" | ");
}

/** @param {Call} call @param {string} id @param {ProfileConfig} config */
function schemaCard(call, id, config) {
  const rows = [...fieldsOf(config)].map(([name, schema]) => [
    words(name),
    words(typeOf(schema)),
    words(schema.description),
  ]);
  const { scopeKeys = [] } = config;
  return card(
    words(id),
    [
      button(".writes.configures", "Change", () => changeSchema(call, id, config), { "aria-label": `Change ${id}` }),
      button(".danger.writes.configures", "Remove", () => removeSchema(call, id, config), {
        "aria-label": `Remove ${id}`,
      }),
    ],
    scopeKeys.length > 0 && h("p.padded.muted", "Only for scopes with ", words(listed.format(scopeKeys)), "."),
    table(["Field", "Type", "Description"], rows),
    h("details.padded", h("summary", "JSON Schema"), h("pre", JSON.stringify(config.schema, null, 2))),
  );
}

/** @param {Call} call */
export function schemasView(call) {
  return loaded(async () => {
    const { profiles } = await call("config", {});
    const cards = Object.entries(profiles).map(([id, config]) => schemaCard(call, id, config));
    return [
      h(".title", h("h1", "Schemas"), addSchemaButton(call, profiles)),
      h("p.muted", "A schema lists the fields of a profile, for every scope of this bank."),
      cards.length > 0 ? cards : empty("No schemas yet"),
    ];
  });
}
