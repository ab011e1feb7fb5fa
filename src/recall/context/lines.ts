import { z } from "zod";
import { present } from "../../core/json.ts";
import { contextTag } from "../../core/recalled.ts";
import { formatTime } from "../../core/time.ts";
import { type Found, type Hit, hitResult } from "../hit.ts";
import type { Headings } from "./headings.ts";

/** In the order they are shown. */
export const sectionNames = [
  "standing",
  "profile",
  "entities",
  "procedures",
  "documents",
  "facts",
  "relevant",
  "recent",
] as const;
export type Section = (typeof sectionNames)[number];

const contextItemResult = hitResult
  .omit({ explanation: true })
  .partial({ time: true, score: true, metadata: true })
  .extend({
    section: z.enum(sectionNames),
    /** `text` is only a part: what fitted, or what is still true. */
    shortened: z.literal(true).optional(),
  });

/** One line of a context. A profile field's `id` is its schema's, and an entity's line has the entity's. */
export type ContextItem = z.infer<typeof contextItemResult>;

export const contextResult = z.object({
  /** Both parts, to put in a prompt. Empty when there is nothing to say. */
  text: z.string(),
  /** The standing facts and the profile, for the end of the system prompt. It changes only when they do. */
  standing: z.string(),
  /** Today's date, what bears on the query and the latest turns, to go with the newest message. */
  recalled: z.string(),
  /** What each line came from, in order. */
  items: z.array(contextItemResult),
  /** The length of `text` in `o200k_base` tokens. Never more than `maxTokens`. */
  tokens: z.int(),
});

/** What an agent should know for its next turn. */
export type Context = z.infer<typeof contextResult>;

export interface Line {
  /** Lines with one key are one thing, which is shown once. */
  key: string;
  /** What stands before the text, such as its date and speaker. */
  label: string;
  item: Omit<ContextItem, "section">;
  /** Events are shown in the order they were said, after the lines that have none. */
  order?: [time: number, sequence: number];
  /** Where in a long text its meaning is nearest the query's, from 0 to 1. */
  focus?: number;
  /** The statements that stand for a turn until there is room for all of it. */
  brief?(): string | undefined;
  /** It is near the query without bearing on it plainly, so it waits until the facts have had their room. */
  weak?: boolean;
  /** It holds few of the query's words, so a short part of it says as much as a long one. */
  byMeaning?: boolean;
  found?: Found;
}

/** The user's present, by which dates are worded. */
export interface Wording {
  headings: Headings;
  /** As `YYYY-MM-DD`. */
  today: string;
  utcOffset: number;
}

export const keyOf = ({ hit, pk }: Found) => `${hit.kind} ${pk}`;

export function lineOf(found: Found, wording: Wording): Line {
  const { hit, sequence, outcomes } = found;
  const { score, ...rest } = hit;
  const line = { found, key: keyOf(found), item: { ...rest, ...present({ score: score || undefined }) } };
  const { headings } = wording;
  if (outcomes) {
    const tries = outcomes.successes + outcomes.failures;
    return { ...line, label: tries > 0 ? `[${headings.worked} ${outcomes.successes}/${tries}]` : "" };
  }
  if (hit.kind === "document") {
    return { ...line, label: `[${[hit.title ?? hit.id, hit.heading].filter(Boolean).join(" > ")}]` };
  }
  if (hit.kind !== "event") return { ...line, label: `[${datesOf(hit, wording).join(", ")}]` };
  const date = `[${hit.time.slice(0, 10)}${hit.outdated ? `, ${headings.outdated}` : ""}]`;
  const who = `${hit.speaker ?? hit.role}${hit.type === "message" ? "" : ` (${hit.type})`}`;
  return { ...line, label: `${date} ${who}:`, order: [Date.parse(hit.time), sequence] };
}

const relativeTime = /\b(tonight|tomorrow|ago|(last|next|this) (week|month|year)|(years?|months?) old|\w+day)\b/i;

/** A fact that is shown for no particular reason has only the dates that its words need. */
export function briefLineOf(found: Found, wording: Wording): Line {
  const line = lineOf(found, wording);
  const { text, standing } = found.hit;
  if (relativeTime.test(text.replace(/birthday|holiday/gi, "")) && !standing) return line;
  const isPlain = (date: string) =>
    !date.startsWith(wording.headings.wasPlanned) && text.includes(date.slice(date.lastIndexOf(" ") + 1));
  const dates = datesOf(found.hit, wording)
    .slice(1)
    .filter((date) => !isPlain(date));
  return { ...line, label: dates.length > 0 ? `[${dates.join(", ")}]` : "" };
}

/** Whether a day, month or year is over. */
export const hasPassed = (date: string | undefined, today: string) =>
  date !== undefined && date < today.slice(0, date.length);

/** Each date of a memory, with the word for what it is the date of. */
function datesOf({ time, happenedOn, endsOn, outdated }: Hit, { headings, today, utcOffset }: Wording): string[] {
  const said = formatTime(Date.parse(time), utcOffset).slice(0, 10);
  const dates = [`${headings.said} ${said}`];
  if (happenedOn) {
    const wasAhead = happenedOn > said;
    const word =
      !hasPassed(happenedOn, today) && (wasAhead || happenedOn === today)
        ? headings.happens
        : wasAhead
          ? headings.wasPlanned
          : headings.happened;
    dates.push(`${word} ${happenedOn}`);
  }
  if (endsOn) dates.push(`${headings.until} ${endsOn}`);
  return outdated ? [...dates, headings.outdated] : dates;
}

const ownTag = new RegExp(String.raw`<(?=[\s/]*${contextTag}|\|)`, "gi");

/** Stored text on one line. It cannot close the block, nor hold a model's control token such as `<|im_start|>`. */
export function oneLine(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(ownTag, "&lt;")
    .trim();
}

const code = /^ *```|^(?: {2,}|\t)[^\s\d*-]|[{};]$/m;
const paragraphs = /\n\s*\n|^\s*(?:#+|[*-]|\d+\.) /m;

/** Prose stays on its line. Other text of several lines is fenced as written, and indented if a line could pass for ours. */
export function renderLine(label: string, text: string): string {
  const lines = text.includes("\n")
    ? text
        .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
        .replace(/^\s*\n/, "")
        .trimEnd()
    : "";
  if (!lines.includes("\n") || (!code.test(lines) && paragraphs.test(lines)))
    return `- ${oneLine(`${label} ${text}`)}\n`;
  const safe = lines.replace(/[^\P{Cc}\n\t]/gu, " ").replace(ownTag, "&lt;");
  const fence = "`".repeat((safe.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `- ${oneLine(label)}\n${fence}\n${/^ {0,3}(#|- )/m.test(safe) ? safe.replace(/^(?=.)/gm, "    ") : safe}\n${fence}\n`;
}
