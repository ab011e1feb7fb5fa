import { dataUrlSpans } from "../core/data-url.ts";
import type { SourceEvent } from "../core/proposal.ts";
import { recalledSpans } from "../core/recalled.ts";
import { countTokens } from "../core/tokens.ts";
import type { Span } from "./language/words.ts";

/** A stretch of one event's text, as a model is shown it. */
export interface Passage {
  event: SourceEvent;
  /** Where `text` begins in the event's text. */
  start: number;
  text: string;
  /** False for what was learned before, and is shown only so that the rest makes sense. */
  fresh: boolean;
}

/** What a passage costs in a prompt beyond its text: its number, role and date. */
const framingTokens = 18;
const overlapChars = 60;

export function isSpeech({ type, role }: SourceEvent): boolean {
  return (type === "message" || type === "decision") && (role === "user" || role === "assistant");
}

export const isCall = ({ event }: Passage) => event.type === "tool_call" && event.role !== "tool";

/** The events' own words, without the recalled blocks inside them, and with a placeholder for each data URL. */
export function passagesOf(events: SourceEvent[], fresh = true): Passage[] {
  return events.flatMap((event) => {
    const { text } = event;
    const gaps: (Span & { placeholder?: string })[] = [...recalledSpans(text), ...dataUrlSpans(text)];
    const passages: Passage[] = [];
    let from = 0;
    for (const { start, end, placeholder } of gaps.sort((a, b) => a.start - b.start)) {
      if (start >= from) passages.push(...slice({ event, start: 0, text, fresh }, { start: from, end: start }));
      if (start >= from && placeholder) passages.push({ event, start, text: placeholder, fresh });
      from = Math.max(from, end);
    }
    return [...passages, ...slice({ event, start: 0, text, fresh }, { start: from, end: text.length })];
  });
}

/** A part of a passage, trimmed; none if it is blank. */
export function slice(passage: Passage, { start, end }: Span): Passage[] {
  const raw = passage.text.slice(start, end);
  const text = raw.trim();
  return text ? [{ ...passage, text, start: passage.start + start + raw.length - raw.trimStart().length }] : [];
}

export function costOf(passages: Passage[]): number {
  return passages.reduce(
    (sum, { text, event }) => sum + countTokens(JSON.stringify(text) + (event.speaker ?? "")) + framingTokens,
    0,
  );
}

/** Cuts a passage at sentences where it can. A cut inside a sentence overlaps, so that no phrase is lost in it. */
function cut(passage: Passage, budget: number): Passage[] {
  const { text } = passage;
  const pieces: Passage[] = [];
  for (let start = 0; start < text.length; ) {
    let length = Math.min(text.length - start, budget * 5);
    while (length > 16 && costOf(slice(passage, { start, end: start + length })) > budget)
      length = Math.floor(length * 0.8);
    let end = start + length;
    let next = end;
    if (end < text.length) {
      const half = start + Math.floor(length / 2);
      const lastBreak = (pattern: RegExp, to: number) =>
        [...text.slice(half, to).matchAll(pattern)].map((match) => half + match.index + 1).at(-1);
      const whole = (at: number) => (/[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at);
      const sentence = lastBreak(/[.!?](?=\s)|[。！？\n]/g, end);
      end = sentence ?? lastBreak(/\s/g, end) ?? whole(end);
      next = sentence ?? lastBreak(/\s/g, end - overlapChars) ?? whole(Math.max(half, end - overlapChars));
    }
    pieces.push(...slice(passage, { start, end }));
    start = next;
  }
  return pieces;
}

/** Packs passages into windows of `budget` tokens. Each opens with the turns just before it, where they fit. */
export function windowsOf(passages: Passage[], budget: number, turnsBefore = 4): Passage[][] {
  const pieces = passages.flatMap((passage) => cut(passage, budget));
  const costs = pieces.map((piece) => costOf([piece]));
  const windows: Passage[][] = [];
  for (let first = pieces.findIndex((piece) => piece.fresh); first >= 0 && first < pieces.length; ) {
    let [from, to, used] = [first, first + 1, costs[first] ?? 0];
    const fits = (index: number, limit: number) => used + (costs[index] ?? Infinity) <= limit;
    // The turn just before comes first: without it, "yes, that one" means nothing.
    const answers = turnsBefore > 0 && pieces[first - 1]?.event !== pieces[first]?.event;
    if (answers && fits(from - 1, budget)) used += costs[--from] ?? 0;
    while (fits(to, budget)) used += costs[to++] ?? 0;
    while (first - from < turnsBefore && fits(from - 1, budget)) used += costs[--from] ?? 0;
    windows.push(pieces.slice(from, to).map((piece, index) => ({ ...piece, fresh: from + index >= first })));
    first = to;
  }
  return windows;
}
