import { dropKey, hasKey, setKey } from "./api.js";
import { field, form, h } from "./dom.js";
import { failure } from "./loading.js";

export const brand = () => [h("img", { src: "inspector/icon.svg", alt: "", width: 26, height: 26 }), "Ingat"];

/** @param {() => unknown} onEntered */
export function keyPrompt(onEntered) {
  const refused = hasKey();
  dropKey();
  // Only what a header can carry.
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  function enter() {
    setKey(input.value.trim());
    onEntered();
  }
  requestAnimationFrame(() => input.focus());
  return h(
    "main.gate",
    form(
      ".card.stacked",
      enter,
      h(".brand", brand()),
      h("h1", "This server needs a key"),
      refused && failure("The server did not accept that key."),
      field("API key", input),
      h("p.muted", "Make one with ", h("code", "ingat keys create"), ". It is kept until this tab closes."),
      h("button.primary", "Open the inspector"),
    ),
  );
}
