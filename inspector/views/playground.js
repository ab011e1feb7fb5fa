import { h } from "../dom.js";
import { refresh } from "../loading.js";
import { learnCard } from "./learn.js";
import { recallCard } from "./recall.js";

/** Each scope's playground, as it was left. @type {Map<string, HTMLElement>} */
const opened = new Map();

export const forgetPlaygrounds = () => opened.clear();

/** @param {ScopeCall} call */
export function playground(call) {
  const key = JSON.stringify([call.bank, call.scope]);
  const element = opened.get(key) ?? h(".tiles.halves", learnCard(call), recallCard(call));
  // Once it is back on the page, it catches up with what has changed or been erased meanwhile.
  if (opened.has(key)) queueMicrotask(() => refresh(element));
  opened.set(key, element);
  return element;
}
