import { readAccess } from "./api.js";
import { button, fill, h, recoverFocus } from "./dom.js";
import { scopeText } from "./format.js";
import { keyPrompt } from "./key.js";
import { failure } from "./loading.js";
import { go, markCurrent, route, setHomeBank } from "./route.js";
import { sidebar } from "./sidebar.js";
import { queueView } from "./views/queue.js";
import { scopeHeader, scopeTab } from "./views/scope.js";
import { sessionDetail } from "./views/sessions.js";
import { timeline } from "./views/timeline.js";
import { welcome } from "./views/welcome.js";

const app = document.getElementById("app");
const regions = {
  side: h("header.side"),
  head: h(".head"),
  content: h(".content", { tabindex: -1 }),
  detail: h("aside.detail", { tabindex: -1, "aria-label": "Details" }),
};
const skip = button(".skip", "Skip to the content", () => regions.content.focus());
const shell = h(".shell", skip, regions.side, h("main", regions.head, h(".panes", regions.content, regions.detail)));

/** What each region last showed. One that has not changed keeps its pages, its scroll and its focus. */
const shown = new Map();
let grant;
let opener;

function show(name, key, make) {
  const text = JSON.stringify(key);
  if (shown.get(name) === text) return false;
  shown.set(name, text);
  fill(regions[name], make());
  return true;
}

function draw() {
  if (!grant) return;
  const { bank, scope, page, tab, memory, session, turn } = route();
  const focusedId = document.activeElement?.id;
  const detailed = Boolean(scope && (memory || session));
  show("side", [bank], () => sidebar(grant));
  show("head", [bank, scope], () => scope && scopeHeader(scope));
  show("content", [bank, scope, page, tab], () => {
    if (scope) return scopeTab(tab);
    return page === "queue" ? queueView(grant) : welcome(grant);
  });
  const focused = document.activeElement;
  const changed = show("detail", [bank, scope, memory, session, turn], () => {
    if (!detailed) return undefined;
    return memory ? timeline(memory) : sessionDetail(session, Number(turn ?? 0));
  });
  shell.classList.toggle("detailed", detailed);
  for (const element of shell.querySelectorAll("a[data-at]")) markCurrent(element);
  document.title = scope ? `${scopeText(scope)} · Ingat` : "Ingat";

  if (changed && detailed) {
    if (regions.content.contains(focused)) opener = focused;
    regions.detail.focus();
  } else if (focusedId) document.getElementById(focusedId)?.focus();
  else if (changed && opener?.isConnected && [document.body, regions.detail].includes(document.activeElement))
    opener.focus();
}

async function start() {
  grant = undefined;
  shown.clear();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  try {
    ({ grant } = await readAccess());
  } catch (error) {
    return fill(app, h("main.gate", failure(error, button("", "Try again", start))));
  }
  if (!grant) return fill(app, keyPrompt(start));
  setHomeBank(grant.bank ?? "default");
  document.body.classList.toggle("read-only", grant.readOnly);
  fill(app, shell);
  draw();
}

addEventListener("hashchange", () => {
  shell.querySelector(".menu")?.setAttribute("aria-expanded", "false");
  draw();
});
addEventListener("refresh", ({ detail: region }) => {
  if (region) shown.delete(region);
  else shown.clear();
  draw();
  recoverFocus();
});
addEventListener("unauthenticated", () => grant && start());
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && shell.classList.contains("detailed") && !document.querySelector("dialog"))
    go({ memory: undefined });
});
start();
