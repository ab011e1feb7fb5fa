import { countTokens } from "../../core/tokens.ts";
import { analyseQuery, analyseText } from "../text/analyse.ts";
import { inert } from "./lines.ts";

/** No token is longer on average, and counting one long unbroken run takes quadratic time. */
const mostCharactersPerToken = 8;
const pieceLength = 120;

export function fitsIn(text: string, tokens: number): boolean {
  return text.length <= tokens * mostCharactersPerToken && countTokens(inert(text)) <= tokens;
}

/** The part of a long text that best answers the query, within a number of tokens. Cuts are marked with "…". */
export function excerpt(text: string, tokens: number, query: string, focus = 0): string {
  const centre = bestPlace(text, query) ?? Math.floor(text.length * focus);
  for (let length = Math.min(text.length, tokens * 5); length > 0; length = Math.floor(length * 0.88)) {
    const start = Math.max(0, Math.min(centre - Math.floor(length / 2), text.length - length));
    const end = start + length;
    let part = text.slice(start, end);
    if (start > 0) part = `…${part.replace(/^\S{0,20}\s|^[\udc00-\udfff]/, "")}`;
    if (end < text.length) part = `${part.replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "")}…`;
    if (fitsIn(part, tokens)) return part;
  }
  return "";
}

/** The middle of the stretch that holds the most of the query's rarer words. */
function bestPlace(text: string, query: string): number | undefined {
  const { words } = analyseQuery(query);
  if (words.length === 0) return undefined;
  const pieces = Array.from(
    text.matchAll(new RegExp(`[^]{1,${pieceLength}}(?:[.!?。\\n]|$)|[^]{1,${pieceLength}}\\S{0,20}`, "gu")),
    (match) => {
      const { terms } = analyseText(match[0]);
      const held = words.filter((word) => word.terms.some((term) => terms.has(term)));
      return { middle: match.index + match[0].length / 2, held };
    },
  );
  const holders = new Map(words.map((word) => [word, pieces.filter(({ held }) => held.includes(word)).length]));
  let best = { score: 0, middle: undefined as number | undefined };
  for (const { held, middle } of pieces) {
    const score = held.reduce((sum, word) => sum + 1 / (holders.get(word) as number), 0);
    if (score > best.score) best = { score, middle: Math.floor(middle) };
  }
  return best.middle;
}
