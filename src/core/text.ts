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
