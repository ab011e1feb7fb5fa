import type { BankConfig, LearningConfig, Topic } from "../../core/bank.ts";
import { canonicalJson, present } from "../../core/json.ts";
import { asEvent } from "../content.ts";
import { invalid } from "../errors.ts";
import { managedTopic, nativeTopics, topicId, topicName } from "../topics.ts";
import type { Customization } from "./shape.ts";

type Learning = Pick<BankConfig, "learning" | "learningByScope">;

const keysOf = (scopeKeys: string[] = []) => canonicalJson(scopeKeys.toSorted());

/** Settings that Google has no name for carry over from `before`. */
export function nativeLearning(customizations: Customization[], before: Learning): Learning {
  if (new Set(customizations.map(({ scopeKeys }) => keysOf(scopeKeys))).size < customizations.length)
    throw invalid("Two customization configs have the same scopeKeys.");
  const learningByScope = customizations.flatMap(({ scopeKeys, ...customization }) => {
    const earlier = before.learningByScope.find((entry) => keysOf(entry.scopeKeys) === keysOf(scopeKeys));
    return scopeKeys?.length ? [{ scopeKeys, ...asLearning(customization, earlier) }] : [];
  });
  const general = customizations.find(({ scopeKeys }) => !scopeKeys?.length);
  return { learning: asLearning(general ?? {}, before.learning), learningByScope };
}

function asLearning(
  customization: Customization,
  { entities, duplicateSimilarity }: LearningConfig = {},
): LearningConfig {
  const topics = customization.memoryTopics?.flatMap(({ managedMemoryTopic, customMemoryTopic: custom }): Topic[] => {
    if (custom) return [{ name: custom.label, description: custom.description ?? "" }];
    return managedMemoryTopic?.managedTopicEnum ? [nativeTopics[managedMemoryTopic.managedTopicEnum]] : [];
  });
  const examples = customization.generateMemoriesExamples?.map(({ conversationSource, generatedMemories = [] }) => ({
    conversation: (conversationSource?.events ?? []).flatMap(({ content }) => {
      const { role, text } = asEvent(content);
      return text.trim() ? [{ role: role === "user" ? role : ("assistant" as const), text }] : [];
    }),
    facts: generatedMemories.map(({ fact, topics }) => ({ text: fact, topics: topics?.map(topicName) })),
  }));
  return present({
    facts: customization.disableNaturalLanguageMemories ? false : undefined,
    entities,
    topics: topics?.length ? topics : undefined,
    examples: examples?.length ? examples : undefined,
    thirdPerson: customization.enableThirdPersonMemories || undefined,
    duplicateSimilarity,
    revisionsPerCandidate: customization.consolidationConfig?.revisionsPerCandidateCount || undefined,
  });
}

export function googleLearning(config: BankConfig): Customization[] {
  const general = asCustomization(config.learning, config);
  const specific = config.learningByScope.map((entry) => ({
    scopeKeys: entry.scopeKeys,
    ...asCustomization(entry, config),
  }));
  return Object.keys(general).length > 0 ? [general, ...specific] : specific;
}

function asCustomization(learning: LearningConfig, config: BankConfig): Customization {
  const { facts, topics, examples, thirdPerson, revisionsPerCandidate: count } = learning;
  return present({
    memoryTopics: topics?.map((topic) =>
      typeof topic === "string"
        ? { managedMemoryTopic: { managedTopicEnum: managedTopic(topic) } }
        : { customMemoryTopic: { label: topic.name, description: topic.description } },
    ),
    generateMemoriesExamples: examples?.map((example) => ({
      conversationSource: {
        events: example.conversation.map(({ role, text }) => ({
          content: { role: role === "user" ? role : "model", parts: [{ text }] },
        })),
      },
      generatedMemories: example.facts.map((fact) => ({
        fact: fact.text,
        topics: fact.topics?.map((name) => topicId(name, config)),
      })),
    })),
    enableThirdPersonMemories: thirdPerson,
    consolidationConfig: count ? { revisionsPerCandidateCount: count } : undefined,
    disableNaturalLanguageMemories: facts === false || undefined,
  });
}
