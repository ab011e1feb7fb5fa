import { fill, form, h, recoverFocus, toast } from "./dom.js";
import { messageOf } from "./errors.js";
import { scopeLabel } from "./format.js";
import { failure } from "./loading.js";

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/**
 * A modal form that names the bank and scope that it acts on. It closes when `submit` resolves, and shows the reason
 * when that rejects. Open it at once on a click: after a wait, the page may be showing someone else.
 * @param {Call} call
 * @param {{ title: string, body: Child, action: string, danger?: boolean, submit: () => Promise<unknown> }} options
 * @returns The button that confirms.
 */
export function ask({ bank, scope }, { title, body, action, danger, submit }) {
  const problem = h(".problem");
  const confirm = h(danger ? "button.danger.solid" : "button.primary", action);
  async function onsubmit() {
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    try {
      await submit();
      dialog.close();
    } catch (error) {
      if (dialog.open) fill(problem, failure(error));
      else toast(messageOf(error));
    }
    confirm.ariaBusy = null;
  }
  function onclose() {
    dialog.remove();
    recoverFocus();
  }
  const target = h("p.target", scope && scopeLabel(scope), h("span.muted", "in the bank ", h("bdi", bank)));
  const cancel = h("button", { type: "button", autofocus: Boolean(danger), onclick: () => dialog.close() }, "Cancel");
  const heading = h("header", h("h2", h("bdi", title)), target);
  const content = form(".stacked", onsubmit, heading, body, problem, h(".actions", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title, onclose }, content);
  document.body.append(dialog);
  dialog.showModal();
  return confirm;
}
