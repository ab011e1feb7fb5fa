/** The sentences of a message, without its code blocks and quotations. */
export function sentencesOf(text: string): string[] {
  return text
    .replace(/```[\s\S]*?(?:```|(?![\s\S]))|^[ \t]*>.*$/gm, "\n")
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export const isQuestion = (sentence: string) => /[?？]$/.test(sentence);
