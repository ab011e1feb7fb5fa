import { h } from "./dom.js";

/** From the widest to the narrowest. A link keeps what is wider than the parts that it names. */
const levels = [["bank"], ["scope", "page"], ["tab"], ["memory", "session", "turn"]];

const defaults = { bank: "default" };

export function setHomeBank(bank) {
  defaults.bank = bank;
}

const parts = () => ({ ...defaults, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

function readScope(text) {
  try {
    const scope = JSON.parse(text);
    return Object.values(scope).every((value) => typeof value === "string") ? scope : undefined;
  } catch {
    return undefined;
  }
}

/** Where the page is, read from its address. */
export function route() {
  const now = parts();
  return { ...now, scope: readScope(now.scope) };
}

const asParts = ({ scope, ...rest }) => ({ ...(scope && { scope: JSON.stringify(scope) }), ...rest });

function href(target) {
  const level = levels.findIndex((names) => names.some((name) => name in target));
  const kept = levels.slice(0, level).flatMap((names) => names.map((name) => [name, parts()[name]]));
  const entries = [...kept, ...Object.entries(asParts(target))].filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(entries)}`;
}

export function go(target) {
  location.hash = href(target);
}

export function link(selector, target, ...children) {
  const element = h(`a${selector}`, { href: href(target), "data-at": JSON.stringify(asParts(target)) }, children);
  markCurrent(element);
  return element;
}

export function markCurrent(element, now = parts()) {
  const entries = Object.entries(JSON.parse(element.dataset.at));
  element.ariaCurrent = entries.length > 0 && entries.every(([name, value]) => now[name] === value) ? "page" : null;
}

/** Draws the page, or one region of it, again after a change to the data. */
export const refresh = (region) => dispatchEvent(new CustomEvent("refresh", { detail: region }));
