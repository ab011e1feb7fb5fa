import type { Rejection } from "../core/memory.ts";
import type { Asker } from "./ask.ts";
import type { Findings } from "./ground/findings.ts";
import type { FieldState } from "./ground/profile.ts";
import type { Excerpt } from "./ground/quotes.ts";
import type { LearnInput } from "./input.ts";
import type { Passage } from "./passages.ts";
import type { Answer, Question } from "./prompts/consolidate.ts";

export interface Point {
  text: string;
  /** None for a point that is carried forward. */
  excerpts: Excerpt[];
}

export interface Outline {
  title: { name: string; when: string } | undefined;
  steps: { text: string; call: Passage }[];
  rejected: Rejection[];
}

/** The steps that depend on what a model can do. `general/` trusts it to read, and `small/` leans on rules. */
export interface Learner {
  /** Recorded with each claim. */
  versions: { summary: string; procedure: string };
  /** The most tokens of conversation that one call reads. */
  window: number;
  /** Whether it is asked if two tasks are the same. A wrong yes would overwrite the steps of another task. */
  comparesTasks: boolean;
  extract(input: LearnInput, passages: Passage[], fields: FieldState[]): Promise<Findings>;
  judge(asker: Asker, questions: Question[]): Promise<Answer[]>;
  findPoints(asker: Asker, window: Passage[]): Promise<{ points: Point[]; rejected: Rejection[] }>;
  choosePoints(asker: Asker, points: Point[], most: number): Promise<Point[]>;
  outline(asker: Asker, passages: Passage[], room: number): Promise<Outline>;
}
