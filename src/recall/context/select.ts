import { comparable } from "../../core/text.ts";
import type { Candidate } from "../candidate.ts";
import type { Hit } from "../hit.ts";

const leastCoverage = 0.5;
/** Once something is relevant, a hit that shares no word with the query needs this cosine to join it. */
const leastSimilarityAlone = 0.2;

/** The cosine that an unrelated query reaches by chance grows with the number of texts. A scope's memories are few. */
function leastSimilarity({ kind, among }: Candidate): number {
  return Math.max(
    0.25,
    Math.min(0.19 + 0.025 * Math.log(among), kind === "event" || kind === "document" ? 0.38 : 0.29),
  );
}

/** Leaves a section empty when even its best hit is only the least bad one. */
export function relevantOnly<Item extends { candidate: Candidate }>(found: Item[]): Item[] {
  const convincing = ({ candidate }: Item) => {
    const { similarity, coverage } = candidate;
    if (similarity === undefined) return coverage > 0;
    return similarity >= leastSimilarity(candidate) || coverage >= leastCoverage;
  };
  const sectionOf = ({ candidate: { kind } }: Item) =>
    kind === "procedure" || kind === "document" ? kind : "relevant";
  const convinced = new Set(found.filter(convincing).map(sectionOf));
  return found.filter((item) => {
    const { parts, similarity = 0 } = item.candidate;
    return convinced.has(sectionOf(item)) && (parts.keyword || similarity >= leastSimilarityAlone);
  });
}

interface Said {
  hit: Hit;
  pk: number;
  quotes: { memoryPk: number; start: number; end: number; holds: 0 | 1 }[];
}

/** A turn is told in full by the memories that quote this share of it. */
const mostOfTurn = 0.6;

/**
 * The first `limit` hits that say something new. A turn gives way to the memories that quote most of it.
 * Recent turns stay in the list, in case the recent section has no room for them, but do not count.
 */
export function withoutRepeats<Item extends Said>(ranked: Item[], recent: Said[], limit: number): Item[] {
  const isTurn = ({ hit }: Said) => hit.kind === "event";
  const recentPks = new Set(recent.map(({ pk }) => pk));
  const memories = new Map(
    ranked.filter((item) => !isTurn(item) && item.hit.kind !== "document").map((item) => [item.pk, item]),
  );
  const said = new Set(recent.map(({ hit }) => gist(hit)));
  const kept: Item[] = [];
  let room = limit;
  for (const item of ranked) {
    if (room === 0) break;
    if (isTurn(item) && recentPks.has(item.pk)) {
      kept.push(item);
      continue;
    }
    const quotes = item.quotes.filter(({ holds, memoryPk }) => holds && memories.has(memoryPk));
    const told = quotes.length > 0 && quotedLength(quotes) >= mostOfTurn * item.hit.text.length;
    for (const each of told ? quotes.map(({ memoryPk }) => memories.get(memoryPk) as Item) : [item]) {
      if (room === 0 || said.has(gist(each.hit))) continue;
      said.add(gist(each.hit));
      kept.push(each);
      room--;
    }
  }
  return kept;
}

/** The same words from another named speaker are not a repeat, and nor is a current fact of an outdated turn. */
function gist({ speaker = "", outdated, text }: Hit): string {
  return `${speaker}\n${outdated}\n${comparable(text)}`;
}

function quotedLength(quotes: Said["quotes"]): number {
  let length = 0;
  let reached = 0;
  for (const { start, end } of quotes.toSorted((a, b) => a.start - b.start)) {
    length += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return length;
}
