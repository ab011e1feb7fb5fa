import { ask } from "./dialog.js";
import { button, toast } from "./dom.js";
import { codeOf, messageOf } from "./errors.js";
import { refresh } from "./loading.js";

/** The scope that the page last found in the store. */
let stored = "";

/** @param {Call} call */
const placeOf = ({ bank, scope }) => JSON.stringify([bank, scope]);

/** @param {ScopeCall} call @param {boolean} exists */
export function noteScope(call, exists) {
  if (exists || stored === placeOf(call)) stored = exists ? placeOf(call) : "";
}

/**
 * Runs a write, and shows its result. When the data has moved on, the page catches up and the reason is thrown.
 * @param {() => Promise<unknown>} write @param {string} done
 */
export async function save(write, done = "Saved.") {
  try {
    await write();
  } catch (error) {
    if (codeOf(error) !== "conflict" && codeOf(error) !== "not_found") throw error;
    refresh();
    throw new Error(`Nothing was saved. ${messageOf(error)} The page now shows what is stored.`);
  }
  toast(done);
  refresh();
}

/** @param {string} label @param {string} done @param {() => Promise<unknown>} write */
export const saveButton = (label, done, write) => button(".writes", label, () => save(write, done));

/**
 * Asks for the editors' values, and passes them to `write`. A write that adds something passes `guard` on, so that it
 * cannot bring back a scope that was erased while the page was open.
 * @template {Record<string, unknown>} Values
 * @param {Call} call @param {string} title
 * @param {{ [Name in keyof Values]: Editor<Values[Name]> }} editors
 * @param {(values: Values, guard: { existingScope: boolean }) => Promise<unknown>} write
 */
export function edit(call, title, editors, write) {
  const guard = { existingScope: stored === placeOf(call) };
  /** @type {[string, Editor<unknown>][]} */
  const entries = Object.entries(editors);
  const values = () => /** @type {Values} */ (Object.fromEntries(entries.map(([name, { read }]) => [name, read()])));
  ask(call, {
    title,
    body: entries.map(([, { element }]) => element),
    action: "Save",
    submit: () => save(() => write(values(), guard)),
  });
}
