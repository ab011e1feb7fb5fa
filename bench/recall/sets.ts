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
  answer?: string;
  evidence: string[];
  category?: number | string;
  /** The messages that lead up to a follow-up. */
  before?: Turn[];
}

/** One conversation or corpus, which gets a scope of its own. */
export interface Item {
  id: string;
  turns: Turn[];
  questions: Question[];
  askedAt?: string;
}

/** What a system gives for one question: turns, each with as much of its text as was shown. */
export type Shown = { id: string; text: string; shortened?: boolean }[];

export interface Asking {
  /** The first ten hits. */
  search(): Promise<Shown>;
  context(maxTokens: number): Promise<Shown>;
}

/** A question's scores from 0 to 1, by the name of the measure. */
type Measure = (question: Question, ask: Asking) => Promise<Record<string, number>>;

const found = ({ evidence }: Question, shown: Shown) => evidence.filter((id) => shown.some((each) => each.id === id));
const share = (question: Question, shown: Shown) => found(question, shown).length / question.evidence.length;

const paragraphs: Measure = async (question, ask) => {
  const top = await ask.search();
  return Object.fromEntries([1, 5, 10].map((k) => [`@${k}`, share(question, top.slice(0, k))]));
};

const quiz: Measure = async (question, ask) => {
  // A turn that was cut short may have lost the evidence, so it does not count.
  const whole = (await ask.context(2000)).filter(({ shortened }) => !shortened);
  return { ...(await paragraphs(question, ask)), "in 2,000 tokens": share(question, whole) };
};

/** Words of four letters or more, cut to five. */
const roughWords = (text: string) =>
  new Set(
    text
      .toLowerCase()
      .match(/[a-z]{4,}/g)
      ?.map((word) => word.slice(0, 5)),
  );

/** The evidence must be shown with at least half of the words that it shares with the preference. */
const preferences =
  (turns: Turn[]): Measure =>
  async ({ evidence: [id], answer }, ask) => {
    const said = roughWords(turns.find((turn) => turn.id === id).text);
    const needed = [...roughWords(answer)].filter((word) => said.has(word));
    const within = async (tokens: number) => {
      const lines = (await ask.context(tokens)).filter((each) => each.id === id);
      const shown = roughWords(lines.map(({ text }) => text).join(" "));
      return Number(lines.length > 0 && 2 * needed.filter((word) => shown.has(word)).length >= needed.length);
    };
    return { "in 1,000 tokens": await within(1000), "in 300 tokens": await within(300) };
  };

const longChats: Measure = async (question, ask) => ({ "in 1,000 tokens": share(question, await ask.context(1000)) });

const times: Measure = async (question, ask) => ({
  [question.category]: found(question, await ask.search()).length / Math.min(10, question.evidence.length),
});

export const measures: Record<string, (item: Item) => Measure> = {
  prefeval: ({ turns }) => preferences(turns),
  beam: () => longChats,
  temporal: () => times,
  locomo: () => quiz,
  realtalk: () => quiz,
  "tydiqa-id": () => paragraphs,
  "fquad-fr": () => paragraphs,
};

/** `tuning` is every third item from the first, and `held-out` is the rest. */
export function readItems(set: string, part: string, folder?: string): Item[] {
  return readDataSet(set, folder)
    .items.filter((_, i) => part === "all" || (i % 3 === 0) === (part === "tuning"))
    .map((item) => ({ ...item, questions: item.questions.filter((question) => question.scored) }));
}

export function textOf({ text, caption }: Turn): string {
  return caption ? `${text} [photo: ${caption}]` : text;
}

export const roleOf = ({ speaker }: Turn) => (speaker === "user" || speaker === "assistant" ? speaker : undefined);

/** Only a dated turn is part of a conversation. A paragraph is recorded on its own. */
export function eventOf(turn: Turn) {
  const { id, speaker, session, time } = turn;
  const who = roleOf(turn) ? { role: roleOf(turn) } : { speaker };
  return { id, text: textOf(turn), ...(time && { ...who, time, session: String(session) }) };
}
