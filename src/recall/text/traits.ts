import type { Language } from "./languages.ts";

/** What a turn is like, whatever it is about. Records hold these bits. */
export const trait = {
  asks: 1,
  aboutSelf: 2,
  aboutListener: 4,
  tellsWhen: 8,
  namesSomething: 16,
  states: 32,
  instructs: 64,
} as const;

/** A capitalised word after a lower-case one: "to Lyon", but neither "Thanks Mel" nor "well, Mel". */
const name = /(?:^|\s)\p{Ll}{1,20} \p{Lu}\p{L}/u;

/** A sentence that opens as a lasting instruction does: "Never commit to main", but neither "Never mind" nor "Never tried it". */
const rule =
  /(?:^|[.!] +)(?:(?:and|also|please),? )*(?:from now on|going forward|(?:always|never) (?!(?:mind|been|heard|seen|thought|had|knew|an?|the|good|happy|nice|\w{2,}ed|\w{3,}ing)\b)\w+ \S)/i;

const asks = (text: string) => /[?？؟]/.test(text.slice(-100));

/** Whether the writer speaks of themselves. Where a language needs no pronoun for that, whatever is not a question. */
export function isStatement(text: string, words: string[], { self }: Language): boolean {
  return self ? words.some((word) => self.has(word)) : !asks(text);
}

export function traitsOf(text: string, words: string[], language: Language): number {
  let self = 0;
  let tellsWhen = false;
  for (const word of words) {
    if (language.self?.has(word)) self++;
    else if (language.listener?.has(word)) self--;
    else tellsWhen ||= language.times?.has(word) === true;
  }
  return (
    (asks(text) ? trait.asks : 0) |
    (isStatement(text, words, language) ? trait.states : 0) |
    (text.length < 400 && rule.test(text) ? trait.instructs : 0) |
    (self > 0 ? trait.aboutSelf : 0) |
    (self < 0 ? trait.aboutListener : 0) |
    (tellsWhen ? trait.tellsWhen : 0) |
    (name.test(text) ? trait.namesSomething : 0)
  );
}

export function asksWhen(query: string): boolean {
  return /^\W*(when|how long|(what|which) (year|month|day|date))\b|\b(quand|quelle (année|date)|kapan(kah)?)\b/i.test(
    query,
  );
}
