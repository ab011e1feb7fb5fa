const ideographic = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}`;
const unspaced = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const letter = String.raw`[\p{L}\p{N}\p{M}]`;

const plainWords = new RegExp(String.raw`[\p{L}\p{N}]${letter}*|\p{Extended_Pictographic}`, "gu");
const needsCutting = new RegExp(`[${ideographic}${unspaced}]`, "u");
const scriptRuns = new RegExp(`([${ideographic}]+)|([${unspaced}]{1,500})|[^${ideographic}${unspaced}]+`, "gu");
const dictionaryScript = new RegExp(`[${unspaced}]`, "u");

let segmenter: Intl.Segmenter | undefined;

/** The lower-case words of a text in any script, with their accents. */
export function wordsOf(text: string): string[] {
  const normal = text.normalize("NFKC").toLowerCase();
  const words: string[] = normal.match(plainWords) ?? [];
  return needsCutting.test(normal) ? words.flatMap(cut) : words;
}

const joined = /(?<![a-z\d])[a-z\d]{1,60}(?:[-_.,:/@][a-z\d]{1,60}){1,12}/g;

/** Addresses, versions and names in code, such as 10.0.1.12 or `max_tokens`, whose parts mean something only in order. */
export function codesOf(text: string): string[] {
  return (text.normalize("NFKC").toLowerCase().match(joined) ?? []).filter((code) => /[\d_@]/.test(code));
}

/** One spelling for "K-77" and "K77", and for "1,250" and "1250". A mark between digits is kept, or 1.10 would be 11.0. */
export function plainCode(code: string): string {
  if (/^\d{1,3}([.,]\d{3})+$/.test(code)) return code.replace(/\D/g, "");
  return code.replace(/(?<!\d)[-_.,:/@]|[-_.,:/@](?!\d)/g, "").replace(/[-_,:/@]/g, ".");
}

/** Whether the words of this text depend on ICU's dictionaries, which differ between Node releases. */
export function usesDictionary(text: string): boolean {
  return dictionaryScript.test(text);
}

function cut(word: string): string[] {
  return [...word.matchAll(scriptRuns)].flatMap(([run, ideographs, dictionaryRun]) => {
    if (ideographs) return charactersAndPairs(run);
    if (!dictionaryRun) return run;
    segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
    return Array.from(segmenter.segment(run), ({ segment }) => segment);
  });
}

/** A dictionary cuts a Chinese name one way in a sentence and another way alone. Pairs match wherever it stands. */
function charactersAndPairs(run: string): string[] {
  const characters = [...run];
  return characters.flatMap((character, i) => (i === 0 ? character : [characters[i - 1] + character, character]));
}
