import { languageOf, plain, readWords } from "../language/words.ts";
import type { Blank } from "./blanks.ts";
import type { Line } from "./lines.ts";

const inRole = /(?:^|, |\b(?:but|and|so) )(?:as|being) (an? [^,?.]+)|\bas (an? [^,?.]+)[?.]?$/i;
const adviceFor =
  /\b(?:suits?|fits?|for|to) ((?:an? (?:\S+ ){1,3}|\S+ )(?:who|that|like me|(?<=an? \S+ )\w+ing(?= \w))\b[^?.]*)/i;
const forAnother = /\b(gift|present|buy|hir\w+|recruit\w*)\b/i;

/**
 * People describe themselves sideways: "as a nurse…", or "which shoes suit a nurse who stands all
 * day?". A small model misses that, so this puts the English sentence's description in the first person.
 */
export function selfDescription(english: string): string | undefined {
  const [, opening, closing] = inRole.exec(english) ?? [];
  const advised = english.includes("?") && !forAnother.test(english) ? adviceFor.exec(english)?.[1] : undefined;
  const description = opening ?? closing ?? advised;
  return description && `I am ${description.trim()}.`;
}

/** Whether a field describes the user, rather than something they are asking for. */
function isTrait({ schema, meaning }: Blank): boolean {
  if (schema.description === undefined) return true;
  return (
    /\b(user|person|customer|their|they)\b/i.test(meaning) && !/\b(ask|cho[os]|want|trying|search|book)/i.test(meaning)
  );
}

/** A place or a thing that merely comes up, as in "any tips for Rome?", is no trait of the user. */
export function speaksOfSelf({ text, words, question, language }: Line, blank: Blank): boolean {
  if (!isTrait(blank) || blank.list || question) return true;
  if (/\b(city|town|country|location|ville|kota)\b/i.test(blank.label)) {
    const home = words.some(({ form }) => /^(live|habite|tinggal)$/.test(language.alike.get(form) ?? ""));
    return (
      home ||
      /\b(i m|i am|we re|we are|je suis|saya|aku|my \w+ is) (?!going|\w+ing to)(\w+ ){0,4}(in|from|a|de|di|dari)\b|\bmy (city|town|country|location|home)/.test(
        plain(text),
      )
    );
  }
  return saysI(text) || selfDescription(text) !== undefined;
}

export function saysI(text: string): boolean {
  const language = languageOf(text);
  return readWords(text, language).some(
    ({ form }) => language.self.has(form) || language.mine.has(form) || /\w{3}ku$/.test(form),
  );
}
