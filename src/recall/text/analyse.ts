import { foldAccents } from "../../core/text.ts";
import { datesIn, facets, type NamedDate } from "../facets.ts";
import { hashText } from "./hash.ts";
import { type Detected, detectLanguage, type Language, languages, usualLanguage } from "./languages.ts";
import { asksWhen, traitsOf } from "./traits.ts";
import { codesOf, plainCode, usesDictionary, wordsOf } from "./words.ts";

/** Raise this with any change to a text's terms or to what is embedded of it. Older entries are then made again. */
export const analyserVersion = 2;
const icuVersion = Number.parseInt(process.versions.icu ?? "0", 10);

const longestStemmed = 40;
const mostQueryWords = 128;
const mostQueryCodes = 16;
const mostBackgroundWords = 32;

/** A tally is one byte: how often a term occurs, up to 7, and above that a bit for each form that it takes. */
export const countMask = 7;

export interface Analysis {
  /** The analyser's version in the first byte, the language in the second, and above them ICU's version if it mattered. */
  analyser: number;
  words: number;
  traits: number;
  /** Each term's tally. */
  terms: Map<number, number>;
}

export interface QueryWord {
  word: string;
  /** 1, or less for a word of the background. */
  weight: number;
  /** The facet of a speaker whose name has this word. */
  speaker: number;
}

export interface AnalysedQuery {
  words: QueryWord[];
  dates: NamedDate[];
  asksWhen: boolean;
  /** Keywords rather than a sentence. */
  bare: boolean;
  english: boolean;
}

export function isCurrentAnalyser(analyser: number): boolean {
  return (analyser & 0xff) === analyserVersion && [0, icuVersion].includes(analyser >>> 16);
}

/** A bit for the language that a record was analysed in. */
export const languageBit = (analyser: number) => 1 << ((analyser >>> 8) & 0xff);

/** Each text is stemmed in its own language, and its terms carry that language. */
export function analyseText(text: string): Analysis {
  const words = wordsOf(text);
  const detected = detectLanguage(words);
  const { language } = detected;
  const terms = new Map<number, number>();
  for (const word of [...searchedWords(text, words, detected), ...codesOf(text).map(plainCode)]) {
    const { term, form } = termOf(word, language);
    const tally = terms.get(term) ?? 0;
    terms.set(term, ((tally & countMask) < countMask ? tally + 1 : tally) | form);
  }
  const analyser = analyserVersion | (languages.indexOf(language) << 8) | (usesDictionary(text) ? icuVersion << 16 : 0);
  return { analyser, words: words.length, traits: traitsOf(text, words, language), terms };
}

/** `background` is what came with the query, such as earlier messages. Its words count for `weight`. */
export function analyseQuery(text: string, background?: { text: string; weight: number }): AnalysedQuery {
  const all = wordsOf(text);
  const detected = detectLanguage(all);
  const others = background ? contentWords(background.text) : [];
  const own = [...new Set(others.length > 0 ? contentWords(text) : searchedWords(text, all, detected))];
  // A long query is usually a pasted text with the question before or after it.
  const kept = own.length > mostQueryWords ? own.toSpliced(mostQueryWords / 2, own.length - mostQueryWords) : own;
  const weighted = (weight: number) => (word: string) => ({ word, weight, speaker: facets.speaker(word) });
  const behind = new Set([...codesOf(background?.text ?? "").slice(0, mostQueryCodes / 2), ...others]);
  return {
    words: [
      ...[...kept, ...[...new Set(codesOf(text))].slice(0, mostQueryCodes)].map(weighted(1)),
      ...[...behind]
        .filter((word) => !own.includes(word))
        .slice(0, mostBackgroundWords)
        .map(weighted(background?.weight ?? 0)),
    ],
    dates: datesIn(all),
    asksWhen: asksWhen(text),
    bare: own.length === all.length && !background,
    english: detected.language.code === "en" || !detected.sure,
  };
}

/**
 * The terms under which texts may hold a query's word, each with the bit that a tally has for this very form.
 * A query is too short to tell its language, so the word is stemmed in each language whose bit is given.
 */
export function termsOf(word: string, languageBits: number): { term: number; form: number }[] {
  return languages.flatMap((language, i) => (languageBits & (1 << i) ? termOf(plainCode(word), language) : []));
}

/** Those of the query's words that a text holds in some form. */
export function matchedWords(query: string, text: string): string[] {
  const { words } = analyseQuery(query);
  const { terms, analyser } = analyseText(text);
  const held = words.filter(({ word }) => termsOf(word, languageBit(analyser)).some(({ term }) => terms.has(term)));
  return held.map(({ word }) => word);
}

/** Function words that are also names or nouns, here or in another language. */
const alsoNames = new Set(["ada", "ai", "dan", "son", "ton", "will"]);
/** "Ask Will", "the US": in capitals, or capitalised inside a sentence. */
const writtenAsName = /(?<=[\p{L},] )\p{Lu}\p{L}+|(?<!\p{L})\p{Lu}{2,}(?!\p{L})/gu;

/** A text's words without its function words. */
export function contentWords(
  text: string,
  words = wordsOf(text),
  { isFunctionWord } = detectLanguage(words),
): string[] {
  const names = new Set(text.match(writtenAsName)?.map((name) => name.toLowerCase()));
  return words.filter((word) => !isFunctionWord(word) || names.has(word) || alsoNames.has(word));
}

/** "It is what it is" keeps its words, or nothing could find it. */
function searchedWords(text: string, words: string[], detected: Detected): string[] {
  const content = contentWords(text, words, detected);
  return content.length > 0 ? content : words;
}

/** Accents go before stemming, so that a word typed without them meets the same stem. In Cyrillic they make other letters. */
function unaccented(word: string): string {
  if (/^[a-z0-9]*$/.test(word)) return word;
  if (/\p{sc=Cyrillic}/u.test(word)) return word.replaceAll("ё", "е");
  return foldAccents(word).replaceAll("œ", "oe").replaceAll("ß", "ss").replaceAll("ł", "l");
}

function termOf(word: string, language: Language): { term: number; form: number } {
  const plain = unaccented(word);
  const stemmer = language.script.test(plain) ? language : usualLanguage(plain);
  const stem = (plain.length <= longestStemmed && stemmer.script.test(plain) && stemmer.stem(plain)) || plain;
  // The bare stem has a bit of its own, and the other forms share four.
  return { term: hashText(`${language.code} ${stem}`), form: stem === plain ? 8 : 16 << (hashText(plain) & 3) };
}

/** Matches the start of each of the query's words. Stemming a long text would cost a hundred times as much. */
export function wordsPattern(query: string): RegExp | undefined {
  const words = [...new Set(contentWords(query))].filter((word) => /^[\p{L}\p{N}\p{M}]+$/u.test(word)).slice(0, 40);
  const starts = words.map((word) => {
    const start = /\d/.test(word) ? word : [...word].slice(0, Math.max(4, Math.ceil(word.length * 0.7))).join("");
    return /^\w/.test(word) ? String.raw`\b${start}` : start;
  });
  return starts.length > 0 ? new RegExp(starts.join("|"), "gi") : undefined;
}
