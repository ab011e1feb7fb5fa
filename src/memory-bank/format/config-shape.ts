import { z } from "zod";
import type { FlushRule } from "../../core/bank.ts";
import { present } from "../../core/json.ts";
import { filledTextShape, jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { durationMs } from "../../core/time.ts";
import { contentShape } from "./content.ts";
import { invalid } from "./errors.ts";
import { normalSchema } from "./schema.ts";
import { countShape, enumShape, message, secondsShape } from "./shapes.ts";
import { managedTopicShape, topicIdsShape } from "./topics.ts";

export const memoryTypeShape = enumShape({ NATURAL_LANGUAGE_COLLECTION: 1, STRUCTURED_PROFILE: 3 });

export const triggerShape = message({
  generationRule: message({
    eventCount: countShape.optional(),
    idleDuration: secondsShape.optional(),
    fixedInterval: secondsShape.optional(),
    overlapEventCount: countShape.pipe(z.number().max(100)).optional(),
  }).optional(),
});
type Trigger = z.output<typeof triggerShape>;

export function flushRuleOf(trigger: Trigger | undefined): FlushRule {
  const { eventCount, idleDuration, fixedInterval } = trigger?.generationRule ?? {};
  return present({ count: eventCount || undefined, idle: idleDuration, interval: fixedInterval });
}

/** Google's rules for a trigger. They are not in the shape, since a rule that the library set need not meet them. */
export function checkTrigger(trigger: Trigger | undefined): void {
  const { count, idle, interval } = flushRuleOf(trigger);
  const overlap = trigger?.generationRule?.overlapEventCount;
  if ([idle, interval].some((period) => period !== undefined && durationMs(period) % 60_000 !== 0))
    throw invalid("`idleDuration` and `fixedInterval` must be multiples of 60 seconds.");
  if (overlap && (!(count ?? idle ?? interval) || overlap >= (count ?? Number.POSITIVE_INFINITY)))
    throw invalid("`overlapEventCount` needs a trigger beside it, and must be less than `eventCount`.");
}

const scopeKeys = z.array(nameShape).optional();

const topicShape = message({
  managedMemoryTopic: message({ managedTopicEnum: managedTopicShape }).optional(),
  customMemoryTopic: message({ label: nameShape, description: z.string().optional() }).optional(),
}).refine(
  (topic) => (topic.managedMemoryTopic?.managedTopicEnum === undefined) !== (topic.customMemoryTopic === undefined),
  "give one of managedMemoryTopic and customMemoryTopic",
);

const exampleShape = message({
  conversationSource: message({ events: z.array(message({ content: contentShape })).optional() }).optional(),
  generatedMemories: z.array(message({ fact: filledTextShape, topics: topicIdsShape.optional() })).optional(),
});

const customizationShape = message({
  scopeKeys,
  memoryTopics: z.array(topicShape).optional(),
  generateMemoriesExamples: z.array(exampleShape).optional(),
  enableThirdPersonMemories: z.boolean().optional(),
  consolidationConfig: message({ revisionsPerCandidateCount: countShape.optional() }).optional(),
  disableNaturalLanguageMemories: z.boolean().optional(),
});
export type Customization = z.output<typeof customizationShape>;

const schemaConfigShape = message({
  id: z.string(),
  schema: jsonObjectShape.transform(normalSchema).optional(),
  jsonSchema: jsonObjectShape.optional(),
  memoryType: memoryTypeShape,
});
export type SchemaConfig = z.output<typeof schemaConfigShape>;

const ttl = secondsShape.optional();

export const configShape = message({
  generationConfig: message({
    model: z.string().optional(),
    generationTriggerConfig: triggerShape.optional(),
  }).optional(),
  similaritySearchConfig: message({ embeddingModel: z.string().optional() }).optional(),
  ttlConfig: message({
    defaultTtl: ttl,
    granularTtlConfig: message({ createTtl: ttl, generateCreatedTtl: ttl, generateUpdatedTtl: ttl }).optional(),
    memoryRevisionDefaultTtl: ttl,
  }).optional(),
  disableMemoryRevisions: z.boolean().optional(),
  customizationConfigs: z.array(customizationShape).optional(),
  structuredMemoryConfigs: z
    .array(message({ scopeKeys, schemaConfigs: z.array(schemaConfigShape).max(100).optional() }))
    .max(100)
    .optional(),
});

/** `memoryBankConfig`. */
export type GoogleConfig = z.output<typeof configShape>;
