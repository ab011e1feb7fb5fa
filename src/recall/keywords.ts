import type { Sheet } from "./sheet.ts";
import type { QueryWord } from "./text/analyse.ts";

const saturation = 1.2;
const lengthEffect = 0.5;

/** What a turn takes from the turns around it. An answer seldom repeats the words of its question. */
export const lent = { twoBefore: 0.25, before: 0.5, after: 0.25, twoAfter: 0.125 } as const;

/** Fills `keyword` and `covered` with BM25 over all the sheets as one collection. Returns the most `covered` can be. */
export function scoreKeywords(sheets: Sheet[], words: QueryWord[]): number {
  const entries = sheets.reduce((sum, { shelf }) => sum + shelf.entries, 0);
  const meanLength = sheets.reduce((sum, { shelf }) => sum + shelf.totalLength, 0) / entries || 1;
  let allRarities = 0;
  for (const { terms } of words) {
    const counts = sheets.map((sheet) => gather(sheet, terms));
    const holders = counts.reduce((sum, count) => sum + count, 0);
    const rarity = Math.log(1 + (entries - holders + 0.5) / (holders + 0.5));
    allRarities += holders > 0 ? rarity : Math.log(1 + (entries - 0.5) / 1.5);
    for (const [i, sheet] of sheets.entries()) addWord(sheet, counts[i] as number, rarity, meanLength);
  }
  return allRarities;
}

/** Notes which live slots hold the word, and returns how many do. */
function gather({ shelf: { postings }, marks, frequency, touched }: Sheet, terms: number[]): number {
  let count = 0;
  for (const term of terms) {
    for (let at = postings.newest(term); at !== 0; at = postings.older[at] as number) {
      const slot = postings.slot[at] as number;
      if (marks[slot] === 0 || frequency[slot] !== 0) continue;
      frequency[slot] = postings.count[at] as number;
      touched[count++] = slot;
    }
  }
  return count;
}

function addWord(sheet: Sheet, holders: number, rarity: number, meanLength: number): void {
  const { shelf, frequency, touched, keyword, covered } = sheet;
  const { previous, next, length } = shelf;
  const own = new Float32Array(holders);
  for (let i = 0; i < holders; i++) {
    const slot = touched[i] as number;
    own[i] = (frequency[slot] as number) / (1 - lengthEffect + (lengthEffect * (length[slot] as number)) / meanLength);
    frequency[slot] = own[i] as number;
    covered[slot] = (covered[slot] as number) + rarity;
  }
  let count = holders;
  const lend = (slot: number, amount: number) => {
    if (slot === 0) return;
    if (frequency[slot] === 0) touched[count++] = slot;
    frequency[slot] = (frequency[slot] as number) + amount;
  };
  for (let i = 0; i < holders; i++) {
    const before = previous[touched[i] as number] as number;
    const after = next[touched[i] as number] as number;
    lend(after, (own[i] as number) * lent.before);
    lend(next[after] as number, (own[i] as number) * lent.twoBefore);
    lend(before, (own[i] as number) * lent.after);
    lend(previous[before] as number, (own[i] as number) * lent.twoAfter);
  }
  for (let i = 0; i < count; i++) {
    const slot = touched[i] as number;
    const amount = frequency[slot] as number;
    keyword[slot] = (keyword[slot] as number) + (rarity * amount) / (amount + saturation);
    frequency[slot] = 0;
  }
}
