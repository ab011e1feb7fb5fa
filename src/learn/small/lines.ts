import { type Asker, ask, type Prompt } from "../ask.ts";
import { type Excerpt, textOf, whole } from "../ground/quotes.ts";
import { type Lexicon, lexicons } from "../language/lexicon.ts";
import { languageOf, readWords, sentences, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { translatePrompt } from "../prompts/small.ts";
import { readReply } from "../reply.ts";
import { acceptanceOf, WordForWord } from "./word-for-word.ts";

/** A sentence that the user said or accepted in the new turns. */
export interface Line {
  text: string;
  language: Lexicon;
  words: Word[];
  /** Whether it is the assistant's. */
  offered: boolean;
  /** The assistant's question that it answers. */
  question: string;
  evidence: WordForWord;
  /** The model's translation, once it has been asked for. */
  english?: string;
}

/** A small model is slow to read a longer line, or more tokens in one call, and loses the thread. */
export const smallWindow = 700;
export const longestLine = 300;

/** The model's translation of a user's line, unless it is English already. */
export async function inEnglish(asker: Asker, line: Line): Promise<string | undefined> {
  if (line.language === lexicons.en || line.offered || line.text.length > longestLine) return undefined;
  line.english ??= String(
    readReply(await ask(asker, translatePrompt(oneLine(line.text)), 150), ["english"]).english ?? "",
  );
  return line.english;
}

/** In the order said. */
export function linesOf(window: Passage[]): Line[] {
  return window.flatMap((passage, index) => {
    const offered = passage.event.role !== "user";
    const answer = offered ? acceptanceOf(passage, window) : passage;
    if (!answer?.fresh) return [];
    const before = window[index - 1];
    const asked =
      !offered && before?.event.role === "assistant"
        ? sentencesOf(before)
            .map(textOf)
            .filter((text) => text.endsWith("?"))
        : [];
    const language = languageOf(passage.text);
    return sentencesOf(passage).map((sentence) => ({
      text: textOf(sentence),
      language,
      words: readWords(textOf(sentence), language),
      offered,
      question: asked.join(" "),
      evidence: new WordForWord(offered ? [sentence, whole(answer)] : [sentence], window),
    }));
  });
}

function sentencesOf(passage: Passage): Excerpt[] {
  return sentences(passage.text).map((span) => ({ ...span, passage }));
}

export async function saysYes(asker: Asker, prompt: Prompt): Promise<boolean> {
  const { answer } = readReply(await ask(asker, prompt, 20), ["answer"]);
  return answer === true || /^yes/i.test(String(answer));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

/** One line a turn, so that a line break in a message cannot pass for another speaker. */
export function transcript(window: Passage[]): string[] {
  return window.map(
    ({ event, text }) =>
      `${oneLine(event.speaker ?? (event.role === "user" ? "User" : "Assistant"))}: ${oneLine(text)}`,
  );
}
