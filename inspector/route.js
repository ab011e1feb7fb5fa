import { h } from "./dom.js";

/** From the widest to the narrowest. A link keeps what is wider than the parts that it names. */
const levels = [
  ["bank"],
  ["scope", "page"],
  ["tab"],
  ["asOf", "search"],
  ["memory", "entity", "field", "session", "event"],
];

const defaults = { bank: "default" };

/** @param {string} bank */
export function setHomeBank(bank) {
  defaults.bank = bank;
}

/** @returns {{ bank: string } & Record<string, string | undefined>} */
const parts = () => ({ ...defaults, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

/** @returns {Scope | undefined} */
function readScope(text = "") {
  try {
    const scope = JSON.parse(text);
    return Object.values(scope).every((value) => typeof value === "string") ? scope : undefined;
  } catch {
    return undefined;
  }
}

/** Where the page is, read from its address. @returns {Route} */
export function route() {
  const now = parts();
  return { ...now, scope: readScope(now.scope) };
}

/** @param {Partial<Route>} target @returns {[string, string | null][]} */
const entriesOf = (target) =>
  Object.entries(target).map(([name, value]) => [
    name,
    typeof value === "object" ? JSON.stringify(value) : value || null,
  ]);

/** @param {[string, string | null | undefined][]} entries */
const address = (entries) =>
  `#${new URLSearchParams(entries.flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;

/** @param {[string, string | null][]} entries */
function addressFromHere(entries, now = parts()) {
  const level = levels.findIndex((names) => entries.some(([name]) => names.includes(name)));
  const wider = levels.slice(0, level).flat();
  return address([...Object.entries(now).filter(([name]) => wider.includes(name)), ...entries]);
}

/** @param {Partial<Route>} target */
export const href = (target) => addressFromHere(entriesOf(target));

/** @param {Partial<Route>} target */
export function go(target) {
  location.hash = href(target);
}

/** Changes only these parts of the address, and adds no step to the browser's history. @param {Partial<Route>} change */
export function amend(change) {
  location.replace(address(entriesOf({ ...route(), ...change })));
}

/** @param {string} selector @param {Partial<Route>} target @param {...Child} children */
export function link(selector, target, ...children) {
  const element = h(`a${selector}`, { "data-at": JSON.stringify(entriesOf(target)) }, children);
  updateLink(element);
  return element;
}

/** Points a link from where the page is now, and marks it if it leads here. @param {Element} element */
export function updateLink(element) {
  const now = parts();
  /** @type {[string, string | null][]} */
  const entries = JSON.parse(element.getAttribute("data-at") ?? "[]");
  element.setAttribute("href", addressFromHere(entries, now));
  element.ariaCurrent = entries.every(([name, value]) => now[name] === value) ? "page" : null;
}
