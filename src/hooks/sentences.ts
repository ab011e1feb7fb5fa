/** The sentences of a message, without its code blocks and quotations. */
export function sentencesOf(text: string): string[] {
  return text
    .replace(/```[\s\S]*?(?:```|(?![\s\S]))|^[ \t]*>.*$/gm, "\n")
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export const isQuestion = (sentence: string) => /[?？]$/.test(sentence);

const order =
  /^(?:(?:please|now|then|also|and|ok|okay),? )*(?:add|build|bump|change|check|clean|commit|create|delete|deploy|explain|find|fix|get|implement|install|make|move|push|refactor|remove|rename|review|rework|run|set up|show|update|upgrade|write) (?!sure\b)/i;

/** A question, or an order in English for one piece of work. It was about its own session, and states nothing. */
export const isRequest = (sentence: string) =>
  isQuestion(sentence) || (order.test(sentence) && !/\b(?:always|never|because|only|not|instead)\b/i.test(sentence));
