import { dropKey, hasKey } from "./api.js";
import { badge, button, field, fill, form, h } from "./dom.js";
import { parseScope, scopeLabel, scopeText } from "./format.js";
import { brand } from "./key.js";
import { loaded, paged, pagesAfter } from "./loading.js";
import { go, link } from "./route.js";

const typingPauseMs = 200;

/** @param {Call} call @param {Grant} grant */
function bankPicker(call, grant) {
  /** @param {string} name */
  const option = (name) => h("option", { selected: name === call.bank }, name);
  const select = h("select", { id: "bank" }, option(call.bank));
  select.addEventListener("change", () => go({ bank: select.value }));
  // A key that is limited may not list banks, and then the one in the address is the only choice.
  if (!grant.bank && !grant.scope) {
    call("banks.list", {}).then(
      (banks) => fill(select, [...new Set([...banks.map(({ name }) => name), call.bank])].map(option)),
      () => {},
    );
  }
  return field("Bank", select);
}

/** Pairs that are typed in full can be opened even if nothing is stored there yet. @param {Call} call */
function scopeList(call, text = "") {
  const named = parseScope(text);
  const matching = text || undefined;
  const list = paged({
    list: "ul",
    read: pagesAfter((limit, /** @type {Scope | undefined} */ after) => call("scopes", { matching, limit, after })),
    row: (scope) => h("li", link(".item", { scope }, scopeLabel(scope))),
    none: () => h("p.muted", text ? "No scope has that yet." : "None yet."),
  });
  return [list, named && link(".button.more", { scope: named }, `Open ${scopeText(named)}`)];
}

/** @param {Call} call */
function scopeFinder(call) {
  const list = h("div", scopeList(call));
  let timer = 0;
  function find() {
    clearTimeout(timer);
    fill(list, scopeList(call, input.value.trim()));
  }
  function oninput() {
    clearTimeout(timer);
    timer = window.setTimeout(find, typingPauseMs);
  }
  const input = h("input", { type: "search", placeholder: "Any part of an id", autocapitalize: "off", oninput });
  return h("nav", { "aria-label": "Scopes" }, form("", find, field("Scopes", input)), list);
}

/** @param {Call} call @param {Grant} grant */
function queueLink(call, grant) {
  const count = loaded(async () => {
    const status = await call("status", { containing: grant.scope }).catch(() => undefined);
    if (status?.failed.jobs) return badge(`${status.failed.jobs} failed`, "bad");
    return status?.pending.jobs ? badge(`${status.pending.jobs} pending`) : undefined;
  });
  return link(".item.queue", { page: "queue" }, "Queue", count);
}

/** @param {Call} call @param {Grant} grant */
export function sidebar(call, grant) {
  const toggle = h("button.menu", { type: "button", "aria-expanded": "false", "aria-controls": "browse" }, "Browse");
  toggle.addEventListener("click", () => toggle.setAttribute("aria-expanded", String(toggle.ariaExpanded === "false")));
  function forgetKey() {
    dropKey();
    location.reload();
  }
  return [
    h(".top", link(".brand", { scope: undefined }, brand()), toggle),
    h(
      ".browse",
      { id: "browse" },
      bankPicker(call, grant),
      h("div", link(".item", { page: "schemas" }, "Schemas"), queueLink(call, grant)),
      scopeFinder(call),
      hasKey() && h(".key", grant.readOnly && badge("Read only"), button("", "Forget the key", forgetKey)),
    ),
  ];
}
