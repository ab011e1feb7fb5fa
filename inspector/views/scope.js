import { callBank, openScope } from "../api.js";
import { h } from "../dom.js";
import { eraseButton } from "../erase.js";
import { scopeLabel } from "../format.js";
import { loaded } from "../loading.js";
import { link } from "../route.js";
import { archive } from "./archive.js";
import { entities } from "./entities.js";
import { events } from "./events.js";
import { facts } from "./facts.js";
import { playground } from "./playground.js";
import { procedures } from "./procedures.js";
import { profiles } from "./profiles.js";
import { sessions } from "./sessions.js";

const tabs = new Map(Object.entries({ profiles, facts, entities, procedures, sessions, events, archive, playground }));

export function scopeHeader(scope) {
  const links = [...tabs.keys()].map((tab) => link("", { tab }, tab[0].toUpperCase() + tab.slice(1)));
  const erase = eraseButton(openScope(), { label: "Erase scope", title: "Erase this scope?", target: { all: true } });
  return [h(".title", h("h1", scopeLabel(scope)), erase), h("nav.tabs", { "aria-label": "Kinds of memory" }, links)];
}

export function scopeTab(tab) {
  if (tabs.has(tab)) return tabs.get(tab)(openScope());
  const address = location.href;
  // With no tab chosen, a bank that has no schemas opens on its events.
  return loaded(async () => {
    const first = Object.keys((await callBank("config")).profiles).length > 0 ? "profiles" : "events";
    if (location.href === address) location.replace(link("", { tab: first }).href);
  });
}
