import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Note } from "../core/notes.ts";
import { withoutRecalled } from "../core/recalled.ts";
import { comparable } from "../core/text.ts";
import { isQuestion, ownSentences } from "./sentences.ts";

const messagesRead = 1000;
const mostConventions = 10;
const longestSentence = 240;
/** A longer prompt is mostly pasted text, whose rules are not the user's. */
const longestPrompt = 2000;

const lead = "(?:^|[:,;] |- )(?:(?:please|and|also|but|oh|no|btw|fyi),? )*";
const here = "(?:in|for) (?:this|our) (?:repo(?:sitory)?|project|code ?base|team)";
const lasting = new RegExp(
  [
    String.raw`${lead}(?:always|never(?! ?mind| seen| heard| had| got))\s+\S`,
    String.raw`${lead}(?:remember(?: that|[:,])|(?:house |team )?(?:rule|convention)s?:|${here},? (?:we|use|always|never|all|every)\b)`,
    String.raw`\b(?:we|you (?:must|should)) (?:always|never)\b(?! (?:get|got|see|saw|seem|had|finished))`,
    String.raw`\bwe (?:only |don['’]t |do not |no longer |now )?(?:use|prefer|keep|store|write|name|indent|deploy)\b`,
    String.raw`\bwe(?:['’]ve| have)? (?:switched|moved|migrated) (?:from|to)\b`,
    String.raw`\b(?:from now on|going forward|our (?:convention|rule|policy) is|(?:must|should) (?:always|never)|don['’]t ever)\b`,
    String.raw`${lead}(?:use|prefer|don['’]t use|do not use) .* (?:${here}|here|everywhere)\b|${lead}prefer .* over\b`,
    String.raw`\b(?:this|our) (?:repo(?:sitory)?|project|code ?base|team) (?:always |never |only )?(?:uses|requires)\b`,
    String.raw`\b(?:by convention|the convention (?:here )?is|make sure (?:to|you) (?:always|never))\b`,
  ].join("|"),
  "i",
);

/** The sentences of a prompt that are worded, in English, as a lasting convention. */
export function conventionsIn(prompt: string): string[] {
  if (prompt.length > longestPrompt) return [];
  return ownSentences(prompt).filter(
    (sentence) => sentence.length <= longestSentence && !isQuestion(sentence) && lasting.test(sentence),
  );
}

/**
 * Stands in for standing rules where no model marks them. The sentences are quoted from the events each time, so
 * they go when those are erased. Oldest first.
 */
export async function statedConventions(project: ScopedMemory): Promise<Note[]> {
  const { items } = await project.events.list({ types: ["message"], limit: messagesRead });
  const newestFirst = new Map<string, Note>();
  for (const { id, role, text, time } of items) {
    for (const sentence of role === "user" ? conventionsIn(withoutRecalled(text)).reverse() : []) {
      const key = comparable(sentence);
      if (!newestFirst.has(key)) newestFirst.set(key, { id, label: time.slice(0, 10), text: sentence });
    }
  }
  return [...newestFirst.values()].slice(0, mostConventions).reverse();
}
