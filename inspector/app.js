import { openBank, openScope, readAccess } from "./api.js";
import { closeDialogs } from "./dialog.js";
import { button, fill, h, toast } from "./dom.js";
import { scopeText } from "./format.js";
import { keyPrompt } from "./key.js";
import { failure, refresh } from "./loading.js";
import { go, href, route, setHomeBank, updateLink } from "./route.js";
import { sidebar } from "./sidebar.js";
import { forgetPlaygrounds } from "./views/playground.js";
import { queueView } from "./views/queue.js";
import { schemasView } from "./views/schemas.js";
import { scopeHeader, scopeTab } from "./views/scope.js";
import { sessionDetail } from "./views/sessions.js";
import { attributeTimeline, timeline } from "./views/timeline.js";
import { welcome } from "./views/welcome.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const regions = {
  side: h("header.side"),
  head: h(".head"),
  content: h(".content", { tabindex: -1 }),
  detail: h("aside.detail", { tabindex: -1, "aria-label": "Details" }),
};
const skip = button(".skip", "Skip to the content", () => regions.content.focus());
const shell = h(".shell", skip, regions.side, h("main", regions.head, h(".panes", regions.content, regions.detail)));
const pages = new Map(Object.entries({ queue: queueView, schemas: schemasView }));

/** What each region last showed. One that has not changed keeps its pages, its scroll and its focus. */
const shown = new Map();
/** @type {Grant | null} */
let grant = null;
/** The link that opened the details. @type {HTMLElement | undefined} */
let detailOpener;

/** @param {string} name @param {unknown[]} key */
function hasChanged(name, key) {
  const before = shown.get(name);
  shown.set(name, JSON.stringify(key));
  return before !== shown.get(name);
}

/** @param {keyof typeof regions} name @param {unknown[]} key @param {() => Child} make */
function show(name, key, make) {
  const changed = hasChanged(name, key);
  if (changed) fill(regions[name], make());
  return changed;
}

/** @param {ScopeCall} call @param {Route} at */
function details(call, { memory, entity, field, session, event }) {
  if (memory) return timeline(call, memory);
  if (entity && field) return attributeTimeline(call, entity, field);
  return session && sessionDetail(call, session, event);
}

/** The date or the search in the address has changed. The controls stay, so that typing is not interrupted. @param {Route} at */
function applyFilters({ asOf = "", search = "" }) {
  for (const input of regions.content.querySelectorAll("input")) {
    const value = { asOf, search }[input.dataset.part ?? ""];
    if (value !== undefined && input.value.trim() !== value) input.value = value;
  }
  refresh(regions.content);
}

/** @param {Grant} grant */
function draw(grant) {
  const at = route();
  const { bank, scope, page = "", tab } = at;
  if (grant.bank && grant.bank !== bank) {
    toast(`This key is limited to the bank “${grant.bank}”.`);
    return location.replace(href({ bank: grant.bank }));
  }
  const call = scope && openScope(bank, scope);
  const focused = document.activeElement;
  show("side", [bank], () => sidebar(openBank(bank), grant));
  show("head", [bank, scope], () => call && scopeHeader(call, grant));
  const moved = show("content", [bank, scope, page, tab], () =>
    call ? scopeTab(call, tab) : (pages.get(page) ?? welcome)(openBank(bank), grant),
  );
  if (hasChanged("filters", [at.asOf, at.search]) && !moved) applyFilters(at);
  const detailKey = [bank, scope, at.memory, at.entity, at.field, at.session, at.event];
  const changed = show("detail", detailKey, () => call && details(call, at));
  const detailed = regions.detail.hasChildNodes();
  shell.classList.toggle("detailed", detailed);
  for (const element of shell.querySelectorAll("a[data-at]")) updateLink(element);
  document.title = scope ? `${scopeText(scope)} · Ingat` : "Ingat";

  if (changed && detailed) {
    if (focused instanceof HTMLElement && regions.content.contains(focused)) detailOpener = focused;
    regions.detail.focus({ preventScroll: true });
  } else if (focused?.id) document.getElementById(focused.id)?.focus();
  else if (changed && (document.activeElement === document.body || document.activeElement === regions.detail))
    detailOpener?.focus();
}

async function start() {
  grant = null;
  shown.clear();
  closeDialogs();
  forgetPlaygrounds();
  try {
    ({ grant } = await readAccess());
  } catch (error) {
    return fill(app, h("main.gate", failure(error, button("", "Try again", start))));
  }
  if (!grant) return fill(app, keyPrompt(start));
  setHomeBank(grant.bank ?? "default");
  document.body.classList.toggle("read-only", grant.readOnly);
  document.body.classList.toggle("scope-limited", Boolean(grant.scope));
  fill(app, shell);
  draw(grant);
}

addEventListener("hashchange", () => {
  closeDialogs();
  shell.querySelector(".menu")?.setAttribute("aria-expanded", "false");
  if (grant) draw(grant);
});
addEventListener("unauthenticated", () => grant && start());
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && shell.classList.contains("detailed") && !document.querySelector("dialog"))
    go({ memory: undefined });
});
await start();
