import { countTokens } from "../../core/tokens.ts";
import { wordsPattern } from "../text/analyse.ts";

/** No token is longer on average, and counting one long unbroken run takes quadratic time. */
export const mostCharactersPerToken = 8;
const mostMatches = 400;

/** The part of a long text that best answers the query, within a number of tokens. Cuts are marked with "…". */
export function excerpt(text: string, tokens: number, query: string | RegExp | undefined, focus = 0): string {
  const pattern = typeof query === "string" ? wordsPattern(query) : query;
  const centre = (pattern && bestPlace(text, pattern, tokens * 3)) ?? Math.floor(text.length * focus);
  for (let length = Math.min(text.length, Math.floor(tokens * 4.6)); length > 0; ) {
    const start = Math.max(0, Math.min(centre - Math.floor(length / 2), text.length - length));
    const end = start + length;
    let part = text.slice(start, end);
    if (start > 0) part = `…${part.replace(/^.{0,25}\n|^\S{0,20}\s|^[\udc00-\udfff]/, "")}`;
    if (end < text.length) part = `${part.replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "")}…`;
    const count = countTokens(part);
    if (count <= tokens) return part;
    length = Math.floor(length * Math.min(0.92, tokens / count));
  }
  return "";
}

/** The middle of the stretch that holds the most of the query's rarer words. */
function bestPlace(text: string, pattern: RegExp, stretch: number): number | undefined {
  const counts = new Map<string, number>();
  const matches = [];
  for (const { 0: match, index } of text.matchAll(pattern)) {
    const word = match.toLowerCase();
    const count = (counts.get(word) ?? 0) + 1;
    counts.set(word, count);
    if (count < 3 || matches.length < mostMatches) matches.push({ word, index });
  }
  let best = { score: 0, middle: undefined as number | undefined };
  for (const [i, first] of matches.entries()) {
    const near = matches.slice(i, i + 12).filter(({ index }) => index - first.index < stretch);
    let score = 0;
    for (const word of new Set(near.map(({ word }) => word))) score += (counts.get(word) as number) ** -0.5;
    // An answer more often follows its subject than precedes it.
    if (score > best.score)
      best = { score, middle: Math.floor((first.index + (near.at(-1) ?? first).index + stretch / 4) / 2) };
  }
  return best.middle;
}
