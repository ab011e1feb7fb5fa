import { openBank, readAll } from "../api.js";
import { button, card, empty, h, notice, words } from "../dom.js";
import { edit } from "../edit.js";
import { editorFor } from "../editors.js";
import { codeOf } from "../errors.js";
import { day, showValue } from "../format.js";
import { loaded } from "../loading.js";
import { amend, link, route } from "../route.js";
import { addSchemaButton, fieldsOf } from "./schemas.js";

/** @typedef {{ id: string, values: Output<"profile">, expired?: string[] }} Profile */

/** @param {ScopeCall} call @param {string} id @param {string} name @param {Schema} [schema] */
export function setField(call, id, name, schema) {
  edit(call, `Set ${name}`, { value: editorFor("Value", undefined, schema) }, ({ value }, guard) =>
    call("setProfile", { id, values: { [name]: value }, expected: { [name]: null }, ...guard }),
  );
}

/** @param {ScopeCall} call @param {Profile} profile @param {{ config?: ProfileConfig, memories: StoredMemory[], past: boolean }} about */
function profileCard(call, { id, values, expired = [] }, { config, memories, past }) {
  const known = new Map(Object.entries(values));
  const fields = fieldsOf(config);
  const names = new Set([...fields.keys(), ...known.keys()]);
  const rows = [...names].map((name) => {
    const memory = memories.find(({ subject, field }) => subject === id && field === name);
    const unknown = expired.includes(name) ? "Its history has expired" : "Not known";
    const cells = [h("bdi.name", name), known.has(name) ? showValue(known.get(name)) : h("span.muted", unknown)];
    if (memory) return link(".row.named", { memory: memory.id }, cells, h("span.meta", !past && day(memory.time)));
    const set = () => setField(call, id, name, fields.get(name));
    return h(".row.named", cells, !past && button(".inline.writes", "Set", set, { "aria-label": `Set ${name}` }));
  });
  const items = rows.map((row) => h("li", row));
  return card(words(id), h("span.meta", `${known.size} of ${names.size} known`), h("ul.rows", items));
}

/**
 * When some of its history has expired, each field is read alone, so that the others still show.
 * @param {ScopeCall} call @param {string} id @param {string} asOf @param {string[]} fields
 * @returns {Promise<Profile>}
 */
async function pastProfile(call, id, asOf, fields) {
  try {
    return { id, values: await call("profile", { id, asOf, fields }) };
  } catch (error) {
    if (codeOf(error) !== "history_expired") throw error;
    if (fields.length === 1) return { id, values: {}, expired: fields };
    const parts = await Promise.all(fields.map((field) => pastProfile(call, id, asOf, [field])));
    const values = Object.fromEntries(parts.flatMap((part) => Object.entries(part.values)));
    return { id, values, expired: parts.flatMap((part) => part.expired ?? []) };
  }
}

/** The end of that day, where the reader is. @param {string} date */
function endOfDay(date) {
  const end = new Date(`${date}T23:59:59.999`).toJSON();
  if (!end) throw new Error(`“${date}” is not a date such as 2026-05-11.`);
  return end;
}

/** @param {ScopeCall} call */
async function profileCards(call) {
  const { asOf: date } = route();
  const asOf = date && endOfDay(date);
  const bank = openBank(call.bank);
  const [current, { profiles: configs }, present, cleared] = await Promise.all([
    call("profiles", {}),
    bank("config", {}),
    readAll((page) => call("memories.list", { kinds: ["profile"], ...page })),
    readAll((page) => call("memories.list", { kinds: ["profile"], state: "deleted", ...page })),
  ]);
  if (Object.keys(current).length === 0) {
    const others = Object.keys(configs).length > 0;
    return empty(
      "No profile applies to this scope",
      h("p", "A profile is a schema of fields that Ingat fills and keeps current."),
      others && h("p", "The bank's ", link("", { page: "schemas" }, "schemas"), " are for scopes with other keys."),
      addSchemaButton(bank, configs),
    );
  }
  const shown = await Promise.all(
    Object.entries(current).map(([id, values]) =>
      asOf ? pastProfile(call, id, asOf, [...fieldsOf(configs[id]).keys()]) : { id, values },
    ),
  );
  const about = { memories: [...present, ...cleared], past: Boolean(asOf) };
  return [
    asOf && notice("As it was at the end of ", day(asOf), "."),
    shown.map((profile) => profileCard(call, profile, { ...about, config: configs[profile.id] })),
  ];
}

/** @param {ScopeCall} call */
export function profiles(call) {
  const date = h("input", { type: "date", max: "9999-12-29", value: route().asOf, "data-part": "asOf" });
  date.addEventListener("change", () => amend({ asOf: date.value }));
  const now = button("", "Now", () => {
    date.focus();
    amend({ asOf: undefined });
  });
  const cards = loaded(() => {
    now.hidden = !route().asOf;
    return profileCards(call);
  });
  const hint = h("p.muted", "Open a field to see how it changed.");
  return [h(".toolbar", hint, h(".actions", h("label.beside", "As of", date), now)), cards];
}
