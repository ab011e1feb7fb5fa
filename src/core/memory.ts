import { z } from "zod";
import { claimOpShape } from "./claim.ts";
import { memoryKindShape } from "./kinds.ts";
import { jsonObjectResult, jsonResult, scopeResult, timeResult } from "./shapes.ts";

export const memoryResult = z.object({
  /** Unique in its bank. */
  id: z.string(),
  kind: memoryKindShape,
  scope: scopeResult,
  /** The profile's schema id, the entity's id or the summary's session. */
  subject: z.string().optional(),
  /** The profile's field or the entity's attribute. */
  field: z.string().optional(),
  /** Null once deleted or retired. */
  value: jsonResult,
  text: z.string(),
  topics: z.array(z.string()),
  metadata: jsonObjectResult,
  /** When its newest claim was said. */
  time: timeResult,
  /** The day it happened, when known. */
  happenedOn: z.string().optional(),
  /** The last day on which it holds, when that was said. */
  endsOn: z.string().optional(),
  /** For a fact: whether it is in every context, as a rule or an allergy is. */
  standing: z.boolean().optional(),
  createdAt: timeResult,
  updatedAt: timeResult,
  expiresAt: timeResult.optional(),
  state: z.enum(["active", "archived", "deleted"]),
});

/** One derived thing: a fact, a profile field, an entity's attribute, a procedure or a summary. */
export type StoredMemory = z.infer<typeof memoryResult>;

export const authorResult = z.union([
  z.object({ type: z.literal("model"), model: z.string(), prompt: z.string() }),
  z.object({ type: z.enum(["caller", "rollback", "import", "tools"]) }),
]);
export type Author = z.infer<typeof authorResult>;

export const revisionResult = z.object({
  id: z.string(),
  /** The id of its memory. */
  memory: z.string(),
  op: claimOpShape,
  /** What this claim brought. Null for `clear`. */
  fragment: jsonResult,
  /** The memory's value after it. Null when that is nothing. */
  value: jsonResult,
  /** A line of the conversation around the claim. */
  context: z.string().optional(),
  /** `start` and `end` are UTF-16 offsets in the event's text. `text` is absent once the event has expired. */
  quotes: z.array(z.object({ event: z.string(), start: z.int(), end: z.int(), text: z.string().optional() })),
  /** When it was said. */
  time: timeResult,
  happenedOn: z.string().optional(),
  author: authorResult,
  labels: z.record(z.string(), z.string()),
  /** Whether the memory's present value rests on it. */
  current: z.boolean(),
  createdAt: timeResult,
  expiresAt: timeResult.optional(),
});

/** One claim about a memory, and the value that resulted. */
export type Revision = z.infer<typeof revisionResult>;

export const changeResult = z.object({
  action: z.enum(["created", "updated", "deleted"]),
  memory: memoryResult,
  revision: revisionResult,
  /** The id of the revision before it. */
  previous: z.string().optional(),
});
export type Change = z.infer<typeof changeResult>;

export const rejectionResult = z.object({
  /** What the claim was about: `fact`, `user-profile.city`, `entity`… */
  target: z.string(),
  fragment: jsonResult,
  quote: z.string().optional(),
  /** Which check it failed, as a sentence. */
  reason: z.string(),
});

/** A claim that a model proposed and the checks refused. */
export type Rejection = z.infer<typeof rejectionResult>;

export const entityTypeShape = z.enum(["person", "product", "place", "organization", "other"]);
export type EntityType = z.infer<typeof entityTypeShape>;

/** The id of the entity that is the user. */
export const selfEntity = "self";
