import { z } from "zod";
import { withPlaceholders } from "../core/data-url.ts";
import { roleShape } from "../core/event.ts";
import { limits } from "../core/limits.ts";
import { withoutRecalled } from "../core/recalled.ts";
import { storable } from "../core/text.ts";
import { contentWords } from "./text/analyse.ts";
import { proseOf, sentencesOf } from "./text/sentences.ts";

const messageShape = z.object({ role: roleShape, text: z.string().overwrite(storable) });
export type Message = z.infer<typeof messageShape>;

export const queryShape = z.union(
  [z.string().max(limits.queryLength).overwrite(storable), z.array(messageShape).max(limits.pageSize)],
  { error: `expected a text of at most ${limits.queryLength} characters, or a list of { role, text }` },
);

/** What a search looks for. */
export interface Query {
  /** The request itself. */
  text: string;
  /** What came with it: pasted text, then earlier messages. It counts for more when the request says little. */
  background?: { text: string; weight: number };
  /** The user's message before this one. */
  previous?: string;
}

const earlierMessages = 3;
const longestRequest = 600;

/** The messages that make the query: the user's latest with any replies to it, and the few before it. */
export function lastMessages(query: string | Message[]): Message[] {
  const all = typeof query === "string" ? [{ role: "user" as const, text: query }] : query;
  const spoken = all.filter(({ role, text }) => (role === "user" || role === "assistant") && text.trim());
  const latest = spoken.findLastIndex(({ role }) => role === "user");
  const kept = spoken.slice(Math.max(0, latest - earlierMessages), latest < 0 ? undefined : latest + 2).slice(-5);
  return kept.map(({ role, text }) => ({ role, text: ends(shownText(text), limits.queryLength) }));
}

/** The end of the conversation from the user's latest message on, with tools' results, in which to look for an error. */
export function newestVerbatim(messages: Message[]): string {
  const latest = Math.max(
    0,
    messages.findLastIndex(({ role }) => role === "user"),
  );
  return messages
    .slice(latest)
    .slice(-3)
    .map(({ text }) => withoutRecalled(text).slice(-limits.queryLength))
    .join("\n");
}

/** A stored text as it is indexed and shown. */
export function shownText(text: string): string {
  const own = withoutRecalled(text);
  return own.includes(";base64,") ? withPlaceholders(own) : own;
}

/** `usual` are other messages of the user's, which show what header all of them carry. */
export function readQuery(messages: Message[], usual: string[] = []): Query {
  const lastOwn = messages.findLastIndex(({ role }) => role === "user");
  const at = lastOwn < 0 ? messages.length - 1 : lastOwn;
  const latest = messages[at]?.text ?? "";
  const earlier = messages.toSpliced(at, 1).reverse();
  const own = [...earlier.flatMap(({ role, text }) => (role === "user" ? text : [])), ...usual];
  const withoutHeader = headerRemover(
    latest,
    own.filter((text) => text !== latest),
  );
  const { request, pasted } = splitPasted(withoutHeader(latest));
  const said = earlier.map(({ role, text }) =>
    ends(squeezed(proseOf(withoutHeader(text))), role === "user" ? 400 : 240),
  );
  const before = earlier.findIndex(({ role }) => role === "user");
  const previous = said[before];
  // "Yes, go ahead" asks for what the message before it did, and for what was then proposed.
  if (previous && !pasted && subjectWords(request).length === 0) {
    const proposed = said.toSpliced(before, 1).join("\n").trim();
    return { text: previous, ...(proposed && { background: { text: proposed, weight: 0.9 } }) };
  }
  const background = [ends(pasted, 1000), ...said].filter(Boolean).join("\n");
  return {
    text: request,
    previous,
    ...(background && { background: { text: background, weight: backgroundWeight(request) } }),
  };
}

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();

function ends(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length / 2 - 1)}\n${text.slice(-length / 2)}`.toWellFormed();
}

/** Drops the opening and the lines that this message shares with at least two others, and with most of them. */
function headerRemover(latest: string, others: string[]): (text: string) => string {
  // A header may hold a time or a number that changes.
  const shape = (text: string) => text.replace(/\d+/g, "0");
  const shapes = others.map((text) => shape(text.slice(0, 2000)));
  const isUsual = (test: (text: string) => boolean) => shapes.filter(test).length >= Math.max(2, others.length * 0.6);
  const openings = Array.from(latest.slice(0, 1000).matchAll(/[\]})>|:.]\s/g), ({ index }) =>
    shape(latest.slice(0, index + 1)),
  );
  const opening = openings.findLast((start) => start.length > 10 && isUsual((text) => text.startsWith(start))) ?? "";
  const lines = latest
    .split("\n", 50)
    .filter((line) => line.length > 8 && line.length < 2000)
    .map(shape)
    .filter((line) => isUsual((text) => text.includes(line)));
  const source = (part: string) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("0", String.raw`\d+`);
  const patterns = [...(opening ? [`^${source(opening)}`] : []), ...lines.map(source)].map((each) => new RegExp(each));
  return (text) => {
    const rest = patterns.reduce((rest, pattern) => rest.replace(pattern, ""), text);
    return rest.trim() ? rest : text;
  };
}

/** Parts what the user wrote from the code, logs or long text that they pasted with it. JSON before it is a header. */
function splitPasted(message: string): { request: string; pasted: string } {
  const prose = proseOf(message);
  if (!/\p{L}/u.test(prose)) return { request: message, pasted: "" };
  let spans = sentencesOf(prose);
  if (squeezed(prose).length > longestRequest || spans.length > 8) {
    const outer = spans.filter((_, i) => i < 2 || i >= spans.length - 3);
    const questions = outer.filter(({ end }) => /[?？؟]/.test(prose.charAt(end - 1)));
    spans = questions.length > 0 ? questions : outer;
  } else if (prose === message) return { request: message, pasted: "" };
  const rest = spans.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), message);
  return {
    request: spans.map(({ start, end }) => message.slice(start, end)).join(" "),
    pasted: rest.replace(/^\s*\{\s*"[\s\S]*\}/, "").trim(),
  };
}

const assent =
  /^(yes|yeah|yep|ok|okay|sure|please|thanks?|go|ahead|sounds|good|great|fine|perfect|right|one|let|oui|merci|iya|oke)$/;
const refersBack = /\b(it|that|this|them|those|there|he|she|him|her|they|instead|(what|how) about)\b/i;

/** The words of a request that say what it is about. */
export function subjectWords(request: string): string[] {
  return contentWords(request).filter((word) => !assent.test(word));
}

/** False for an empty query, and for one that only thanks or agrees. */
export function hasSubject({ text, background }: Query): boolean {
  return background !== undefined || subjectWords(text).length > 0;
}

function backgroundWeight(request: string): number {
  const words = subjectWords(request).length - (refersBack.test(request) ? 2 : 0);
  return words <= 1 ? 1 : words === 2 ? 0.5 : 0.25;
}

const aboutThePast = new RegExp(
  String.raw`\b(used? to|previous(ly)?|former(ly)?|originally|at first|in the past|history|my (old|last)|` +
    String.raw`(did|was|were|had|have|has)\b.{0,60}\b(before|earlier|ever|changed?)|` +
    String.raw`auparavant|autrefois|ancien(ne)?|früher|vorher|damals|anterior(mente)?|antes\?|dulu|sebelumnya|vroeger|prima\?|avant ?\?)` +
    "|раньше|прежн|раніше|以前|之前|예전|سابق",
  "iu",
);

/** Whether a request asks how things were, so that what is no longer true belongs in the answer. */
export function asksAboutThePast(request: string): boolean {
  return aboutThePast.test(request);
}
