/**
 * Replaces NULs and lone surrogates, which neither database stores, with U+FFFD. The length is
 * unchanged, so offsets still hold.
 */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

/** Two texts are "equal text" when this is equal: case, spacing and closing punctuation aside. */
export function comparable(text: string): string {
  const spaced = text.normalize("NFKC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ").trim();
  let end = spaced.length;
  while (end > 0 && ".!。 ".includes(spaced.charAt(end - 1))) end--;
  return spaced.slice(0, end);
}

/** Lower case without accents, so that `nimes` meets `Nîmes`. Marks of other scripts carry meaning and stay. */
export function foldAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();
}

const unspacedScript =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/u;
const inWord = (character: string) => /[\p{L}\p{M}\p{N}]/u.test(character) && !unspacedScript.test(character);

/** Whether a text holds a phrase as whole words. Where a script marks no ends of words, any place counts. */
export function holdsWords(text: string, phrase: string): boolean {
  const splitsWord = (at: number) => inWord(text.charAt(at - 1)) && inWord(text.charAt(at));
  for (let at = phrase ? text.indexOf(phrase) : -1; at !== -1; at = text.indexOf(phrase, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + phrase.length)) return true;
  }
  return false;
}
