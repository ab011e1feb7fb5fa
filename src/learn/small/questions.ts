import { type Asker, ask, type Prompt } from "../ask.ts";
import { contentWords, languageOf } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { readReply } from "../reply.ts";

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

export function isSmallTalk(text: string): boolean {
  const language = languageOf(text);
  return contentWords(text, language).every(({ form }) => language.chatter.has(form));
}
