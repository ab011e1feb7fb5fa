import { z } from "zod";
import type { Scope } from "./scope.ts";
import { filledTextShape, jsonObjectShape, nameShape } from "./shapes.ts";
import { durationShape } from "./time.ts";

export const defaultBank = "default";

const slugShape = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,62}$/,
    "use up to 63 letters, digits, dots, hyphens and underscores, a letter or digit first",
  );
export const bankNameShape = slugShape;
export const profileIdShape = slugShape;

export const builtInTopics = [
  "personal_details",
  "preferences",
  "key_outcomes",
  "explicit_requests",
  "conventions",
  "decisions",
  "setup",
] as const;
export const topicShape = z.union([
  z.enum(builtInTopics),
  z.strictObject({ name: nameShape, description: z.string().max(2000) }),
]);
export type Topic = z.infer<typeof topicShape>;

const exampleShape = z.strictObject({
  conversation: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), text: filledTextShape })).max(50),
  /** None makes it an example of what to leave alone. */
  facts: z.array(z.strictObject({ text: filledTextShape, topics: z.array(nameShape).optional() })).max(50),
});
export type FactExample = z.infer<typeof exampleShape>;

const learningFields = {
  /** False leaves profiles alone. Default true. */
  facts: z.boolean().optional(),
  /** Default: as `facts`. */
  entities: z.boolean().optional(),
  /** Whether a session that used tools yields a procedure when it ends. Default: as `facts`. */
  procedures: z.boolean().optional(),
  /** Only facts on these topics are kept. Default: the built-in ones. */
  topics: z.array(topicShape).max(50).optional(),
  examples: z.array(exampleShape).max(50).optional(),
  /** Write "The user lives in Lyon" rather than "I live in Lyon". */
  thirdPerson: z.boolean().optional(),
  /** Above this cosine a stored fact is a candidate duplicate. Default 0.95. */
  duplicateSimilarity: z.number().min(0).max(1).optional(),
  /** How many of a candidate's values consolidation sees, the present one included. Default 1. */
  revisionsPerCandidate: z.int().min(1).max(20).optional(),
};
export const learningShape = z.strictObject(learningFields);
export type LearningConfig = z.infer<typeof learningShape>;

const scopeKeysShape = z.array(nameShape).max(16);

/** A batch of events is learned when the first of these comes true. */
export const flushShape = z.strictObject({
  count: z.int().min(1).optional(),
  /** After the newest event. */
  idle: durationShape.optional(),
  /** After the oldest event. */
  interval: durationShape.optional(),
});
export type FlushRule = z.infer<typeof flushShape>;

export const retentionShape = z.strictObject({
  /** Each write to a memory sets its expiry this far ahead. */
  memoryTtl: durationShape.optional(),
  /** The same for one kind of write: made by the caller, made by learning, changed by learning. */
  createdTtl: durationShape.optional(),
  learnedTtl: durationShape.optional(),
  relearnedTtl: durationShape.optional(),
  revisionTtl: durationShape.optional(),
  eventTtl: durationShape.optional(),
  /** Archive what has not been recalled for this long. Default `"180d"`; false never archives. */
  archiveAfter: z.union([durationShape, z.literal(false)]).optional(),
  /** End a session that has been idle for this long. */
  endSessionsAfter: durationShape.optional(),
  /** Keep a session's turns active once it is summarized. Default false. */
  keepTurns: z.boolean().optional(),
});
export type Retention = z.infer<typeof retentionShape>;

export const profileConfigShape = z.strictObject({
  schema: jsonObjectShape,
  /** It applies only to scopes that have all these keys. */
  scopeKeys: scopeKeysShape.optional(),
});
export type ProfileConfig = z.output<typeof profileConfigShape>;

export const bankConfigShape = z.strictObject({
  profiles: z.record(profileIdShape, profileConfigShape).default({}),
  learning: learningShape.default({}),
  /** Replaces `learning` for scopes with these keys. The entry that names the most of a scope's keys wins. */
  learningByScope: z
    .array(z.strictObject({ scopeKeys: scopeKeysShape, ...learningFields }))
    .max(100)
    .default([]),
  flush: flushShape.default({}),
  retention: retentionShape.default({}),
  metadata: jsonObjectShape.default({}),
});
export type BankConfig = z.output<typeof bankConfigShape>;

export function hasKeys(scope: Scope, keys: readonly string[] = []): boolean {
  return keys.every((key) => Object.hasOwn(scope, key));
}

export function learningFor(config: BankConfig, scope: Scope): LearningConfig {
  const matching = config.learningByScope.filter((entry) => hasKeys(scope, entry.scopeKeys));
  return matching.toSorted((a, b) => b.scopeKeys.length - a.scopeKeys.length)[0] ?? config.learning;
}
