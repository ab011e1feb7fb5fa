import { entryOf } from "./postings.ts";
import type { ScoreBuffers } from "./scope-index.ts";
import { countMask, type QueryWord, termsOf } from "./text/analyse.ts";

const saturation = 1.2;
const lengthEffect = 0.6;
/** What "hiked" counts for when the query says "hiking". */
const otherForm = 0.55;

/** What a turn takes from the turns around it. An answer seldom repeats the words of its question. */
const lent = { twoBefore: 0.25, before: 0.5, after: 0.25, twoAfter: 0.125 } as const;

/** What the bits of `held` stand for. */
export interface Bits {
  /** Each one's share of the query, by rarity. */
  shares: number[];
  /** Those of codes and numbers, such as "ZX5531", which embedders cannot tell apart. */
  identifiers: number;
}

const identifier = /^(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th|er|e)$)(?=.*[\d_@]).{3}/;

/**
 * Fills `keyword` with BM25 over all the scopes as one collection, and `held` with which words each entry holds.
 * `names` are speakers' names: every other turn has one, so they are neither lent nor counted in `held`.
 */
export function scoreKeywords(scopes: ScoreBuffers[], words: QueryWord[], names: QueryWord[]): Bits {
  const entries = scopes.reduce((sum, { index }) => sum + index.entries, 0);
  const meanLength = scopes.reduce((sum, { index }) => sum + index.totalLength, 0) / entries || 1;
  const rarities: number[] = [];
  let whole = 0;
  let identifiers = 0;
  const languages = scopes.reduce((bits, { index }) => bits | index.languages, 0);
  for (const word of words) {
    const terms = termsOf(word.word, languages);
    const counts = scopes.map((buffers) => gather(buffers, terms, meanLength));
    const holders = counts.reduce((sum, count) => sum + count, 0);
    const rarity = word.weight * Math.log(1 + (entries - Math.max(1, holders) + 0.5) / (Math.max(1, holders) + 0.5));
    const isName = names.includes(word);
    // A lesser background helps to order the hits, but makes none of them relevant.
    const counted = !isName && word.weight === 1;
    if (counted) whole += rarity;
    const bit = counted && holders > 0 && rarities.length < 32 ? 1 << (rarities.push(rarity) - 1) : 0;
    if (identifier.test(word.word)) identifiers |= bit;
    scopes.forEach((buffers, i) => {
      const count = counts[i] as number;
      addWord(buffers, isName ? count : lend(buffers, count, bit), rarity);
    });
  }
  return { shares: rarities.map((rarity) => rarity / whole), identifiers };
}

export function shareOf(held: number, shares: number[]): number {
  let share = 0;
  for (let bits = held; bits !== 0; bits &= bits - 1) share += shares[31 - Math.clz32(bits & -bits)] as number;
  return share;
}

/** Notes the word's frequency in each live entry that holds it, and returns how many do. */
function gather(
  { index, marks, frequency, touched }: ScoreBuffers,
  terms: ReturnType<typeof termsOf>,
  meanLength: number,
): number {
  const { length } = index;
  const perTerm = lengthEffect / meanLength;
  let count = 0;
  for (const { term, form } of terms) {
    const postings = index.postings.of(term);
    for (let at = 0; at < postings.length; at++) {
      const posting = postings[at] as number;
      const entry = entryOf(posting);
      if (marks[entry] === 0) continue;
      const times = (posting & countMask) * (posting & form ? 1 : otherForm);
      frequency[entry] = times / (1 - lengthEffect + perTerm * (length[entry] as number));
      touched[count++] = entry;
    }
  }
  return count;
}

/** Lends each holder's frequency to its neighbours. Returns how many entries now have some. */
function lend(
  { index: { previous, next }, frequency, touched, held }: ScoreBuffers,
  holders: number,
  bit: number,
): number {
  const own = new Float32Array(holders);
  for (let i = 0; i < holders; i++) own[i] = frequency[touched[i] as number] as number;
  let count = holders;
  const give = (entry: number, amount: number) => {
    if (entry === 0) return;
    if (frequency[entry] === 0) touched[count++] = entry;
    frequency[entry] = (frequency[entry] as number) + amount;
  };
  for (let i = 0; i < holders; i++) {
    const entry = touched[i] as number;
    const amount = own[i] as number;
    held[entry] = (held[entry] as number) | bit;
    give(next[entry] as number, amount * lent.before);
    give(next[next[entry] as number] as number, amount * lent.twoBefore);
    give(previous[entry] as number, amount * lent.after);
    give(previous[previous[entry] as number] as number, amount * lent.twoAfter);
  }
  return count;
}

function addWord({ frequency, touched, keyword }: ScoreBuffers, count: number, rarity: number): void {
  for (let i = 0; i < count; i++) {
    const entry = touched[i] as number;
    const amount = frequency[entry] as number;
    keyword[entry] = (keyword[entry] as number) + (rarity * amount) / (amount + saturation);
    frequency[entry] = 0;
  }
}
