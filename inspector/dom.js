/**
 * Makes an element from a selector such as `button.primary`. Children that are strings become text nodes, which is the
 * only way that stored text enters the page.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and what is false or missing is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Number.POSITIVE_INFINITY).filter((child) => child || child === 0));
  return element;
}

/** Someone's words, kept in their own direction so that they cannot reorder the page around them. */
export const words = (...text) => h("bdi.words", text);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export const empty = (title, ...advice) => h(".empty", h("h3", title), advice);

export function card(title, actions, ...body) {
  return h("section.card", h("header", h("h2", title), h(".actions", actions)), body);
}

export function table(headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    ),
  );
  return h(".scrolls", { tabindex: 0 }, h("table", h("thead", head), h("tbody", body)));
}

/** When the control that had the focus is gone, a keyboard carries on from what took its place. */
export function recoverFocus() {
  if (document.activeElement !== document.body) return;
  (document.querySelector(".detailed .detail") ?? document.querySelector(".content"))?.focus({ preventScroll: true });
}

let toastTimer;

export function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 6000);
}

/** A button whose work runs once at a time, and whose failure is shown. */
export function button(selector, label, work, attributes = {}) {
  async function onclick() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(error.message);
    }
    element.ariaBusy = null;
  }
  const element = h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
  return element;
}
