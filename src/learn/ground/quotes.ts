import { z } from "zod";
import type { Quote } from "../../core/proposal.ts";
import { type Span, sentences, tokens } from "../language/words.ts";
import type { Passage } from "../passages.ts";

/** Words that a model says it copied, and the number of the message it says they are in. */
const citationShape = z.union([
  z.string().transform((text) => ({ n: undefined, text })),
  z.object({ n: z.coerce.number().optional().catch(undefined), text: z.string() }),
]);
export const citationsShape = z.union([z.array(citationShape), citationShape.transform((one) => [one])]);
export type Citation = { n?: number; text: string };

/** A quote that was found, with offsets in its passage. */
export interface Excerpt extends Span {
  passage: Passage;
}

const contextLength = 240;

export function textOf({ passage, start, end }: Excerpt): string {
  return passage.text.slice(start, end);
}

export function whole(passage: Passage): Excerpt {
  return { passage, start: 0, end: passage.text.length };
}

export function isUsers({ passage }: Excerpt): boolean {
  return passage.event.role === "user";
}

export function quotesOf(excerpts: Excerpt[]): Quote[] {
  const quotes = excerpts.map(({ passage, start, end }) => ({
    event: passage.event.key,
    start: passage.start + start,
    end: passage.start + end,
  }));
  return [...new Map(quotes.map((quote) => [Object.values(quote).join(), quote])).values()];
}

/** Finds words in a text, whatever their case, accents, spacing and punctuation. */
export function locate(wanted: string, text: string): Span | undefined {
  const needle = tokens(wanted);
  const words = tokens(text);
  const matchesAt = (index: number) => needle.every(({ form }, step) => words[index + step]?.form === form);
  const first = needle.length ? words.findIndex((_, index) => matchesAt(index)) : -1;
  const [from, to] = [words[first], words[first + needle.length - 1]];
  if (!from || !to) return undefined;
  const exact = text.indexOf(wanted.trim(), from.start - (needle[0]?.start ?? 0));
  return exact >= 0 && exact <= from.start
    ? { start: exact, end: exact + wanted.trim().length }
    : { start: from.start, end: to.end };
}

/** Finds every citation in the window, or gives undefined if one is not there. */
export function findExcerpts(citations: Citation[], window: Passage[]): Excerpt[] | undefined {
  const rank = (passage: Passage) => Number(passage.event.role === "user") * 2 + Number(passage.fresh);
  const likeliest = window.toReversed().sort((a, b) => rank(b) - rank(a));
  const found = citations.map(({ n = 0, text }) => {
    const parts = text.split(/\.{3}|…/).filter((part) => tokens(part).length > 0);
    for (const passage of [window[n - 1] ?? [], likeliest].flat()) {
      const spans = [locate(text, passage.text)];
      const pieces = spans[0] ? spans : parts.map((part) => locate(part, passage.text));
      if (pieces.length && pieces.every((span) => span !== undefined))
        return pieces.map((span) => ({ ...span, passage }));
    }
    return undefined;
  });
  return found.length && found.every((excerpts) => excerpts !== undefined) ? found.flat() : undefined;
}

/** The whole sentences that an excerpt touches: "a student" says little when cut from "I am not a student". */
export function widened(excerpt: Excerpt): Excerpt {
  const touched = sentences(excerpt.passage.text).filter(
    ({ start, end }) => start < excerpt.end && end > excerpt.start,
  );
  return { ...excerpt, start: touched[0]?.start ?? excerpt.start, end: touched.at(-1)?.end ?? excerpt.end };
}

/** The line of the conversation that shows a claim best. */
export function contextOf(excerpts: Excerpt[], claim: string): string | undefined {
  const wanted = new Set(tokens(claim).map(({ form }) => form));
  const lines = excerpts.map(widened).flatMap((excerpt) => {
    const text = textOf(excerpt);
    return sentences(text).map(({ start, end }) => {
      const line = text.slice(start, end);
      const hits = tokens(line).filter(({ form }) => wanted.has(form));
      return { line, at: hits.at(-1)?.end ?? 0, score: new Set(hits.map(({ form }) => form)).size };
    });
  });
  const [best] = lines.sort((a, b) => b.score - a.score);
  if (!best) return undefined;
  const from = Math.max(0, Math.min(best.at - contextLength * 0.75, best.line.length - contextLength));
  const to = from + contextLength;
  return `${from > 0 ? "…" : ""}${best.line.slice(from, to).toWellFormed()}${to < best.line.length ? "…" : ""}`;
}
