import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";

const plainText = { disallowedSpecial: new Set<string>() };

/** Counting an unbroken run takes quadratic time, so a long one is counted in pieces. That errs slightly high. */
const longRun = /\p{L}{2000}|\s{2000}|[^\p{L}\p{N}\s]{2000}/gu;

/** Tokens in the `o200k_base` encoding, the unit of every budget. */
export function countTokens(text: string): number {
  if (text.length < 2000) return count(text, plainText);
  let [tokens, from] = [0, 0];
  for (const { index } of text.matchAll(longRun)) {
    tokens += count(text.slice(from, index), plainText);
    from = index;
  }
  return tokens + count(text.slice(from), plainText);
}
