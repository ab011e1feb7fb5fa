import type { EntryKind } from "./record.ts";

/** What a score is the sum of. docs/recall.md says what each part means. */
export type Parts = Record<string, number>;

export interface Candidate {
  /** The index of its shelf in the list that was ranked. */
  shelf: number;
  entryPk: number;
  kind: EntryKind;
  /** Its key in its own table. */
  pk: number;
  score: number;
  parts: Parts;
  /** The share of the query's words, weighted by rarity, that its own text holds. */
  coverage: number;
  /** Its own cosine with the query, when both have a vector. */
  similarity: number | undefined;
  /** How much `parts.meaning` moves with `similarity`. */
  slope: number;
  /** How many vectors it was ranked among. */
  among: number;
  /** Where its nearest window lies in its text, from 0 to 1. */
  focus?: number;
}

/** Of two that tie, the newer comes first. */
export const byScore = (a: Candidate, b: Candidate) => b.score - a.score || b.entryPk - a.entryPk;

export function addPart(candidate: Candidate, name: string, points: number): void {
  candidate.parts[name] = (candidate.parts[name] ?? 0) + points;
  candidate.score += points;
}

/** Puts a candidate's exact cosine in place of the int8 one. */
export function setSimilarity(candidate: Candidate, similarity: number): void {
  addPart(candidate, "meaning", candidate.slope * (similarity - (candidate.similarity ?? similarity)));
  candidate.similarity = similarity;
}
