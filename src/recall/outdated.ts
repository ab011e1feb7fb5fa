import { contentWords } from "./text/analyse.ts";
import { type Span, sentencesOf } from "./text/sentences.ts";
import { wordsOf } from "./text/words.ts";

/** Something that was learned, and has since been replaced, retired, deleted or forgotten. */
export interface FormerClaim {
  /** A fact's old words, and the present ones. Other kinds have none. */
  text: string;
  current: string;
  /** When its memory last changed, and the turn that changed it. */
  until: number;
  correctedBy: number | null;
  /** The user asked for it to be forgotten. */
  forgotten: boolean;
  /** The turn that it quoted. */
  turn: { pk: number; session: string | null; place: number } | undefined;
}

/** Words cut to five letters match most of their forms in any language, at little cost. */
const rough = (words: string[]) => new Set(words.map((word) => (/\d/.test(word) ? word : word.slice(0, 5))));
/** One spelling for "48k" and "48,000", and for "500mg" and "500 mg". */
const plainNumbers = (text: string) =>
  text
    .replace(/(?<=\d)[,.](?=\d{3})/g, "")
    .replace(/\b(\d{1,9}(?:\.\d)?)k\b/gi, (_, thousands) => String(Math.round(thousands * 1000)))
    .replace(/\b(\d{1,9})(?=\p{L}{1,4}\b)/gu, "$1 ");
const roughWords = (text: string) => rough(wordsOf(plainNumbers(text)));

/** Finds where other texts repeat what is no longer true, although no claim quotes them. */
export class Echoes {
  readonly #claims;

  constructor(claims: FormerClaim[]) {
    this.#claims = claims.map((claim) => {
      const words = [...rough(contentWords(plainNumbers(claim.text)))];
      const current = roughWords(claim.current);
      return {
        claim,
        words,
        changed: words.filter((word) => !current.has(word)),
        numbers: words.filter((word) => /^(?!(19|20)\d\d$)(?=.*\d).{3}/.test(word)),
        names: [...roughWords(claim.text.match(/(?<=[\p{L},] )\p{Lu}\p{L}{2,}/gu)?.join(" ") ?? "")],
      };
    });
  }

  /** The former claims that quoted this turn. */
  quoting(eventPk: number): FormerClaim[] {
    return this.#claims.flatMap(({ claim }) => (claim.turn?.pk === eventPk ? claim : []));
  }

  /** The former claims that quoted the turn before this place in a session. */
  answeredAt(session: string | null, place: number): FormerClaim[] {
    return this.#claims.flatMap(({ claim }) =>
      claim.turn?.session === session && claim.turn.place === place - 1 ? claim : [],
    );
  }

  /** The sentences that repeat a former claim. `generated` is for the words of an assistant or a summary. */
  in(text: string, time: number, generated: boolean): (Span & { claim: FormerClaim })[] {
    const open = this.#claims.filter(
      ({ claim, words }) => words.length > 0 && (time <= claim.until || (generated && claim.forgotten)),
    );
    if (open.length === 0) return [];
    const repeatedIn = (part: string, among: typeof open) => {
      const said = roughWords(part);
      const has = (word: string) => said.has(word);
      return among.filter(({ claim, words, changed, numbers, names }) => {
        if (claim.forgotten && (numbers.some(has) || (generated && names.some(has)))) return true;
        const shared = words.filter(has).length;
        if (shared < Math.min(2, claim.forgotten ? words.length : 2)) return false;
        return (2 * shared >= words.length && changed.some(has)) || (generated && shared >= 0.6 * words.length);
      });
    };
    // What is merely outdated is not worth reading a whole pasted file for.
    const read = open.some(({ claim }) => claim.forgotten) ? text : text.slice(0, 3000);
    const suspects = repeatedIn(read, open);
    if (suspects.length === 0) return [];
    return sentencesOf(read).flatMap((span) =>
      repeatedIn(read.slice(span.start, span.end), suspects).map(({ claim }) => ({ ...span, claim })),
    );
  }
}
