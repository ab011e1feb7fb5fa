import { z } from "zod";
import { eventTypeShape, roleShape } from "../core/event.ts";
import { memoryKinds } from "../core/kinds.ts";
import { jsonObjectResult, scopeResult, timeResult } from "../core/shapes.ts";

export const hitKindShape = z.enum(["event", ...memoryKinds, "document"]);
export type HitKind = z.infer<typeof hitKindShape>;

const explanationResult = z.object({
  /** What the score is the sum of, by name. */
  parts: z.record(z.string(), z.number()),
  /** The query's words that its own text holds. */
  words: z.array(z.string()),
});

export const hitResult = z.object({
  kind: hitKindShape,
  /** An event's is the caller's own, if one was given. */
  id: z.string(),
  scope: scopeResult,
  text: z.string(),
  /** When it was said. */
  time: timeResult,
  /** Orders the hits of one search. It is not comparable between searches. */
  score: z.number(),
  /** Its cosine with the query, when both have a vector. */
  similarity: z.number().optional(),
  metadata: jsonObjectResult,
  type: eventTypeShape.optional(),
  role: roleShape.optional(),
  speaker: z.string().optional(),
  session: z.string().optional(),
  /** A profile's schema id or an entity's id. */
  subject: z.string().optional(),
  field: z.string().optional(),
  /** For a document, whose `scope` is empty: its collection, its title and the headings above the passage. */
  collection: z.string().optional(),
  title: z.string().optional(),
  heading: z.string().optional(),
  happenedOn: z.string().optional(),
  /** For a fact: the last day that it holds, and whether it is in every context. */
  endsOn: z.string().optional(),
  standing: z.literal(true).optional(),
  /** Something that was learned from this turn, or that it repeats, has since been replaced or deleted. On a fact: the caller has overwritten a value that it states. */
  outdated: z.literal(true).optional(),
  archived: z.literal(true).optional(),
  explanation: explanationResult.optional(),
});

/** One result of a search. */
export type Hit = z.infer<typeof hitResult>;

export const isToolCall = ({ role, type }: Hit) => role === "tool" || type === "tool_call";

/** A hit, with what the engine knows about it and callers do not see. */
export interface Found {
  hit: Hit;
  /** Its key in its own table. */
  pk: number;
  /** For an event: where memories quote its text, and its order of arrival. */
  quotes: { memoryPk: number; start: number; end: number; holds: 0 | 1 }[];
  sequence: number;
  /** For an outdated turn: the parts of its text that are no longer true, and the turns that said otherwise. */
  stale?: { spans: { start: number; end: number }[]; correctedBy: number[] };
  /** For a summary: the points that best match the query, of which `hit` holds the first. */
  points?: { text: string; outdated: boolean }[];
  outcomes?: { successes: number; failures: number };
}
