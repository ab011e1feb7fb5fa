import { openBank, openScope } from "./api.js";
import { ask } from "./dialog.js";
import { badge, button, fill, h, toast, words } from "./dom.js";
import { ignoreMissing } from "./errors.js";
import { counted, entityName, listed, scopeLabel, scopeText, showValue } from "./format.js";
import { loaded, paged, pagesOf, refresh } from "./loading.js";
import { go } from "./route.js";
import { showTurn } from "./turn.js";

/** One way to erase. @typedef {{ label?: string, run: (dryRun: "details" | false) => Promise<Receipt> }} Erasure */

/** @param {Receipt} receipt */
const showCounts = ({ events, memories, revisions, sessions, values }) =>
  listed.format([
    counted(events, "event"),
    counted(memories, "memory", "memories"),
    counted(revisions, "revision"),
    ...(sessions > 0 ? [counted(sessions, "session")] : []),
    ...(values > 0 ? [counted(values, "stored value")] : []),
  ]);

/** A deleted memory has no text of its own, so its last value stands for it. @param {ScopeCall} call @param {StoredMemory} memory */
export async function lastValue(call, { id }) {
  return (await call("history", { memory: id })).find(({ value }) => value !== null)?.value;
}

/** @param {ScopeCall} call @param {string} id */
async function memoryRow(call, id) {
  const memory = await call("memories.get", { id });
  const text = memory.text ? words(memory.text) : [badge("deleted"), " ", showValue(await lastValue(call, memory))];
  return h("li", badge(memory.kind), " ", text);
}

/** A merged entity is read as the one that it joined. @param {ScopeCall} call @param {string} id */
async function ownName(call, id) {
  const entity = await call("entities.get", { entity: id });
  return entityName(entity.parts.find((part) => part.id === id) ?? entity);
}

/** A receipt holds only ids, so what they name is read here. @param {string} bank @param {Receipt["scopes"][number]} part */
function showPart(bank, { scope, erased, refolded, eventIds = [], entities = [] }) {
  const call = openScope(bank, scope);
  /** @param {string} heading @param {string[]} ids @param {(id: string) => Promise<HTMLElement>} load */
  const section = (heading, ids, load) =>
    ids.length > 0 && [
      h("h3", heading, " ", badge(String(ids.length))),
      paged({ list: "ul.preview", read: pagesOf(ids, (id) => load(id).catch(ignoreMissing)), row: (row) => row }),
    ];
  return [
    section("Memories that go", erased, (id) => memoryRow(call, id)),
    section("Entities that go", entities, async (entity) => h("li", words(await ownName(call, entity)))),
    section("Worked out again from what is left", refolded, (id) => memoryRow(call, id)),
    section("Turns that go", eventIds, async (id) =>
      h("li", showTurn(await call("events.get", { id }), { timed: true })),
    ),
  ];
}

/** @param {string} bank @param {Receipt} receipt */
function showPreview(bank, receipt) {
  const several = receipt.scopes.length > 1;
  const reach = several && ` in ${counted(receipt.scopes.length, "scope")}`;
  return [
    h("p", "This erases ", h("strong", showCounts(receipt), reach), ". It cannot be undone."),
    paged({
      list: ".doomed",
      limit: 10,
      read: pagesOf(receipt.scopes, (part) => part),
      row: (part) => h("section", several && h("h3.whose", scopeLabel(part.scope)), showPart(bank, part)),
    }),
  ];
}

/**
 * Shows all that an erasure would take, and runs it once that is confirmed.
 * @param {ScopeCall} call
 * @param {{ title: string, first: Erasure, wider?: () => Promise<Erasure[]>, after: Partial<Route> }} options
 */
function confirmErasure(call, { title, first, wider, after }) {
  let chosen = first;
  const preview = h(".stacked");
  const choices = loaded(async () => {
    const others = (await wider?.()) ?? [];
    choose(first);
    /** @param {Erasure} way */
    const radio = (way) =>
      h(
        "label.check",
        h("input", { type: "radio", name: "reach", checked: way === first, onchange: () => choose(way) }),
        words(way.label),
      );
    return others.length > 0 && h(".choices", [first, ...others].map(radio));
  });
  /** @param {Erasure} way */
  function choose(way) {
    chosen = way;
    confirm.disabled = true;
    const show = async () => {
      const receipt = await way.run("details");
      if (chosen === way) confirm.disabled = false;
      return showPreview(call.bank, receipt);
    };
    fill(preview, loaded(show));
  }
  const address = location.href;
  const confirm = ask(call, {
    title,
    body: [choices, preview],
    action: "Erase for good",
    danger: true,
    async submit() {
      const receipt = await chosen.run(false);
      toast(`Erased ${showCounts(receipt)}.`);
      if (location.href === address) go(after);
      refresh();
    },
  });
  confirm.disabled = true;
}

/** @param {ScopeCall} call @param {{ label?: string, title: string, target: Input<"forget"> }} options */
export function eraseButton(call, { label = "Erase", title, target }) {
  /** @type {Erasure} */
  const first = { run: (dryRun) => call("forget", { ...target, dryRun }) };
  return button(".danger.writes", label, () => confirmErasure(call, { title, first, after: { memory: undefined } }));
}

/** A person's data can lie in several scopes: `{ user_id }`, `{ user_id, agent_id }` and so on. @param {ScopeCall} call @param {Grant} grant */
async function erasuresOfPerson({ bank, scope }, grant) {
  const callBank = openBank(bank);
  const pairs = Object.entries(scope);
  const people = pairs.filter(([key]) => /user|person|customer/i.test(key)).map((pair) => Object.fromEntries([pair]));
  const candidates = [scope, ...people].map((pairs) => ({ ...grant.scope, ...pairs }));
  const distinct = new Map(candidates.map((containing) => [scopeText(containing), containing]));
  /** @type {Erasure[]} */
  const ways = [];
  for (const [text, containing] of distinct) {
    const found = await callBank("scopes", { containing });
    const others = found.filter((other) => !isSameScope(other, scope));
    if (others.length === 0) continue;
    const examples = others.slice(0, 3).map(scopeText).join("; ");
    ways.push({
      label: `Everything of ${text}: also ${counted(others.length, "other scope")} (${examples}${others.length > 3 ? "; …" : ""})`,
      run: (dryRun) => callBank("scopes.forget", { containing, dryRun }),
    });
  }
  return ways;
}

/** @param {Scope} a @param {Scope} b */
export const isSameScope = (a, b) =>
  Object.keys(a).length === Object.keys(b).length && Object.entries(a).every(([key, value]) => b[key] === value);

/** @param {ScopeCall} call @param {Grant} grant */
export function eraseScopeButton(call, grant) {
  /** @type {Erasure} */
  const first = { label: "Only this scope", run: (dryRun) => call("forget", { all: true, dryRun }) };
  const wider = () => erasuresOfPerson(call, grant);
  const title = `Erase ${scopeText(call.scope)}?`;
  return button(".danger.writes", "Erase scope", () =>
    confirmErasure(call, { title, first, wider, after: { scope: undefined } }),
  );
}
