import { callBank, dropKey, hasKey } from "./api.js";
import { button, field, fill, h } from "./dom.js";
import { parseScope, scopeLabel } from "./format.js";
import { brand } from "./key.js";
import { failure, loaded, paged } from "./loading.js";
import { go, link, route } from "./route.js";

function bankPicker(grant) {
  const { bank } = route();
  const option = (name) => h("option", { selected: name === bank }, name);
  const select = h("select", { id: "bank", onchange: () => go({ bank: select.value }) }, option(bank));
  // A key that is limited may not list banks, and then the one in the address is the only choice.
  if (!grant.bank && !grant.scope) {
    callBank("banks.list").then(
      (banks) => fill(select, [...new Set([...banks.map(({ name }) => name), bank])].map(option)),
      () => {},
    );
  }
  return field("Bank", select);
}

function scopeList(containing) {
  return paged({
    list: "ul",
    async read({ limit, cursor }) {
      const scopes = await callBank("scopes", { containing, limit: limit + 1, after: cursor });
      return { items: scopes.slice(0, limit), next: scopes.length > limit && scopes[limit - 1] };
    },
    row: (scope) => h("li", link(".item", { scope }, scopeLabel(scope))),
    none: containing
      ? [h("p.muted", "No scope has that yet."), link(".button", { scope: containing }, "Open it anyway")]
      : h("p.muted", "None yet."),
  });
}

function scopeFinder() {
  const list = h("div", scopeList());
  const oninput = () => input.value === "" && fill(list, scopeList());
  const input = h("input", { type: "search", placeholder: "user_id=ana", autocapitalize: "off", oninput });
  function onsubmit(event) {
    event.preventDefault();
    try {
      fill(list, scopeList(input.value.trim() ? parseScope(input.value) : undefined));
    } catch (error) {
      fill(list, failure(error));
    }
  }
  return h("nav", { "aria-label": "Scopes" }, h("form", { onsubmit }, field("Scopes", input)), list);
}

function queueLink(grant) {
  const count = loaded(async () => {
    const { pending, failed } = await callBank("status", { scope: grant.scope }).catch(() => ({}));
    if (failed?.jobs) return h("span.badge.bad", `${failed.jobs} failed`);
    return pending?.jobs > 0 && h("span.badge.plain", `${pending.jobs} pending`);
  });
  return link(".item", { page: "queue" }, "Queue", count);
}

export function sidebar(grant) {
  const toggle = h("button.menu", { type: "button", "aria-expanded": "false", "aria-controls": "browse" }, "Browse");
  toggle.addEventListener("click", () => toggle.setAttribute("aria-expanded", toggle.ariaExpanded === "false"));
  function forgetKey() {
    dropKey();
    location.reload();
  }
  return [
    h(".top", link(".brand", { scope: undefined }, brand()), toggle),
    h(
      ".browse",
      { id: "browse" },
      bankPicker(grant),
      queueLink(grant),
      scopeFinder(),
      hasKey() &&
        h(".key", grant.readOnly && h("span.badge.plain", "Read only"), button("", "Forget the key", forgetKey)),
    ),
  ];
}
