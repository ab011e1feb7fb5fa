import { contentWords } from "./analyse.ts";
import { detectLanguage } from "./languages.ts";
import { isStatement } from "./traits.ts";
import { wordsOf } from "./words.ts";

export interface Span {
  start: number;
  end: number;
}

/** A line break, or a closing mark that follows neither an initial nor a title. `Intl.Segmenter` varies with ICU. */
const sentenceEnd = /(?<!\b(?:\p{L}|Mrs?|Ms|Dr|St|vs)|^\s{0,9}\d{1,2}|[.!?…])[.!?…]+["'”’)]*(?=\s)|[。！？؟।]+|$/gmu;

export function sentencesOf(text: string): Span[] {
  const spans = [];
  let from = 0;
  for (const match of text.matchAll(sentenceEnd)) {
    const end = match.index + match[0].length;
    const start = end - text.slice(from, end).trimStart().length;
    if (start < end) spans.push({ start, end });
    from = end;
  }
  return spans;
}

const fenced = /^ *```[\s\S]*?(?:^ *```|$(?![\s\S]))/gm;
const inlineJson = /\{\s*"[^"\n]{1,80}"\s*:(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/g;
const logLine =
  /^\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[ T]\d|\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d:|(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERR(?:OR)?|FATAL)\b)|^\s+(?:at|File) /;

function isMachineLine(line: string): boolean {
  const symbols = line.match(/[=<>{}[\]()|\\/;:_"$#]/g)?.length ?? 0;
  return logLine.test(line) || (symbols > 3 && symbols * 7 > line.length && !/[?？]\s*$/.test(line));
}

/** The same text with its code, JSON and log lines blanked, so that offsets still hold. */
export function proseOf(text: string): string {
  const blank = (part: string) => "\n".repeat(part.length);
  return text
    .replace(fenced, blank)
    .replace(inlineJson, blank)
    .replace(/.+/g, (line) => (isMachineLine(line) ? blank(line) : line));
}

const refersBack = /\b(it|that|this|them|those|these)\b/i;
const mostStatements = 12;
/** Beyond this, a message is a pasted text and no longer what its writer says. */
const ownWords = 2500;

/** The sentences in which the writer of a message says something of themselves. */
export function statementsOf(message: string): Span[] {
  const text = proseOf(message.slice(0, ownWords));
  const { language } = detectLanguage(wordsOf(text));
  const statements = sentencesOf(text).filter(({ start, end }) => {
    const sentence = text.slice(start, end);
    const words = wordsOf(sentence);
    // "I'll give those a try" says nothing by itself.
    const empty = refersBack.test(sentence) && contentWords(sentence).length <= 3;
    return words.length > 2 && !empty && isStatement(sentence, words, language);
  });
  return statements.slice(0, mostStatements);
}
