import { foldAccents } from "../../core/text.ts";
import { type Lexicon, lexicons } from "./lexicon.ts";
import { numberWords } from "./numbers.ts";
import { hasLexicon, isNear, languageOf, readWords, type Word } from "./words.ts";

/** Written without spaces, and in letters that mean nothing alone. */
const runsOn = /^[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Digits of every script as 0 to 9, and units apart from their number: "1000mg" is "1000 mg". */
export function withPlainDigits(text: string): string {
  return text
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => {
      const code = digit.codePointAt(0) ?? 0;
      let zero = code;
      while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
      return String((code - zero) % 10);
    })
    .replace(/\bhalf past (\w+)/gi, (all, hour) => {
      const value = Number(hour) || lexicons.en.numbers.indexOf(hour.toLowerCase());
      return value > 0 ? `${value}:30` : all;
    })
    .replace(/(?<=\d)[ \u00a0\u202f](?=000\b)|(?<=\d)[\u00a0\u202f](?=\d{3}\b)/g, "")
    .replace(/(?<=\d)(?!(?:k|rb|jt|st|nd|rd|th|er|e)\b)(?=\p{L})|(?<=\p{L})(?=\d)/giu, " ");
}

/** "07:30" is "7.30", and "9:00" is "9". */
export const numberOf = ({ key, form }: Word) =>
  numberWords.get(form) ?? key.replace(/^0?(\d\d?)[:.](\d\d)$/, "$1.$2").replace(/\.0+$/, "");
export const isNumber = (word: Word) => /^\d/.test(numberOf(word));

/** A text, read once, that can say whether it has a claim's word. */
export class Source {
  readonly words: Word[];
  readonly #written: string;
  readonly #text: string;
  /** Whether names may take endings in it, as they do not in the languages that have a lexicon. */
  readonly #inflects: boolean;

  constructor(text: string, language: Lexicon) {
    this.words = readWords(withPlainDigits(text), language);
    this.#written = text;
    this.#text = foldAccents(text);
    this.#inflects = !hasLexicon(text);
  }

  has(word: Word, claim: string): boolean {
    if (runsOn.test(word.form)) {
      const start = Math.max(0, Math.min(word.start, claim.length - 3));
      return this.#text.includes(foldAccents(claim.slice(start, start + 3)));
    }
    if (word.exact && this.abbreviates(word, claim)) return true;
    if (!isNumber(word)) return this.words.some((said) => isNear(said, word, this.#inflects || !word.exact));
    return this.words.some((said) => numberOf(said) === numberOf(word) && said.minus === word.minus);
  }

  /** Whether it has the initials of a name that a word belongs to: "NYC" for "New York City", or the other way round. */
  abbreviates(word: Word, claim: string): boolean {
    const names = (text: string) => [...text.matchAll(/\p{Lu}\p{Ll}+(?: (?:of |the )?\p{Lu}\p{Ll}+)+/gu)];
    const initials = (name: string) => name.replace(/\P{Lu}/gu, "").toLowerCase();
    const name = names(claim).find(({ 0: found, index }) => index <= word.start && word.start < index + found.length);
    if (!name) return names(this.#written).some(([found]) => initials(found) === word.form);
    const short = this.#written.match(/\b\p{Lu}{2,5}\b/gu) ?? [];
    return (
      short.some((one) => one.toLowerCase().startsWith(initials(name[0]))) ||
      this.words.some(({ form, content }) => content && form === initials(name[0]))
    );
  }

  /** The parts of a code or a phone number, in their order. */
  hasCode(code: string): boolean {
    const text = withPlainDigits(this.#text).replace(/[^\p{L}\p{N}@]/gu, "");
    const parts = /[a-z]/i.test(code)
      ? [foldAccents(code).replace(/[^\p{L}\p{N}@]/gu, "")]
      : (code.match(/\d+/g) ?? []);
    return parts.reduce((at, part) => (at < 0 || !text.includes(part, at) ? -1 : text.indexOf(part, at) + 1), 0) >= 0;
  }
}

/** Whether a part of a fact adds nothing to it but small words. */
export function isPartOf(part: string, fact: string): boolean {
  const language = languageOf(fact);
  const [source, claim] = [new Source(fact, language), withPlainDigits(part)];
  const words = readWords(claim, language);
  const added = words.filter((word) => word.content && !source.has(word, claim));
  const small = (word: Word) => !word.exact && !isNumber(word) && word.form.length < 4 && !hasLexicon(fact);
  const denies = (all: Word[]) => all.some(({ negated }) => negated);
  return (
    words.length < source.words.length &&
    added.every(small) &&
    added.length * 3 < words.length &&
    (!denies(words) || denies(source.words))
  );
}
