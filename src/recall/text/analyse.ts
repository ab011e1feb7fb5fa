import { foldAccents } from "../../core/text.ts";
import { datesIn, facets, type NamedDate } from "../facets.ts";
import { hashText } from "./hash.ts";
import { type Language, languageOf, languages } from "./languages.ts";
import { asksWhen, traitsOf } from "./traits.ts";
import { codesOf, plainCode, usesDictionary, wordsOf } from "./words.ts";

/** Raise this with any change to the terms that a text gives. Entries of another version are analysed again. */
const analyserVersion = 1;
const icuVersion = Number.parseInt(process.versions.icu ?? "0", 10);
const withDictionary = analyserVersion + (icuVersion << 16);

const longestStemmed = 40;
const mostQueryWords = 128;
const mostQueryCodes = 16;

/** A tally is one byte: how often a term occurs, up to 7, and above that a bit for each form that it takes. */
export const countMask = 7;

export interface Analysis {
  analyser: number;
  words: number;
  traits: number;
  /** Each term's tally. */
  terms: Map<number, number>;
}

/** A word of a query, with the terms under which texts may hold it. */
export interface QueryWord {
  word: string;
  terms: number[];
  /** For each term, the bit that a tally has when the text uses this very form. */
  forms: number[];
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
  return analyser === analyserVersion || analyser === withDictionary;
}

/** Each text is stemmed in its own language, and its terms carry that language. */
export function analyseText(text: string): Analysis {
  const words = wordsOf(text);
  const language = languageOf(words);
  const terms = new Map<number, number>();
  for (const word of [...contentWords(text, words, language), ...codesOf(text).map(plainCode)]) {
    const { term, form } = termOf(word, language);
    const tally = terms.get(term) ?? 0;
    terms.set(term, ((tally & countMask) < countMask ? tally + 1 : tally) | form);
  }
  const analyser = usesDictionary(text) ? withDictionary : analyserVersion;
  return { analyser, words: words.length, traits: traitsOf(text, words, language), terms };
}

/** A query is too short to tell its language, so each word is looked up in all of them. */
export function analyseQuery(text: string): AnalysedQuery {
  const all = wordsOf(text);
  const language = languageOf(all);
  const distinct = [...new Set(contentWords(text, all, language))];
  // A long query is usually a pasted text with the question before or after it.
  const kept =
    distinct.length > mostQueryWords
      ? distinct.toSpliced(mostQueryWords / 2, distinct.length - mostQueryWords)
      : distinct;
  return {
    words: [...kept, ...[...new Set(codesOf(text))].slice(0, mostQueryCodes)].map(queryWord),
    dates: datesIn(all),
    asksWhen: asksWhen(text),
    bare: distinct.length === all.length,
    english: language.code === "en",
  };
}

/** The query's words that a text holds in some form. */
export function matchedWords(query: string, text: string): string[] {
  const { terms } = analyseText(text);
  return analyseQuery(query)
    .words.filter((word) => word.terms.some((term) => terms.has(term)))
    .map(({ word }) => word);
}

/** Function words that are also names or nouns, here or in another language. */
const alsoNames = new Set(["ada", "ai", "dan", "son", "ton", "will"]);
/** "Ask Will", "the US": in capitals, or capitalised inside a sentence. */
const writtenAsName = /(?<=[\p{L},] )\p{Lu}\p{L}+|(?<!\p{L})\p{Lu}{2,}(?!\p{L})/gu;

/** "It is what it is" keeps its words, or nothing could find it. */
function contentWords(text: string, words: string[], language: Language): string[] {
  const names = new Set(text.match(writtenAsName)?.map((name) => name.toLowerCase()));
  const content = words.filter((word) => !language.stopWords.has(word) || names.has(word) || alsoNames.has(word));
  return content.length > 0 ? content : words;
}

function queryWord(word: string): QueryWord {
  const each = languages.map((language) => termOf(plainCode(word), language));
  return {
    word,
    terms: each.map(({ term }) => term),
    forms: each.map(({ form }) => form),
    speaker: facets.speaker(word),
  };
}

/** Accents go before stemming, so that a word typed without them meets the same stem. */
function termOf(word: string, language: Language): { term: number; form: number } {
  const plain = /^[a-z0-9]*$/.test(word) ? word : foldAccents(word).replaceAll("œ", "oe").replaceAll("ß", "ss");
  const stem = plain.length <= longestStemmed && /^[a-z]+$/.test(plain) ? language.stem(plain) : plain;
  // The bare stem has a bit of its own, and the other forms share four.
  return { term: hashText(`${language.code} ${stem}`), form: stem === plain ? 8 : 16 << (hashText(plain) & 3) };
}
