import { foldAccents } from "../../core/text.ts";
import { type Lexicon, lexicons } from "./lexicon.ts";
import { numberAt, plainDigits } from "./numbers.ts";
import { isNegator, type Stance, stancesOf } from "./stance.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Word extends Span, Stance {
  /** Lower case, without accents. */
  form: string;
  /** Equal for the inflections of one word, and for a number in letters and in digits. */
  key: string;
  /** Whether it says something that a quote must back. */
  content: boolean;
  /** A name or a number, which only its own spelling backs. */
  exact: boolean;
  /** A number with a minus sign before it. */
  minus: boolean;
}

// Scripts without spaces are compared letter by letter, since a segmenter cuts a claim and its quote differently.
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const wordPattern = new RegExp(
  String.raw`[${unspaced}]|\d+(?:[.,:]\d+)+|(?:(?![${unspaced}])[\p{L}\p{N}\p{M}])+(?:\+\+|#)?`,
  "gu",
);
const sentenceEnd = /(?<!\b(?:Dr|Mr|Mrs|Ms|St|Mme|Prof|Jl|No|\p{Lu}))[.!?…]{1,9}["”’)]{0,3}(?=\s|$)|[。！？\n]/gu;

export function tokens(text: string): (Span & { form: string })[] {
  return [...text.matchAll(wordPattern)].map(({ 0: word, index }) => ({
    form: foldAccents(word),
    start: index,
    end: index + word.length,
  }));
}

/** The words alone, one space apart, as the lexicon's patterns expect them. */
export function plain(text: string): string {
  return tokens(text)
    .map(({ form }) => form)
    .join(" ");
}

export function sentences(text: string): Span[] {
  const ends = [...text.matchAll(sentenceEnd)].map((match) => match.index + match[0].length);
  return [...ends, text.length].flatMap((end, index) => {
    const raw = text.slice(ends[index - 1] ?? 0, end);
    const start = end - raw.trimStart().length;
    return raw.trim() ? [{ start, end: start + raw.trim().length }] : [];
  });
}

/** The language whose small words the text uses most; English when nothing tells. */
export function languageOf(text: string): Lexicon {
  const forms = tokens(text).map(({ form }) => form);
  const score = ({ filler, self, mine, chatter, alike }: Lexicon) =>
    forms.filter((form) => [filler, self, mine, chatter, alike].some((words) => words.has(form))).length;
  return Object.values(lexicons).reduce((best, next) => (score(next) > score(best) ? next : best));
}

/** Reads each word with its stance: denied, supposed, or said of someone else. */
export function readWords(text: string, language: Lexicon = languageOf(text)): Word[] {
  return sentences(text).flatMap(({ start, end }) => {
    const words = readSentence(text.slice(start, end), language);
    return words.map((word) => ({ ...word, start: word.start + start, end: word.end + start }));
  });
}

function readSentence(text: string, language: Lexicon): Word[] {
  const shouted = !/\p{Ll}/u.test(text);
  const sentence = tokens(text).map((token, index, all) => ({
    ...token,
    gap: text.slice(all[index - 1]?.end ?? 0, token.start),
    capital: !shouted && /^\p{Lu}/u.test(text.slice(token.start, token.end)),
  }));
  const { filler, self, mine, others, joints } = language;
  let next = 0;
  return stancesOf(sentence, language).flatMap((stance, index) => {
    if (index < next) return [];
    // A number in several words is one word, so that "twenty-two" backs 22 and not 20.
    const number = numberAt(sentence, index, language);
    next = index + (number?.words ?? 1);
    const parts = sentence.slice(index, next);
    const form = parts.map((part) => part.form).join(" ");
    const { start = 0, capital = false } = parts[0] ?? {};
    const end = parts.at(-1)?.end ?? 0;
    // Digits alone keep their spelling: a code may begin with a zero.
    const key = number && /\p{L}/u.test(form) ? String(number.value) : keyOf(form, language);
    const minus = /^\d/.test(form) && /(^|[\s(:=])[-−]\p{Sc}?$/u.test(text.slice(Math.max(0, start - 3), start));
    const named = capital && index > 0 && !self.has(form);
    const denying = isNegator(sentence, index) || (sentence[index + 1]?.form === "t" && isNegator(sentence, index + 1));
    const content = named || !(denying || [filler, self, mine, others, joints].some((words) => words.has(form)));
    return { form, start, end, key, content, exact: named || /\d/.test(form), minus, ...stance };
  });
}

function keyOf(form: string, language: Lexicon): string {
  if (/\d/.test(form)) return plainDigits(form).replace(/^(\d+)(st|nd|rd|th|er|e)$/, "$1");
  // No word is this long, and the stemmers' patterns are slow on one that is.
  return form.length > 40 ? form : language.stem(language.alike.get(form) ?? form);
}

export function contentWords(text: string, language?: Lexicon): Word[] {
  return readWords(text, language).filter((word) => word.content);
}

/** Whether `said` backs `claimed`. */
export function backs(said: Word, claimed: Word): boolean {
  if (said.form === claimed.form) return true;
  return said.key === claimed.key && (!claimed.exact || /\d/.test(claimed.key));
}

/** Finnish, Estonian and Hungarian cases, which can be half of a short name: "Oulussa" for "Ouluun". */
const longEnding = /(?<=...)(?:ss[ae]|sta|ll[ae]|lta|([aeiou])\1n|b[ae]n|[brt]ol|n[ae]l)$/;

/** Whether a word may be `said` in another case or form, in any language: "Казань" for "Казани", "부산" for "부산에". */
export function isNear(said: Word, claimed: Word, inflects = true): boolean {
  if (backs(said, claimed)) return true;
  const [ours, theirs] = [claimed.form, said.form];
  if (/\d/.test(ours + theirs) || /[+#]$/.test(ours)) return false;
  // A Korean ending can be the last letter of the stem's last syllable: "심함" for "심하다".
  if (/^[가-힣]{2,}$/.test(theirs) && ours.normalize("NFD").startsWith(theirs.normalize("NFD").slice(0, -1)))
    return true;
  if (ours.length < 3) return !/[a-z]/.test(ours) && ours.length > 1 && theirs.startsWith(ours);
  if (theirs.startsWith(ours) || (ours.length > 3 && theirs.includes(ours))) return true;
  if (theirs.length > 3 && ours.includes(theirs)) return true;
  if (ours.startsWith(theirs) && said.content && (theirs.length === 3 || theirs === "st")) return true;
  const { length } = ours.replace(longEnding, "");
  const stem = Math.min(ours.length - 1, inflects ? Math.max(3, Math.ceil(length * 0.6)) : Infinity);
  if (ours.slice(0, stem) === theirs.slice(0, stem)) return said.content;
  // One letter of the stem may change too, as in "Київ" and "Києві".
  const changed = [...ours].filter((letter, index) => letter !== theirs[index]).length;
  return ours.length > 3 && changed === 1 && ours.slice(0, 2) === theirs.slice(0, 2);
}

/** Whether enough of a text's small words are in its lexicon for the lexicon to be trusted. */
export function hasLexicon(text: string): boolean {
  const { filler, self, mine, chatter, alike, relations } = languageOf(text);
  const forms = tokens(text).filter(({ form }) => !/\d/.test(form));
  const known = forms.filter(({ form }) =>
    [filler, self, mine, chatter, alike, relations].some((words) => words.has(form)),
  );
  return !isGerman(text) && known.length * 5 >= forms.length * 2;
}

export function isGerman(text: string): boolean {
  return /\b(ich|wir|und|nicht|ist|bin|habe|eine[nmr]?|(mein|kein|unser)(e[nmr]?)?|der|immer|für)\b/i.test(text);
}

export function isSmallTalk(text: string): boolean {
  const language = languageOf(text);
  return contentWords(text, language).every(({ form }) => language.chatter.has(form));
}

export function isNegated(text: string): boolean {
  return readWords(text).some((word) => word.negated);
}
