import { callBank } from "./api.js";
import { ask } from "./dialog.js";
import { field, h, toast } from "./dom.js";
import { plain } from "./format.js";
import { refresh } from "./route.js";

const textarea = (text, rows) => h("textarea", { rows, required: true, dir: "auto" }, text);

function choiceEditor(label, value, choices) {
  const options = choices.map((choice) => h("option", { selected: choice === value }, plain(choice)));
  const control = h("select", options);
  return { element: field(label, control), read: () => choices[control.selectedIndex] };
}

function linesEditor(label, value = []) {
  const control = textarea(value.join("\n"), 6);
  const read = () => control.value.split("\n").flatMap((line) => line.trim() || []);
  return { element: field(label, control, "One on each line."), read };
}

function jsonEditor(label, value) {
  const control = textarea(JSON.stringify(value, null, 2), 10);
  control.classList.add("code");
  function read() {
    try {
      return JSON.parse(control.value);
    } catch (error) {
      throw new Error(`That is not JSON: ${error.message}`);
    }
  }
  return { element: field(label, control, "As JSON."), read };
}

/** A control that suits the value or, when there is none yet, its schema. */
export function editorFor(label, value, declared = {}) {
  const schema = declared.anyOf?.find(({ type }) => type !== "null") ?? declared;
  const known = value !== undefined;
  const type = known ? (Array.isArray(value) ? "array" : typeof value) : [schema.type ?? "string"].flat()[0];
  if (schema.enum || type === "boolean") return choiceEditor(label, value, schema.enum ?? [true, false]);
  if (type === "string") {
    const control = textarea(value, 3);
    return { element: field(label, control), read: () => control.value.trim() };
  }
  if (type === "number" || type === "integer") {
    const control = h("input", { type: "number", step: "any", required: true, value });
    return { element: field(label, control), read: () => control.valueAsNumber };
  }
  const isLine = (item) => typeof item === "string" && !item.includes("\n");
  const holdsLines = type === "array" && (known ? value.every(isLine) : schema.items?.type === "string");
  return holdsLines ? linesEditor(label, value) : jsonEditor(label, value);
}

/** Asks for the editors' values, and passes them to `save` in order. */
export function edit(title, editors, save) {
  ask({
    title,
    body: editors.map(({ element }) => element),
    action: "Save",
    async submit() {
      await save(...editors.map(({ read }) => read()));
      toast("Saved.");
      refresh();
    },
  });
}

export function editProcedure(title, { name = "", when = "", steps = [] }, save) {
  const editors = [editorFor("Name", name), editorFor("When to use it", when), editorFor("Steps", steps)];
  edit(title, editors, (name, when, steps) => save({ name, when, steps }));
}

export function editField(call, profile, name, value, schema) {
  const save = (value) => call("setProfile", { id: profile, values: { [name]: value } });
  edit(`Set ${name}`, [editorFor("Value", value, schema)], save);
}

/** An edit is one more claim, so the earlier values stay in the memory's history. */
export async function editMemory(call, { id, kind, subject, field: name, value }) {
  const save = (value) => call("memories.update", { id, value });
  if (kind === "procedure") return editProcedure("Edit the procedure", value, save);
  if (kind !== "profile") return edit(`Edit the ${kind}`, [editorFor("Value", value)], save);
  const { profiles } = await callBank("config");
  editField(call, subject, name, value, profiles[subject]?.schema.properties?.[name]);
}
