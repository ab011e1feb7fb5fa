import { proseOf, sentencesOf } from "../recall/text/sentences.ts";

/** The writer's own sentences, without code, logs and quotations. */
export function ownSentences(text: string): string[] {
  const prose = proseOf(text).replace(/^[ \t]*>.*$/gm, "");
  return sentencesOf(prose).map(({ start, end }) => prose.slice(start, end).trim());
}

export const isQuestion = (sentence: string) => /[?？]$/.test(sentence);

const order =
  /^(?:(?:please|now|then|also|and|ok|okay),? )*(?:add|build|bump|change|check|clean|commit|create|delete|deploy|explain|find|fix|get|implement|install|make|move|push|refactor|remove|rename|review|rework|run|set up|show|update|upgrade|write) (?!sure\b)/i;

/** A question, or an order in English for one piece of work. It was about its own session, and states nothing. */
export const isRequest = (sentence: string) =>
  isQuestion(sentence) || (order.test(sentence) && !/\b(?:always|never|because|only|not|instead)\b/i.test(sentence));
