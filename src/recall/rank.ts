import { Best } from "./best.ts";
import { type Filter, markSlots, standing } from "./filter.ts";
import { scoreKeywords } from "./keywords.ts";
import { type EntryKind, entryKinds } from "./record.ts";
import { blankSheets, type Sheet } from "./sheet.ts";
import type { Shelf } from "./shelf.ts";
import type { AnalysedQuery } from "./text/analyse.ts";
import { noCosine } from "./vectors/rows.ts";

export interface RankRequest {
  query: AnalysedQuery;
  vector: Float32Array | undefined;
  filter: Filter;
  minSimilarity: number | undefined;
  cosineOnly: boolean;
  now: number;
  count: number;
}

export interface Candidate {
  /** The index of its shelf in the list that was ranked. */
  shelf: number;
  entryPk: number;
  kind: EntryKind;
  /** Its key in its own table. */
  pk: number;
  /** `(keyword + meaning) * boost`. */
  score: number;
  keyword: number;
  meaning: number;
  boost: number;
  /** The parts of `boost` that are not 1, and later adjustments, by name. */
  factors: Record<string, number>;
  /** The share of the query's words, weighted by rarity, that its own text holds. */
  coverage: number;
  /** Its own cosine with the query, when both have a vector. */
  similarity: number | undefined;
  /** How much `meaning` moves with `similarity`. */
  slope: number;
  /** Where its nearest window lies in its text, from 0 to 1. */
  focus?: number;
  reranker?: number;
}

/** More than an int8 cosine can be off by. */
const cosineError = 0.02;

export const byScore = (a: Candidate, b: Candidate) => b.score - a.score || b.entryPk - a.entryPk;

export function rankShelves(shelves: readonly Shelf[], request: RankRequest): Candidate[] {
  const { query, vector, minSimilarity = noCosine } = request;
  const sheets = blankSheets(shelves);
  for (const { shelf, marks, cosine } of sheets) {
    markSlots(shelf, request.filter, request.now, marks);
    cosine.fill(noCosine);
    if (vector) shelf.vectors?.scan(vector, cosine);
  }
  const allRarities = scoreKeywords(sheets, request.cosineOnly ? [] : [...query.words, ...query.dates]);
  let top = 0;
  for (const sheet of sheets) top = Math.max(top, topKeyword(sheet));
  const best = new Best<Candidate>(request.count, byScore);
  sheets.forEach(({ shelf, marks, keyword: keywords, cosine: cosines, covered }, index) => {
    for (let slot = shelf.size - 1; slot > 0; slot--) {
      if (marks[slot] !== standing.eligible) continue;
      const cosine = cosines[slot] as number;
      const keyword = top > 0 ? (0.6 * (keywords[slot] as number)) / top : 0;
      if (cosine === noCosine ? keyword === 0 : cosine < minSimilarity - cosineError) continue;
      const meaning = cosine === noCosine ? 0 : 0.4 * cosine;
      const boost = shelf.weight[slot] as number;
      const score = (keyword + meaning) * boost;
      if (score < best.floor) continue;
      best.offer({
        shelf: index,
        entryPk: shelf.entryPk[slot] as number,
        kind: entryKinds[Math.log2(shelf.kindBit[slot] as number)] as EntryKind,
        pk: shelf.sourcePk[slot] as number,
        score,
        keyword,
        meaning,
        boost,
        factors: {},
        coverage: (covered[slot] as number) / allRarities || 0,
        similarity: cosine === noCosine ? undefined : cosine,
        slope: 0.4,
      });
    }
  });
  return best.sorted();
}

function topKeyword({ keyword, marks }: Sheet): number {
  let top = 0;
  for (let slot = 1; slot < marks.length; slot++) {
    if (marks[slot] === standing.eligible && (keyword[slot] as number) > top) top = keyword[slot] as number;
  }
  return top;
}

/** The same candidate with its exact cosine in place of the int8 one. */
export function withSimilarity(candidate: Candidate, similarity: number, focus: number): Candidate {
  const meaning = candidate.meaning + candidate.slope * (similarity - (candidate.similarity ?? similarity));
  return { ...candidate, similarity, focus, meaning, score: (candidate.keyword + meaning) * candidate.boost };
}
