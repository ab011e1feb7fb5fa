import { openBank } from "../api.js";
import { h } from "../dom.js";
import { noteScope } from "../edit.js";
import { eraseScopeButton, isSameScope } from "../erase.js";
import { scopeLabel } from "../format.js";
import { loaded } from "../loading.js";
import { amend, link } from "../route.js";
import { archive } from "./archive.js";
import { entities } from "./entities.js";
import { events } from "./events.js";
import { facts } from "./facts.js";
import { playground } from "./playground.js";
import { procedures } from "./procedures.js";
import { profiles } from "./profiles.js";
import { sessions } from "./sessions.js";

const tabs = new Map(Object.entries({ profiles, facts, entities, procedures, sessions, events, archive, playground }));

/** @param {ScopeCall} call @param {Grant} grant */
export function scopeHeader(call, grant) {
  const links = [...tabs.keys()].map((tab) => link("", { tab }, tab.charAt(0).toUpperCase() + tab.slice(1)));
  const erase = loaded(async () => {
    const found = await openBank(call.bank)("scopes", { containing: call.scope, limit: 1000 });
    const exists = found.some((scope) => isSameScope(scope, call.scope));
    noteScope(call, exists);
    return found.length > 0 ? eraseScopeButton(call, grant) : h("span.meta", "Nothing is stored here");
  });
  return [
    h(".title", h("h1", scopeLabel(call.scope)), erase),
    h("nav.tabs", { "aria-label": "Kinds of memory" }, links),
  ];
}

/** @param {ScopeCall} call */
export function scopeTab(call, tab = "") {
  const view = tabs.get(tab);
  if (view) return view(call);
  const address = location.href;
  // With no tab chosen, a bank that has no schemas opens on its events.
  return loaded(async () => {
    const { profiles } = await openBank(call.bank)("config", {});
    if (location.href === address) amend({ tab: Object.keys(profiles).length > 0 ? "profiles" : "events" });
    return undefined;
  });
}
