import { fill, h, recoverFocus } from "./dom.js";
import { failure } from "./loading.js";

/** A modal form. It closes when `submit` resolves, and shows the reason when that rejects. */
export function ask({ title, body, action, danger, submit }) {
  const problem = h("div");
  const confirm = h(danger ? "button.danger.solid" : "button.primary", action);
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    try {
      await submit();
      dialog.close();
    } catch (error) {
      fill(problem, failure(error));
    }
    confirm.ariaBusy = null;
  }
  function onclose() {
    dialog.remove();
    recoverFocus();
  }
  const cancel = h("button", { type: "button", autofocus: Boolean(danger), onclick: () => dialog.close() }, "Cancel");
  const form = h("form.stacked", { onsubmit }, h("h2", title), body, problem, h(".actions", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title, onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
}
