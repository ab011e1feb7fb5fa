import type { ZonedTime } from "../../core/time.ts";
import { clockTimesIn, type DatePhrase, datePhrasesIn } from "../language/dates.ts";
import { hasLexicon, isNear, languageOf, readWords, sentences, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { type Excerpt, isUsers, textOf, whole, widened } from "./quotes.ts";

/** Why a claim fails. A `doubt` is one that code cannot settle, so a capable model is asked. */
export interface Fault {
  reason: string;
  doubt?: boolean;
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
  /** Dates that have been checked, and that the claim may spell out. */
  dates?: string[];
}

/** Evidence that can check a claim. Each learner has its own, as strict as its model needs. */
export interface Checker extends Evidence {
  /** Why the quotes do not support a text, or undefined when they do. */
  fault(claim: string, reading: Reading): Fault | undefined;
}

/** Addresses, codes and phone numbers, whose parts mean something only in their order. */
export const compound =
  /^[+(]*\d+\)?(?: [\d()-]+)+$|[\w.+-]+@[\w.-]*\w|(?<![\w-])(?!\d{4}-\d\d\b)\w*\d\w*(?:[-/]\w*\d\w*)+/g;

const shortMessage = 400;
const shortAnswer = 100;
const margin = 200;

/** The quotes behind one claim. */
export class Evidence {
  readonly excerpts: Excerpt[];
  protected readonly window: Passage[];
  protected readonly anySpeaker: boolean;

  /** With `anySpeaker`, the assistant's words count like the user's, as they do in a summary. */
  constructor(excerpts: Excerpt[], window: Passage[], anySpeaker = false) {
    this.excerpts = [...excerpts];
    this.window = window;
    this.anySpeaker = anySpeaker;
  }

  /** The quoted sentences. */
  get text(): string {
    return [...new Set(this.excerpts.map(widened).map(textOf))].join("\n");
  }

  /** When the newest quote was said. */
  get time(): ZonedTime {
    return this.excerpts.map(({ passage }) => passage.event.time).reduce((a, b) => (b.ms > a.ms ? b : a));
  }

  /**
   * What a second look is shown, in the order said: each quote with enough around it to tell how it was meant.
   * That is the question before a short answer, and the opening of a long message, which may say that it is pasted.
   */
  get lines(): string[] {
    const { questions } = this;
    return this.window.flatMap((passage) => {
      const quoted = this.excerpts.filter((excerpt) => excerpt.passage === passage);
      const { role, speaker } = passage.event;
      const line = (text: string) => [`${role}${speaker ? ` (${speaker})` : ""}: ${text.toWellFormed()}`];
      if (quoted.length === 0)
        return questions
          .filter((one) => one.passage === passage)
          .map(textOf)
          .flatMap(line);
      if (passage.text.length <= (role === "user" ? shortMessage : margin)) return line(passage.text);
      const opening = role === "user" ? [{ ...whole(passage), end: 1 }] : [];
      const parts = [...opening, ...quoted.toSorted((a, b) => a.start - b.start)].map((excerpt) => {
        const { start, end } = widened(excerpt);
        return passage.text.slice(Math.max(start, excerpt.start - margin), Math.min(end, excerpt.end + margin));
      });
      return line([...new Set(parts)].join(" … "));
    });
  }

  /** The assistant's questions that the user's short quotes answer. */
  protected get questions(): Excerpt[] {
    const answers = new Set(this.excerpts.filter(isUsers).map(({ passage }) => passage));
    return [...answers].flatMap((answer) => {
      const passage = this.window[this.window.indexOf(answer) - 1];
      if (passage?.event.role !== "assistant" || !/[?？؟]$/.test(passage.text) || answer.text.length > shortAnswer)
        return [];
      const { length: end } = passage.text;
      return [{ passage, start: Math.max(sentences(passage.text).at(-1)?.start ?? 0, end - margin), end }];
    });
  }

  get datePhrases(): DatePhrase[] {
    return this.excerpts.map(widened).flatMap((excerpt) => {
      const { text, event } = excerpt.passage;
      return datePhrasesIn(textOf(excerpt), event.time, languageOf(text));
    });
  }

  /** Every date that the quotes can mean. */
  get dates(): string[] {
    return this.datePhrases.flatMap(({ readings }) => readings);
  }

  get clockTimes(): string[] {
    return this.excerpts.map(widened).flatMap((excerpt) => clockTimesIn(textOf(excerpt), excerpt.passage.event.time));
  }

  /** Adds to the quotes the user's nearest sentence that has this name, if there is one. */
  quoteName(name: Word): boolean {
    const last = Math.max(...this.excerpts.map(({ passage }) => this.window.indexOf(passage)));
    for (const passage of this.window.slice(0, last + 1).reverse()) {
      if (passage.event.role !== "user" && !this.anySpeaker) continue;
      const word = readWords(passage.text).findLast(
        (said) => said.form === name.form || (said.exact && isNear(said, name, !hasLexicon(passage.text))),
      );
      if (word) return this.excerpts.push(widened({ start: word.start, end: word.end, passage })) > 0;
    }
    return false;
  }
}
