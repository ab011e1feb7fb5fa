import { foldAccents } from "../../core/text.ts";
import { denyingVerbs, type Lexicon, lexicons, negators } from "./lexicon.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Word extends Span {
  /** Lower case, without accents. */
  form: string;
  /** Equal for the inflections of one word, and for a number in letters and in digits. */
  key: string;
  /** Whether it says something that a quote must back. */
  content: boolean;
  /** A name or a number, which only its own spelling backs. */
  exact: boolean;
  negated: boolean;
  /** Past, wished for or supposed. */
  unreal: boolean;
  /** Whom its clause is about, where the clause says. */
  about: "self" | "other" | undefined;
}

// Scripts without spaces are compared letter by letter, since a segmenter cuts a claim and its quote differently.
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const wordPattern = new RegExp(
  String.raw`[${unspaced}]|\d+(?:[.,:]\d+)+|(?:(?![${unspaced}])[\p{L}\p{N}\p{M}])+(?:\+\+|#)?`,
  "gu",
);
const sentenceEnd = /(?<!\b(?:Dr|Mr|Mrs|Ms|St|Mme|Prof|Jl|No|\p{Lu}))[.!?…]+["”’)]*(?=\s|$)|[。！？\n]/gu;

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
  const all = tokens(text);
  const forms = all.map(({ form }) => form);
  const unrealFrom = wordsAfter(forms, language.unreal);
  let about: Word["about"];
  let negated = false;
  let unreal = false;
  return all.map((token, index) => {
    const { form } = token;
    const before = forms[index - 1] ?? "";
    const gap = text.slice(all[index - 1]?.end ?? 0, token.start);
    const contracted = forms[index + 1] === "t" && /^['’]/.test(text.slice(token.end));
    const capital = /^\p{Lu}/u.test(text.slice(token.start, token.end)) && /\p{Ll}/u.test(text);
    const named = capital && index > 0 && form !== "i" && !language.self.has(form);
    // Indonesian puts the owner last: "adik saya" is "my sibling".
    const speaker =
      language.self.has(form) && !(language.relations.has(before) && gap === " " && language === lexicons.id);
    const newSubject = speaker && (language.prepositions.has(before) || before === "no");
    if (/[,;:()—–，]| - /.test(gap) || language.joints.has(form) || newSubject) negated = unreal = false;
    // An opening "no" with its comma left out answers the turn before, and denies at most the next word.
    if (index === 2 && forms[0] === "no" && !forms.slice(1, 2).some((word) => negators.has(word) || word === "longer"))
      negated = false;
    if (unrealFrom.has(index)) unreal = true;

    if (speaker) about = "self";
    else if (introducesOther(forms, index, language)) about = "other";
    else if (
      language.mine.has(form) &&
      language !== lexicons.id &&
      !forms.slice(index, index + 3).some((next) => language.relations.has(next))
    )
      about = about && "self";

    const negator =
      negators.has(form) &&
      !named &&
      (!/^[nt]$/.test(form) ||
        /['’]/.test(form === "t" && before.endsWith("n") ? gap : form === "n" ? text.charAt(token.end) : ""));
    if (negator || denyingVerbs.has(form)) negated = true;
    const small = [language.filler, language.self, language.mine, language.others, language.joints].some((words) =>
      words.has(form),
    );
    const word: Word = {
      ...token,
      key: keyOf(form, language),
      content: named || !(small || negator || contracted),
      exact: named || /\d/.test(form),
      negated,
      unreal,
      about,
    };
    if (
      capital &&
      !small &&
      about === undefined &&
      language.predicate.test(forms.slice(index + 1, index + 3).join(" "))
    )
      about = "other";
    return word;
  });
}

function introducesOther(forms: string[], index: number, language: Lexicon): boolean {
  const form = forms[index] ?? "";
  if (language.others.has(form)) return !/^il (y|faut|me|vous|te)$/.test(`${form} ${forms[index + 1]}`);
  if (!language.relations.has(language === lexicons.id ? form.replace(/(ku|nya)$/, "") : form)) return false;
  const lead = forms.slice(Math.max(0, index - 2), index);
  const described = forms.slice(index + 1, index + 4).some((next) => /^(who|qui|yang|is|est|s)$/.test(next));
  return described || !lead.some((word) => language.prepositions.has(word) && !/^(and|et|dan)$/.test(word));
}

/** The index of the word that follows each match. */
function wordsAfter(forms: string[], pattern: RegExp): Set<number> {
  const line = forms.join(" ");
  const ends = [...line.matchAll(pattern)].map((match) => match.index + match[0].trimEnd().length);
  return new Set(ends.map((end) => line.slice(0, end).split(" ").length));
}

function keyOf(form: string, language: Lexicon): string {
  if (/\d/.test(form))
    return form
      .replace(/[.,](?=\d{3}(\D|$))/g, "")
      .replace(",", ".")
      .replace(/^(\d+)(st|nd|rd|th|er|e)$/, "$1");
  const number = language.numbers.indexOf(form);
  if (number >= 0) return String(number);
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

export function isNegated(text: string): boolean {
  return readWords(text).some((word) => word.negated);
}
