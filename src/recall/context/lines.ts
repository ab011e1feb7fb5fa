import { z } from "zod";
import { present } from "../../core/json.ts";
import { type Hit, hitResult } from "../hit.ts";
import type { Headings } from "./headings.ts";

/** In the order they are shown. */
export const sectionNames = ["profile", "entities", "procedures", "documents", "relevant", "recent"] as const;
export type Section = (typeof sectionNames)[number];

const contextItemResult = hitResult
  .omit({ explanation: true })
  .partial({ time: true, score: true, metadata: true })
  .extend({
    section: z.enum(sectionNames),
    /** `text` is only the part that fitted. */
    shortened: z.literal(true).optional(),
  });

/** One line of a context. A profile field's `id` is its schema's, and an entity's line has the entity's. */
type ContextItem = z.infer<typeof contextItemResult>;

export const contextResult = z.object({
  /** The block to put in a prompt. Empty when there is nothing to say. */
  text: z.string(),
  /** The part that does not depend on the query, for the end of the system prompt. */
  standing: z.string(),
  /** The part that does, to go with the newest message. */
  recalled: z.string(),
  /** What each line of it came from, in order. */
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
}

export function lineOfHit(
  found: { hit: Hit; pk: number; sequence: number; outcomes?: { successes: number; failures: number } },
  headings: Headings,
  focus: number | undefined,
): Line {
  const { hit, pk, sequence, outcomes } = found;
  const { score, ...rest } = hit;
  const item = { ...rest, ...present({ score: score || undefined }) };
  const key = `${hit.kind} ${pk}`;
  if (outcomes) {
    const tries = outcomes.successes + outcomes.failures;
    return { key, item, focus: 0, label: tries > 0 ? `[${headings.worked} ${outcomes.successes}/${tries}]` : "" };
  }
  if (hit.kind === "document") {
    return { key, item, focus, label: `[${[hit.title ?? hit.id, hit.heading].filter(Boolean).join(" > ")}]` };
  }
  const date = `[${hit.happenedOn ?? hit.time.slice(0, 10)}${hit.outdated ? `, ${headings.outdated}` : ""}]`;
  if (hit.kind !== "event") return { key, item, focus, label: date };
  const who = `${hit.speaker ?? hit.role}${hit.type === "message" ? "" : ` (${hit.type})`}`;
  return { key, item, focus, label: `${date} ${who}:`, order: [Date.parse(hit.time), sequence] };
}

/** Stored text stays on its own line and holds no tag, so it can neither close the block nor pose as a heading. */
export function inert(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replaceAll("<", "&lt;")
    .trim();
}
