import { clockTimesIn, datesIn, spellings } from "../language/dates.ts";
import type { Lexicon } from "../language/lexicon.ts";
import { backs, languageOf, mayInflect, readWords, sentences, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import {
  acceptanceOf,
  type Citation,
  type Excerpt,
  type Fault,
  findExcerpts,
  isUsers,
  locate,
  textOf,
  widened,
} from "./evidence.ts";

/** Addresses, codes and phone numbers, whose parts mean something only in their order. */
const compound = /^[+(]*\d+\)?(?: [\d()-]+)+$|[\w.+-]+@[\w.-]*\w|(?<![\w-])(?!\d{4}-\d\d\b)\w*\d\w*(?:[-/]\w*\d\w*)+/g;

/** The quotes behind one claim, and what they support. */
export class Evidence {
  readonly excerpts: Excerpt[];
  readonly #window: Passage[];
  readonly #anySpeaker: boolean;

  /** With `anySpeaker`, the assistant's words count like the user's, as they do in a summary. */
  constructor(excerpts: Excerpt[], window: Passage[], anySpeaker = false) {
    this.excerpts = [...excerpts];
    this.#window = window;
    this.#anySpeaker = anySpeaker;
  }

  static find(citations: Citation[], window: Passage[], anySpeaker = false): Evidence | Fault {
    const excerpts = findExcerpts(citations, window);
    if (!excerpts) return { reason: "Its quote is not in the conversation." };
    if (!excerpts.some(({ passage }) => passage.fresh))
      return { reason: "It quotes only turns that were learned before." };
    if (!anySpeaker && !excerpts.some(isUsers)) return { reason: "Only the assistant said it." };
    return new Evidence(excerpts, window, anySpeaker);
  }

  /** The quoted sentences. */
  get text(): string {
    return [...new Set(this.excerpts.map(widened).map(textOf))].join("\n");
  }

  /** The quoted sentences in the order said, each with who said it. */
  get lines(): string[] {
    const place = ({ passage }: Excerpt) => this.#window.indexOf(passage);
    const ordered = this.excerpts.toSorted((a, b) => place(a) - place(b) || a.start - b.start).map(widened);
    return [
      ...new Set(ordered.map((line) => `${line.passage.event.speaker ?? line.passage.event.role}: ${textOf(line)}`)),
    ];
  }

  get dates(): string[] {
    return this.excerpts.map(widened).flatMap((excerpt) => {
      const { text, event } = excerpt.passage;
      return datesIn(textOf(excerpt), event.time, languageOf(text));
    });
  }

  get clockTimes(): string[] {
    return this.excerpts.map(widened).flatMap((excerpt) => clockTimesIn(textOf(excerpt), excerpt.passage.event.time));
  }

  /** Why the quotes do not support a text, or undefined when they do. */
  fault(claim: string, reading: Reading): Fault | undefined {
    const language = languageOf([claim, ...this.excerpts.map(({ passage }) => passage.text)].join("\n"));
    const claimed = claimedWords(claim, reading, language);
    if (claimed.length === 0) return { reason: "It says nothing." };
    const said = this.#said(language);
    const backing = claimed.map((word) => ({ word, by: said.filter((candidate) => backs(candidate, word)) }));

    const found = backing.filter(({ by }) => by.length > 0);
    const unsaid = backing.filter(({ by }) => by.length === 0).map(({ word }) => word);
    const implied = unsaid.length ? readWords(this.#implied(), language) : [];
    // A pronoun in the quote may stand for a name said a little earlier.
    const mayRefer = reading.as === "statement" && found.length > 0 && unsaid.length > 0 && this.#refersBack(language);
    const spelled = ({ start, end }: Word) => claim.slice(start, end);
    const unbacked = unsaid.filter((word) => !implied.some((candidate) => backs(candidate, word)));
    const arguable = unbacked.filter(
      (word) =>
        reading.as === "statement" &&
        !/^\p{Lu}/u.test(spelled(word)) &&
        ((this.#anySpeaker && language.reporting.has(word.form)) || said.some((other) => mayInflect(other, word))),
    );
    const missing =
      unbacked
        .filter((word) => !arguable.includes(word))
        .map(spelled)
        .find((word) => !(mayRefer && /^\p{Lu}/u.test(word) && this.quoteName(word))) ??
      claim.match(compound)?.find((code) => !locate(code, this.text));
    if (missing) return { reason: `Its quote does not say "${missing}".` };
    const reason = doubtAbout(found, reading) ?? (arguable[0] && `Its quote does not say "${spelled(arguable[0])}".`);
    return reason ? { reason, doubt: true } : undefined;
  }

  /** Adds to the quotes the user's nearest sentence that has this name, if there is one. */
  quoteName(name: string): boolean {
    const last = Math.max(...this.excerpts.map(({ passage }) => this.#window.indexOf(passage)));
    for (const passage of this.#window.slice(0, last + 1).reverse()) {
      if (passage.event.role !== "user" && !this.#anySpeaker) continue;
      const line = sentences(passage.text).findLast(({ start, end }) =>
        ` ${passage.text.slice(start, end).replace(/[^\p{L}\p{N}]+/gu, " ")} `.includes(` ${name} `),
      );
      if (line) return this.excerpts.push({ ...line, passage }) > 0;
    }
    return false;
  }

  #refersBack(language: Lexicon): boolean {
    return readWords(this.text, language).some(
      ({ form }) => language.others.has(form) || /^(it|its|there|y|sana|situ|\w+nya)$/.test(form),
    );
  }

  /** What a quote carries without spelling it: who spoke, and the days that it means. */
  #implied(): string {
    const speakers = this.excerpts.map(
      ({ passage }) => `${passage.event.speaker ?? ""} ${this.#anySpeaker ? "assistant asisten" : ""}`,
    );
    return [...speakers, ...this.dates.map(spellings), ...this.clockTimes].join(" ");
  }

  #said(language: Lexicon): Said[] {
    return this.excerpts.flatMap((excerpt) => {
      const user = isUsers(excerpt);
      const answer = user ? undefined : acceptanceOf(excerpt.passage, this.#window);
      const owned = user || this.#anySpeaker || this.excerpts.some(({ passage }) => passage === answer);
      return readWords(textOf(widened(excerpt)), language).map((word) => ({
        ...word,
        owned,
        about: user ? word.about : undefined,
      }));
    });
  }
}

function claimedWords(claim: string, reading: Reading, language: Lexicon): Word[] {
  const words = readWords(claim, language);
  if (reading.as === "statement") return words.filter((word) => word.content);
  // A value has no sentence to begin, so a capital marks a name; and "Ada" or "No" is a value, however small the word.
  const named = (word: Word) => words.length === 1 && /^\p{Lu}/u.test(claim.slice(word.start));
  const content = words.filter((word) => word.content);
  return (content.length ? content : words).map((word) => ({
    ...word,
    exact: word.exact || (named(word) && reading.label !== undefined && /name/i.test(reading.label)),
  }));
}

interface Said extends Word {
  /** Said by the user, or offered by the assistant and accepted. */
  owned: boolean;
}

/** A claim's word, and each place where its quotes say it. */
interface Backing {
  word: Word;
  by: Said[];
}

/** How a claim's words must have been said. */
export interface Reading {
  /**
   * A `statement` is a sentence with its own subject. A `value` must be affirmed, and an `own` one
   * must be affirmed of the user. A `mention` need only occur.
   */
  as: "statement" | "own" | "value" | "mention";
  /** The name and description of the field, which may itself speak of dislikes, aims or other people. */
  label?: string;
}

/** Why words that were all said may not have been meant as claimed. */
function doubtAbout(backing: Backing[], { as, label = "" }: Reading): string | undefined {
  const onlySaid = (test: (said: Said, claimed: Word) => boolean) =>
    backing.some(({ word, by }) => by.every((said) => test(said, word)));
  if (onlySaid(({ owned }) => !owned)) return "The assistant said it, and the user did not take it up.";
  if (as === "mention") return undefined;

  if (onlySaid((said, claimed) => said.minus !== claimed.minus)) return "Its quote gives that number another sign.";

  const field = readWords(label);
  const denied = backing.filter(({ word }) => word.negated);
  if (denied.length > 0 && !denied.some(({ by }) => by.some(({ negated }) => negated))) {
    return "It denies what its quote does not deny.";
  }
  const ofDislikes = field.some(({ negated, form }) => negated || /^(allerg|restrict|exclu)/.test(form));
  if (!ofDislikes && onlySaid((said, claimed) => said.negated && !claimed.negated)) return "Its quote denies it.";

  const ofAims = /goal|wish|aspir|plans?\b.* to|previous|past|former/i.test(label);
  const supposes = as !== "statement" && backing.some(({ word }) => word.unreal);
  if (denied.length === 0 && !ofAims && !supposes && onlySaid((said, claimed) => said.unreal && !claimed.unreal)) {
    return "Its quote says it of the past, or only supposes it.";
  }
  if (as === "statement" && onlySaid((said, claimed) => said.wished && !claimed.wished && claimed.about === "self")) {
    return "Its quote only wishes for it.";
  }

  const ofOthers = field.some(({ about }) => about === "other") || /\bpets?\b|family|contact|recipient/i.test(label);
  const personal = ({ about }: Word) =>
    as === "own" ? !ofOthers && about !== "other" : as === "statement" && about === "self";
  return onlySaid((said, claimed) => said.about === "other" && personal(claimed))
    ? "Its quote says it of someone else."
    : undefined;
}
