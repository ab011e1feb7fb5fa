// Plain JavaScript, because the ONNX worker imports it and runs with no loader.

/**
 * Cuts a text into overlapping windows of at most `limit` tokens, at the end of a sentence where
 * one is near.
 *
 * @param {string} text
 * @param {number} limit
 * @param {(piece: string) => number} countTokens
 * @returns {string[]}
 */
export function cutWindows(text, limit, countTokens) {
  const pieces = text.match(/\s?\S{1,16}|\s{1,16}/gu) ?? [];
  const before = [0];
  for (const piece of pieces) before.push((before.at(-1) ?? 0) + countTokens(piece));
  const tokens = (/** @type {number} */ from, /** @type {number} */ to) => (before[to] ?? 0) - (before[from] ?? 0);
  if (tokens(0, pieces.length) <= limit) return [text];

  const windows = [];
  for (let start = 0, end = 0; end < pieces.length; ) {
    let sentenceEnd = 0;
    do {
      if (/[.!?。！？]$/.test(pieces[end++] ?? "") && tokens(start, end) > limit * 0.75) sentenceEnd = end;
    } while (end < pieces.length && tokens(start, end + 1) <= limit);
    if (sentenceEnd && end < pieces.length) end = sentenceEnd;
    windows.push(pieces.slice(start, end).join("").trim());
    const previous = start;
    for (start = end; start > previous + 1 && tokens(start - 1, end) <= limit / 8; ) start--;
  }
  return windows;
}
