import { clockTimesIn, datesIn, spellings } from "../language/dates.ts";
import type { Lexicon } from "../language/lexicon.ts";
import { backs, languageOf, readWords, sentences, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import {
  acceptanceOf,
  type Citation,
  type Excerpt,
  type Fault,
  findExcerpts,
  isUsers,
  textOf,
  widened,
} from "./evidence.ts";

interface Said extends Word {
  /** Said by the user, or offered by the assistant and accepted. */
  owned: boolean;
}

/** How a claim's words must have been said. */
export interface Reading {
  /** `statement` is a sentence with its own subject; `own` is a value that describes the user. */
  as: "statement" | "own" | "value" | "mention";
  /** The name and description of the field, which may itself speak of other people or of dislikes. */
  label?: string;
}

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

    let implied: Word[] | undefined;
    for (const { word, by } of backing) {
      if (by.length > 0) continue;
      implied ??= readWords(this.#implied(), language);
      if (implied.some((candidate) => backs(candidate, word))) continue;
      // A pronoun in the quote may stand for a name said a little earlier.
      const name = reading.as === "statement" && /^\p{Lu}/u.test(claim.slice(word.start));
      if (
        name &&
        backing.some((other) => other.by.length > 0) &&
        this.#refersBack(language) &&
        this.quoteName(claim.slice(word.start, word.end))
      )
        continue;
      return { reason: `Its quote does not say "${claim.slice(word.start, word.end)}".` };
    }

    const found = backing.filter(({ by }) => by.length > 0);
    const always = (test: (candidate: Said, word: Word) => boolean) =>
      found.some(({ word, by }) => by.every((candidate) => test(candidate, word)));
    const doubt = (reason: string) => ({ reason, doubt: true });
    if (always(({ owned }) => !owned)) return doubt("The assistant said it, and the user did not take it up.");
    if (reading.as === "mention") return undefined;

    const label = readWords(reading.label ?? "");
    const denied = found.filter(({ word }) => word.negated);
    const denies = denied.length > 0;
    if (denies && !denied.some(({ by }) => by.some(({ negated }) => negated)))
      return doubt("It denies what its quote does not deny.");
    const mayDeny = label.some((word) => word.negated || /^(allerg|restrict|exclu)/.test(word.form));
    if (!mayDeny && always(({ negated }, word) => negated && !word.negated)) return doubt("Its quote denies it.");
    const mayWish =
      denies ||
      claimed.some((word) => word.unreal) ||
      /goal|wish|aspir|plan|previous|past|former/i.test(reading.label ?? "");
    const supposed = always(({ unreal }, word) => unreal && (reading.as !== "statement" || !word.unreal));
    if (!mayWish && supposed) return doubt("Its quote says it of the past, or only supposes it.");
    const ofOthers =
      label.some((word) => word.about === "other") || /pet|family|contact|recipient/i.test(reading.label ?? "");
    const personal = (word: Word) =>
      reading.as === "own" ? !ofOthers && word.about !== "other" : reading.as === "statement" && word.about === "self";
    if (always(({ about }, word) => about === "other" && personal(word)))
      return doubt("Its quote says it of someone else.");
    return undefined;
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
