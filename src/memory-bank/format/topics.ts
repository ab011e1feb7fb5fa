import { z } from "zod";
import type { BankConfig, builtInTopics } from "../../core/bank.ts";
import { nameShape } from "../../core/shapes.ts";
import { enumShape, message } from "./shapes.ts";

export const nativeTopics = {
  USER_PERSONAL_INFO: "personal_details",
  USER_PREFERENCES: "preferences",
  KEY_CONVERSATION_DETAILS: "key_outcomes",
  EXPLICIT_INSTRUCTIONS: "explicit_requests",
} as const satisfies Record<string, (typeof builtInTopics)[number]>;

type ManagedTopic = keyof typeof nativeTopics;

export const managedTopicShape = enumShape({
  USER_PERSONAL_INFO: 1,
  USER_PREFERENCES: 2,
  KEY_CONVERSATION_DETAILS: 3,
  EXPLICIT_INSTRUCTIONS: 4,
});

const topicIdShape = message({
  managedMemoryTopic: managedTopicShape,
  customMemoryTopicLabel: nameShape.optional(),
}).refine(
  (topic) => (topic.managedMemoryTopic === undefined) !== (topic.customMemoryTopicLabel === undefined),
  "give one of managedMemoryTopic and customMemoryTopicLabel",
);
export const topicIdsShape = z.array(topicIdShape).max(50);
export type TopicId = z.output<typeof topicIdShape>;

export function topicName({ managedMemoryTopic, customMemoryTopicLabel = "" }: TopicId): string {
  return managedMemoryTopic ? nativeTopics[managedMemoryTopic] : customMemoryTopicLabel;
}

export function managedTopic(name: string): ManagedTopic | undefined {
  return (Object.keys(nativeTopics) as ManagedTopic[]).find((managed) => nativeTopics[managed] === name);
}

/** A bank may give a topic of its own the name that a built-in one has, such as `preferences`. */
export function topicId(name: string, { learning, learningByScope }: BankConfig): TopicId {
  const topics = [learning, ...learningByScope].flatMap((config) => config.topics ?? []);
  const managed = topics.some((topic) => typeof topic !== "string" && topic.name === name)
    ? undefined
    : managedTopic(name);
  return managed ? { managedMemoryTopic: managed } : { customMemoryTopicLabel: name };
}
