import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";

const plainText = { disallowedSpecial: new Set<string>() };

/** Tokens in the `o200k_base` encoding, the unit of every budget. */
export function countTokens(text: string): number {
  return count(text, plainText);
}
