import { openBank } from "../api.js";
import { badge, button, card, field, fill, form, h, notice, words } from "../dom.js";
import { eraseButton } from "../erase.js";
import { ignoreMissing } from "../errors.js";
import { counted, meta, plain } from "../format.js";
import { failure, loaded, refresh } from "../loading.js";
import { link } from "../route.js";
import { shortened } from "../turn.js";

/** @typedef {Output<"conversation.read">["turns"][number]} Turn */

const placeholder =
  "User: I moved to Lyon last week.\nAssistant: How is the new flat?\nUser: Lovely. My cat Miso likes it.";

/** @type {Turn["role"][]} */
const roles = ["user", "assistant", "system", "tool"];

/** @param {string} [text] */
const quoted = (text) => text && h("q.muted", words(text));

/** @param {Output<"remember">["changes"][number]} change */
function changeRow({ action, memory, revision }) {
  const marks = [badge(action, action === "deleted" ? "plain" : "good"), memory.standing && badge("standing", "good")];
  const quotes = revision.quotes.map(({ text }) => quoted(text));
  return h(
    "li",
    link(
      ".row",
      { memory: memory.id },
      h(".stack", h(".byline", marks, meta(memory.kind)), words(memory.text), quotes),
    ),
  );
}

/** @param {Output<"remember">["rejected"][number]} rejection @param {...Child} more */
export function rejectionRow({ target, fragment, quote, reason }, ...more) {
  const byline = h(".byline", badge("rejected", "bad"), meta(target, ...more));
  return h("li.row", h(".stack", byline, words(plain(fragment)), quoted(quote), h("span.muted", words(reason))));
}

/** @param {ScopeCall} call @param {Input<"record">["events"]} events */
async function learn(call, events) {
  const { model } = await openBank(call.bank)("status", { scope: call.scope });
  if (!model) {
    await call("record", { events });
    const flags = [h("code", "--model-url"), " or ", h("code", "--model local")];
    return notice(
      "This server has no language model, so nothing was learned. Start it with ",
      flags,
      " to learn from them.",
    );
  }
  const { changes, rejected } = await call("remember", { events });
  const rejections = rejected.map((rejection) => rejectionRow(rejection));
  return [
    h("h3", "Learned"),
    changes.length > 0 ? h("ul.rows.boxed", changes.map(changeRow)) : h("p.muted", "Nothing new."),
    h("h3", "Rejected"),
    rejected.length > 0 ? h("ul.rows.boxed", rejections) : h("p.muted", "No claim failed its checks."),
  ];
}

/**
 * One pasted conversation, through any number of attempts to store it. They share a session and their turns' ids, so a
 * second attempt adds no copies and one erasure takes everything.
 */
class Paste {
  session = `playground-${new Date().toISOString()}`;
  element = h(".stacked.outcome");
  /** @type {Map<string, string>} */
  #ids = new Map();
  #call;
  /** How many of its turns were last seen in the store. */
  #stored = 0;

  /** @param {ScopeCall} call */
  constructor(call) {
    this.#call = call;
  }

  /** @param {Turn[]} turns */
  #asEvents(turns) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    return turns.map((turn) => {
      const content = JSON.stringify(turn);
      counts.set(content, (counts.get(content) ?? 0) + 1);
      const key = `${counts.get(content)} ${content}`;
      if (!this.#ids.has(key)) this.#ids.set(key, `${this.session}-${this.#ids.size}`);
      return { ...turn, id: this.#ids.get(key), session: this.session };
    });
  }

  /** Resolves to whether it worked. @param {Turn[]} turns */
  async store(turns) {
    const undo = eraseButton(this.#call, {
      label: "Erase them",
      title: "Erase these turns?",
      target: { session: this.session },
    });
    fill(this.element, h("p.loading", "Learning…"));
    try {
      const outcome = await learn(this.#call, this.#asEvents(turns));
      fill(
        this.element,
        h(".toolbar", h("p", `${counted(turns.length, "turn")} stored and searchable.`), undo),
        outcome,
      );
      return true;
    } catch (error) {
      const advice = h("p", "Any turns that were stored wait to be learned. Trying again adds no copies.");
      fill(this.element, failure(error), h(".toolbar", advice, undo));
      return false;
    }
  }

  /** What it shows must not outlive an erasure of any of its turns. Resolves to whether all have been erased. */
  async dropErased() {
    const left = await this.#call("sessions.transcript", { id: this.session, last: 10_000 }).catch(ignoreMissing);
    const count = left?.items.length ?? 0;
    const hasLost = count < this.#stored;
    this.#stored = count;
    if (!hasLost) return false;
    const where = link("", { session: this.session }, this.session);
    fill(this.element, count > 0 && h("p", `${counted(count, "turn")} left in `, where, "."));
    return count === 0;
  }
}

/** Its role can be corrected before it is stored. @param {Turn} turn @param {number} index */
function turnPreview(turn, index) {
  const options = roles.map((role) => h("option", { selected: role === turn.role }, role));
  const select = h("select", { "aria-label": `Role of turn ${index + 1}` }, options);
  select.addEventListener("change", () => Object.assign(turn, { role: select.value }));
  return h(
    "li.row",
    select,
    h(".stack", turn.speaker && meta(turn.speaker), shortened(turn.text ?? plain(turn.payload))),
  );
}

/** @param {ScopeCall} call */
export function learnCard(call) {
  const preview = h("div");
  const input = h("textarea", { rows: 7, required: true, placeholder, dir: "auto", oninput: () => fill(preview) });
  const outcomes = h(".stacked", { "aria-live": "polite" });
  /** @type {Paste[]} */
  const pastes = [];
  /** The paste whose last attempt failed. @type {Paste | undefined} */
  let unfinished;

  /** @param {Turn[]} turns */
  async function remember(turns) {
    const paste = unfinished ?? new Paste(call);
    const text = input.value;
    if (!unfinished) pastes.push(paste);
    unfinished = paste;
    outcomes.prepend(paste.element);
    if (await paste.store(turns)) {
      unfinished = undefined;
      if (input.value === text) clear();
    }
    // The card may be out of the page by now, and it must still count what it stored.
    refresh(element.isConnected ? document : element);
  }
  function clear() {
    input.value = "";
    fill(preview);
  }
  async function showTurns() {
    try {
      const text = input.value;
      const { turns, notes } = await call("conversation.read", { text });
      if (input.value !== text) return;
      const store = button(".primary", "Remember it", () => remember(turns));
      const heading = h("h3", `${counted(turns.length, "turn")} to store. Check who said each.`);
      fill(
        preview,
        h(
          ".stacked",
          notes.map((note) => notice(note)),
          heading,
          h("ol.rows.boxed.turns", turns.map(turnPreview)),
          h(".actions", store),
        ),
      );
    } catch (error) {
      fill(preview, failure(error));
    }
  }
  // As a loaded element, it is run again after each change and on coming back to the tab.
  const erasures = loaded(async () => {
    for (const paste of pastes) if ((await paste.dropErased()) && paste === unfinished) unfinished = undefined;
    return undefined;
  });

  const hint = "A chat as you copied it, lines that start with User: or Assistant:, or JSON messages.";
  const entry = form(
    ".stacked",
    showTurns,
    field("Conversation", input, hint),
    h(".actions", h("button", "Show the turns")),
  );
  const element = card("Learn", undefined, h(".padded.stacked", entry, preview, outcomes, erasures));
  element.classList.add("writes");
  return element;
}
