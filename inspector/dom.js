import { messageOf } from "./errors.js";

/** @param {unknown} value @returns {value is Attributes} */
const isAttributes = (value) => value?.constructor === Object;

/** @template {Element} Made @param {Made} element @param {(Attributes | Child)[]} parts */
function build(element, parts) {
  for (const [name, value] of Object.entries(parts.find(isAttributes) ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, /** @type {Child[]} */ (parts.filter((part) => !isAttributes(part))));
}

/**
 * Makes an element from a selector such as `button.primary`. Children that are strings become text nodes, which is the
 * only way that stored text enters the page.
 * @template {string} Selector
 * @param {Selector} selector @param {...(Attributes | Child)} parts
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return /** @type {ElementOf<Selector>} */ (build(element, parts));
}

/** @param {string} tag @param {...(Attributes | Child)} parts */
export const svg = (tag, ...parts) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return typeof child === "number" ? [String(child)] : child ? [child] : [];
}

/**
 * Replaces an element's children. Lists are flattened, and what is false or missing is left out.
 * @template {Element} Filled
 * @param {Filled} element @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/** Someone's words, kept in their own direction so that they cannot reorder the page around them. @param {...Child} text */
export const words = (...text) => h("bdi.words", text);

/** @param {string} text */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** @param {string} label @param {Child} control @param {Child} [hint] */
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

/** @param {string} title @param {...Child} advice */
export const empty = (title, ...advice) => h(".empty", h("h3", title), advice);

/** @param {...Child} text */
export const notice = (...text) => h("p.notice", h("span", text));

/** @param {Child} title @param {Child} actions @param {...Child} body */
export function card(title, actions, ...body) {
  return h("section.card", h("header", h("h2", title), h(".actions", actions)), body);
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map((cells) => cells.map((cell) => h("td", cell))).map((cells) => h("tr", cells));
  return h(".scrolls", { tabindex: 0 }, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** When the control that had the focus is gone, a keyboard carries on from what took its place. */
export function recoverFocus() {
  if (document.activeElement !== document.body) return;
  const region = document.querySelector(".detailed .detail") ?? document.querySelector(".content");
  if (region instanceof HTMLElement) region.focus({ preventScroll: true });
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => fill(element), 6000);
}

/**
 * A button whose work runs once at a time, and whose failure is shown.
 * @param {string} selector @param {Child} label @param {() => unknown} work @param {Attributes} attributes
 */
export function button(selector, label, work, attributes = {}) {
  async function onclick() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(messageOf(error));
    }
    element.ariaBusy = null;
  }
  const element = h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
  return element;
}

/** A form that the page handles itself. @param {string} selector @param {() => unknown} submit @param {...Child} children */
export function form(selector, submit, ...children) {
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    submit();
  }
  return h(`form${selector}`, { onsubmit }, children);
}
