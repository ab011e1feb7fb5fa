import { openScope } from "../api.js";
import { badge, button, h, toast, words } from "../dom.js";
import { editMemory } from "../edit.js";
import { eraseButton } from "../erase.js";
import { meta, moment, plain, showAuthor, showValue } from "../format.js";
import { loaded, paged, pagesOf } from "../loading.js";
import { link, refresh } from "../route.js";
import { showTurn } from "../turn.js";
import { restoreButton } from "./archive.js";
import { detailFrame } from "./detail.js";

/** A quoted turn, after the turn that it answers. */
async function showSource(call, id, quotes, cited) {
  if (quotes.some(({ text }) => text === undefined)) return h("p.muted", "The quoted turn has expired.");
  const event = await call("events.get", { id });
  const { session, position } = event;
  const earlier = position > 0 && (await call("sessions.transcript", { id: session, from: position - 1, limit: 1 }));
  const before = earlier ? earlier.items.filter((turn) => !cited.includes(turn.id)) : [];
  const actions = position !== undefined && link(".meta", { session, turn: position }, "Open the conversation");
  return [before.map((turn) => showTurn(turn)), showTurn(event, { quotes, actions })];
}

function sources(call, quotes) {
  const cited = [...new Set(quotes.map(({ event }) => event))];
  const quotesIn = (id) => quotes.filter(({ event }) => event === id);
  return loaded(async () =>
    h(".conversation", await Promise.all(cited.map((id) => showSource(call, id, quotesIn(id), cited)))),
  );
}

function change(call, label, done, operation, input) {
  return button(".writes", label, async () => {
    await call(operation, input);
    toast(done);
    refresh();
  });
}

function revisionItem(call, memory, revision, isNewest) {
  const { id, op, value, fragment, time, author, quotes } = revision;
  const step = { add: "Added", remove: "Removed" }[op];
  const differs = value !== null && JSON.stringify(value) !== JSON.stringify(memory.value);
  const rollBack = change(call, "Roll back", "Rolled back.", "memories.rollback", { id: memory.id, revision: id });
  return h(
    isNewest ? "li.newest" : "li",
    h(".title", h(".value", showValue(value)), isNewest && badge("current", "good"), differs && rollBack),
    meta(moment(time), showAuthor(author), step && `${step} ${[fragment].flat().map(plain).join(", ")}`),
    quotes.length > 0 && sources(call, quotes),
  );
}

function actionsFor(call, memory) {
  const { id, kind, state } = memory;
  const remove = kind === "profile" ? "Clear" : "Delete";
  return [
    state === "archived" && restoreButton(call, { memories: [id] }),
    state !== "deleted" && [
      button(".writes", "Edit", () => editMemory(call, memory)),
      change(call, remove, "Done. Its history is kept, so this can be rolled back.", "memories.delete", { id }),
    ],
    eraseButton(call, { title: "Erase this memory and the turns that it quotes?", target: { memories: [id] } }),
  ];
}

/** Every value that a memory has had, newest first, each with the words that it came from. */
export function timeline(id) {
  const call = openScope();
  return detailFrame(
    loaded(async () => {
      const [memory, revisions] = await Promise.all([call("memories.get", { id }), call("history", { memory: id })]);
      const { kind, subject, field, state } = memory;
      return [
        h(".eyebrow", kind === "profile" ? words(subject) : kind, state !== "active" && badge(state)),
        h("h2", ["profile", "entity"].includes(kind) ? words(field) : "History"),
        h(".actions", actionsFor(call, memory)),
        paged({
          list: "ol.timeline",
          limit: 10,
          read: pagesOf(revisions),
          row: (revision) => revisionItem(call, memory, revision, revision === revisions[0]),
          none: [showValue(memory.value), h("p.muted", "Its history has expired.")],
        }),
      ];
    }),
  );
}
