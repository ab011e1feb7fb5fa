import { field, h } from "./dom.js";
import { messageOf } from "./errors.js";
import { plain } from "./format.js";

/** @param {string} label @param {string} text */
function filled(label, text) {
  if (text.trim() === "") throw new Error(`${label} must not be blank.`);
  return text.trim();
}

/** @param {string} label @returns {Editor<string>} */
export function textEditor(label, value = "") {
  const control = h("textarea", { rows: 3, required: true, dir: "auto" }, value);
  return { element: field(label, control), read: () => filled(label, control.value) };
}

/** One line. @param {string} label @param {Attributes} attributes @returns {Editor<string>} */
export function nameEditor(label, value = "", attributes = {}) {
  const control = h("input", { required: true, dir: "auto", value, ...attributes });
  return { element: field(label, control), read: () => filled(label, control.value) };
}

/** @param {string} label @returns {Editor<string | undefined>} */
export function dateEditor(label, value = "") {
  const control = h("input", { value, placeholder: "2026-05-11" });
  function read() {
    const date = control.value.trim();
    if (date && !(/^\d{4}(-\d\d){0,2}$/.test(date) && new Date(date).toJSON()?.startsWith(date)))
      throw new Error(`${label} must be a day, a month or a year, such as 2026-05-11, 2026-05 or 2026.`);
    return date || undefined;
  }
  return { element: field(label, control, "A day, a month or a year. Optional."), read };
}

/** @param {string} label @returns {Editor<boolean>} */
export function checkEditor(label, checked = false) {
  const control = h("input", { type: "checkbox", checked });
  return { element: h("label.check", control, label), read: () => control.checked };
}

/**
 * @template Choice
 * @param {string} label @param {unknown} value @param {readonly Choice[]} choices
 * @returns {Editor<Choice>}
 */
export function choiceEditor(label, value, choices) {
  const options = choices.map((choice) => h("option", { selected: choice === value }, plain(choice)));
  const control = h("select", options);
  return { element: field(label, control), read: () => /** @type {Choice} */ (choices[control.selectedIndex]) };
}

/** @param {string} label @param {string[]} value @returns {Editor<string[]>} */
export function linesEditor(label, value = [], { required = true } = {}) {
  const control = h("textarea", { rows: required ? 6 : 3, required, dir: "auto" }, value.join("\n"));
  const read = () =>
    (required ? filled(label, control.value) : control.value).split("\n").flatMap((line) => line.trim() || []);
  return { element: field(label, control, "One on each line."), read };
}

/** @param {string} label @param {Json | undefined} value @returns {Editor<Json>} */
export function jsonEditor(label, value) {
  const control = h("textarea.code", { rows: 12, required: true }, JSON.stringify(value, null, 2));
  function read() {
    try {
      return JSON.parse(control.value);
    } catch (error) {
      throw new Error(`${label} is not JSON: ${messageOf(error)}`);
    }
  }
  return { element: field(label, control, "As JSON."), read };
}

/** @param {Json} item @returns {item is string} */
const isLine = (item) => typeof item === "string" && !item.includes("\n");

/**
 * A control that suits the value or, when there is none yet, its schema.
 * @param {string} label @param {Json | undefined} value @param {Schema} declared
 * @returns {Editor<Json>}
 */
export function editorFor(label, value, declared = {}) {
  const schema = declared.anyOf?.find(({ type }) => type !== "null") ?? declared;
  const type = value === undefined ? [schema.type ?? "string"].flat()[0] : typeof value;
  if (schema.enum || type === "boolean") return choiceEditor(label, value, schema.enum ?? [true, false]);
  if (type === "string") return textEditor(label, value?.toString());
  if (type === "number" || type === "integer") {
    const control = h("input", { type: "number", step: "any", required: true, value: value?.toString() });
    return { element: field(label, control), read: () => control.valueAsNumber };
  }
  if (Array.isArray(value) && value.every(isLine)) return linesEditor(label, value);
  return type === "array" && schema.items?.type === "string" ? linesEditor(label) : jsonEditor(label, value);
}
