import { readDataSet } from "../support/data.ts";

export interface Turn {
  id: string;
  text: string;
  speaker?: string;
  session?: number;
  time?: string;
  caption?: string;
}

export interface Question {
  text: string;
  evidence: string[];
  category?: number;
}

/** One conversation or corpus, which gets a scope of its own. */
export interface Item {
  id: string;
  turns: Turn[];
  questions: Question[];
}

export const setNames = ["locomo", "realtalk", "tydiqa-id", "fquad-fr"];

export function readItems(set: string, folder?: string): Item[] {
  return readDataSet(set, folder).items.map((item) => ({
    ...item,
    questions: item.questions.filter((question) => question.scored),
  }));
}

export function textOf({ text, caption }: Turn): string {
  return caption ? `${text} [photo: ${caption}]` : text;
}

/** Only a dated turn is part of a conversation. A paragraph is recorded on its own. */
export function eventOf(turn: Turn) {
  const { id, speaker, session, time } = turn;
  return { id, text: textOf(turn), ...(time && { speaker, time, session: String(session) }) };
}

/** The share of a question's evidence that is among these turns. */
export function share({ evidence }: Question, ids: string[]): number {
  return evidence.filter((id) => ids.includes(id)).length / evidence.length;
}
