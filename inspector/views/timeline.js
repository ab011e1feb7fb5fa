import { openBank } from "../api.js";
import { badge, button, h, words } from "../dom.js";
import { edit, saveButton } from "../edit.js";
import { editorFor } from "../editors.js";
import { eraseButton } from "../erase.js";
import { entityName, meta, moment, plain, showAuthor, showValue } from "../format.js";
import { loaded, paged, pagesOf } from "../loading.js";
import { link } from "../route.js";
import { showTurn } from "../turn.js";
import { restoreButton } from "./archive.js";
import { detailFrame } from "./detail.js";
import { editFact, factDates } from "./facts.js";
import { procedureEditors } from "./procedures.js";
import { setField } from "./profiles.js";
import { fieldsOf } from "./schemas.js";

const deleted = "Done. Its history is kept, so this can be rolled back.";

/** A quoted turn, after the turn that it answers. @param {ScopeCall} call @param {string} id @param {Revision["quotes"]} all */
async function showSource(call, id, all) {
  const quotes = all.filter(({ event }) => event === id);
  if (quotes.some(({ text }) => text === undefined)) return h("p.muted", "The quoted turn has expired.");
  const event = await call("events.get", { id });
  const { session, position } = event;
  const earlier =
    session && position ? (await call("sessions.transcript", { id: session, from: position - 1, limit: 1 })).items : [];
  const before = earlier.filter((turn) => !all.some((quote) => quote.event === turn.id));
  const actions = position !== undefined && link(".meta", { session, event: id }, "Open the conversation");
  return [before.map((turn) => showTurn(turn)), showTurn(event, { quotes, actions })];
}

/** @param {ScopeCall} call @param {Revision["quotes"]} quotes */
function sources(call, quotes) {
  const cited = [...new Set(quotes.map(({ event }) => event))];
  return loaded(async () => h(".conversation", await Promise.all(cited.map((id) => showSource(call, id, quotes)))));
}

/**
 * Every value that something has had, newest first, each with the words that it came from.
 * @param {ScopeCall} call @param {Revision[]} revisions
 * @param {{ value: Json, memories: StoredMemory[], sideOf?: (memory?: StoredMemory) => Child }} now
 */
function revisionList(call, revisions, now) {
  /** @param {Revision} revision */
  function row(revision) {
    const { id, op, value, fragment, time, author, quotes } = revision;
    const memory = now.memories.find((each) => each.id === revision.memory);
    const isNewest = revision === revisions[0];
    const step = op === "add" ? "Added" : op === "remove" && "Removed";
    const differs = value !== null && JSON.stringify(value) !== JSON.stringify(now.value);
    const rollBack = () => call("memories.rollback", { id: revision.memory, revision: id, expected: memory?.value });
    return h(
      isNewest ? "li.newest" : "li",
      h(
        ".title",
        h(".value", showValue(value)),
        isNewest && badge("current", "good"),
        differs && saveButton("Roll back", "Rolled back.", rollBack),
      ),
      meta(
        moment(time),
        showAuthor(author),
        step && `${step} ${[fragment].flat().map(plain).join(", ")}`,
        now.sideOf?.(memory),
      ),
      quotes.length > 0 && sources(call, quotes),
    );
  }
  const none = () => [showValue(now.value), h("p.muted", "Its history has expired.")];
  return paged({ list: "ol.timeline", limit: 10, read: pagesOf(revisions, (revision) => revision), row, none });
}

/**
 * Correcting a field or an attribute does not reword a fact, so those that may need the same correction are listed.
 * @param {ScopeCall} call @param {Revision[]} revisions
 */
async function factsWithOldValue(call, [newest, previous]) {
  if (!newest || !previous || newest.author.type === "model") return undefined;
  /** @param {Json} value */
  const items = (value) => [value ?? []].flat().map((item) => plain(item).toLowerCase().slice(0, 200));
  const dropped = items(previous.value)
    .filter((item) => !items(newest.value).includes(item))
    .slice(0, 20);
  if (dropped.length === 0) return undefined;
  const hits = await call("search", { query: dropped.join(" "), kinds: ["fact"], keywordsOnly: true, archived: true });
  const rows = hits
    .filter(({ text }) => dropped.some((item) => text.toLowerCase().includes(item)))
    .map(({ id, text }) => h("li", link("", { memory: id }, words(text))));
  return rows.length > 0 && h(".notice", h(".stack", "These facts still mention the earlier value:", h("ul", rows)));
}

/** @param {ScopeCall} call @param {StoredMemory[]} memories */
const eraseMemories = (call, memories) =>
  eraseButton(call, {
    title: "Erase this memory and the turns that it quotes?",
    target: { memories: memories.map(({ id }) => id) },
  });

/** An edit is one more claim, so the earlier values stay in the history. @param {ScopeCall} call @param {StoredMemory} memory @param {Schema} [schema] */
function editMemory(call, memory, schema) {
  const { id, kind, field, value: expected } = memory;
  /** @param {unknown} value */
  const write = (value) => call("memories.update", { id, value, expected });
  if (kind === "fact") return editFact(call, memory);
  if (kind === "procedure") return edit(call, "Edit the procedure", procedureEditors(Object(expected)), write);
  const title = kind === "profile" ? `Set ${field}` : `Edit the ${kind}`;
  edit(call, title, { value: editorFor("Value", expected ?? undefined, schema) }, ({ value }) => write(value));
}

/** @param {ScopeCall} call @param {StoredMemory} memory */
async function showMemory(call, memory) {
  const { id, kind, subject = "", field = "", state, value } = memory;
  const isField = kind === "profile";
  const [revisions, config] = await Promise.all([
    call("history", { memory: id }),
    isField ? openBank(call.bank)("config", {}) : undefined,
  ]);
  const schema = fieldsOf(config?.profiles[subject]).get(field);
  return [
    h(
      ".eyebrow",
      isField ? words(subject) : kind,
      state !== "active" && badge(state),
      memory.standing && badge("standing", "good"),
    ),
    h("h2", isField ? words(field) : "History"),
    kind === "fact" && state !== "deleted" && factDates(memory),
    h(
      ".actions",
      state === "archived" && restoreButton(call, [id]),
      state !== "deleted" && [
        button(".writes", "Edit", () => editMemory(call, memory, schema)),
        saveButton(isField ? "Clear" : "Delete", deleted, () => call("memories.delete", { id, expected: value })),
      ],
      state === "deleted" && isField && button(".writes", "Set", () => setField(call, subject, field, schema)),
      eraseMemories(call, [memory]),
    ),
    isField && (await factsWithOldValue(call, revisions)),
    revisionList(call, revisions, { value, memories: [memory] }),
  ];
}

/** Merged entities each keep their own memory of an attribute, and this shows them as one. @param {ScopeCall} call @param {string} id @param {string} field */
async function showAttribute(call, id, field) {
  const [entity, revisions] = await Promise.all([
    call("entities.get", { entity: id }),
    call("history", { entity: id, field }),
  ]);
  const memories = await Promise.all(
    [...new Set(revisions.map(({ memory }) => memory))].map((id) => call("memories.get", { id })),
  );
  const value = new Map(Object.entries(entity.attributes)).get(field) ?? null;
  /** @param {Json} next */
  const write = (next) =>
    call("entities.update", {
      entity: entity.id,
      attributes: { [field]: next },
      expected: { attributes: { [field]: value } },
    });
  const change = () =>
    edit(call, `Set ${field} of ${entityName(entity)}`, { value: editorFor("Value", value ?? undefined) }, (values) =>
      write(values.value),
    );
  /** @param {StoredMemory} [memory] */
  const sideOf = (memory) =>
    entity.parts.length > 0 && `said of ${entityName(entity.parts.find(({ id }) => id === memory?.subject) ?? entity)}`;
  const archived = memories.filter(({ state }) => state === "archived").map(({ id }) => id);
  return [
    h(
      ".eyebrow",
      words(entityName(entity)),
      value === null && badge("deleted"),
      archived.length > 0 && badge("archived"),
    ),
    h("h2", words(field)),
    h(
      ".actions",
      archived.length > 0 && restoreButton(call, archived),
      button(".writes", "Edit", change),
      value !== null && saveButton("Delete", deleted, () => write(null)),
      memories.length > 0 && eraseMemories(call, memories),
    ),
    await factsWithOldValue(call, revisions),
    revisionList(call, revisions, { value, memories, sideOf }),
  ];
}

/** @param {ScopeCall} call @param {string} entity @param {string} field */
export const attributeTimeline = (call, entity, field) => detailFrame(loaded(() => showAttribute(call, entity, field)));

/** @param {ScopeCall} call @param {string} id */
export function timeline(call, id) {
  return detailFrame(
    loaded(async () => {
      const memory = await call("memories.get", { id });
      const { kind, subject = "", field = "" } = memory;
      return kind === "entity" ? showAttribute(call, subject, field) : showMemory(call, memory);
    }),
  );
}
