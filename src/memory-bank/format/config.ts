import type { BankConfig, LearningConfig, ProfileConfig, Retention, Topic } from "../../core/bank.ts";
import { canonicalJson, type JsonObject, own, present } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { durationMs } from "../../core/time.ts";
import { type Customization, checkTrigger, flushRuleOf, type GoogleConfig, type SchemaConfig } from "./config-shape.ts";
import { asEvent } from "./content.ts";
import { invalid } from "./errors.ts";
import { asGoogleSchema, asJsonSchema, keepReadOnly } from "./schema.ts";
import { asSeconds } from "./shapes.ts";
import { managedTopic, nativeTopics, topicId, topicName } from "./topics.ts";

// The bank's native configuration is the truth. What a client sent is kept beside it, and each part of that is
// echoed for as long as it still means what the bank does.

const same = (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b);
const filled = <Fields extends object>(fields: Fields) => (same(fields, {}) ? undefined : fields);
const triggerOf = (config: GoogleConfig) => config.generationConfig?.generationTriggerConfig;

function nativeRetention({ ttlConfig, disableMemoryRevisions }: GoogleConfig, before: Retention): Retention {
  return present({
    ...before,
    memoryTtl: ttlConfig?.defaultTtl,
    createdTtl: ttlConfig?.granularTtlConfig?.createTtl,
    learnedTtl: ttlConfig?.granularTtlConfig?.generateCreatedTtl,
    relearnedTtl: ttlConfig?.granularTtlConfig?.generateUpdatedTtl,
    revisionTtl: disableMemoryRevisions ? "0s" : ttlConfig?.memoryRevisionDefaultTtl,
  });
}

function googleRetention({ memoryTtl, createdTtl, learnedTtl, relearnedTtl, revisionTtl }: Retention): GoogleConfig {
  const disabled = revisionTtl !== undefined && durationMs(revisionTtl) === 0;
  // Google has one TTL or three, never both.
  const granular = (createdTtl ?? learnedTtl ?? relearnedTtl) !== undefined;
  const ttlConfig = {
    defaultTtl: granular ? undefined : asSeconds(memoryTtl),
    granularTtlConfig: granular
      ? {
          createTtl: asSeconds(createdTtl ?? memoryTtl),
          generateCreatedTtl: asSeconds(learnedTtl ?? memoryTtl),
          generateUpdatedTtl: asSeconds(relearnedTtl ?? memoryTtl),
        }
      : undefined,
    memoryRevisionDefaultTtl: disabled ? undefined : asSeconds(revisionTtl),
  };
  return { ttlConfig: filled(ttlConfig), disableMemoryRevisions: disabled || undefined };
}

function googleGeneration({ flush }: BankConfig, sent: GoogleConfig): GoogleConfig["generationConfig"] {
  if (same(flushRuleOf(triggerOf(sent)), flush)) return sent.generationConfig;
  const generationRule = filled({
    eventCount: flush.count,
    idleDuration: asSeconds(flush.idle),
    fixedInterval: asSeconds(flush.interval),
  });
  return filled({ model: sent.generationConfig?.model, generationTriggerConfig: generationRule && { generationRule } });
}

/** The bank's configuration as Google's clients see it. */
export function googleConfig(config: BankConfig, sent: GoogleConfig): GoogleConfig {
  const { learning, learningByScope, retention, profiles } = config;
  const customizations = same(nativeLearning(sent.customizationConfigs ?? [], config), { learning, learningByScope })
    ? sent.customizationConfigs
    : googleLearning(config);
  const structured = googleProfiles(profiles, sent.structuredMemoryConfigs ?? []);
  return {
    ...sent,
    ...(!same(nativeRetention(sent, retention), retention) && googleRetention(retention)),
    generationConfig: googleGeneration(config, sent),
    customizationConfigs: customizations?.length ? customizations : undefined,
    structuredMemoryConfigs: structured.length > 0 ? structured : undefined,
  };
}

/** The configuration that `wanted` asks for. A part that comes back as it was `shown` is left exactly as it is. */
export function nativeConfig(wanted: GoogleConfig, shown: GoogleConfig, stored: BankConfig): BankConfig {
  const changed = <Part>(part: (config: GoogleConfig) => Part) => !same(part(wanted), part(shown));
  const config = { ...stored };
  if (wanted.ttlConfig?.defaultTtl && wanted.ttlConfig.granularTtlConfig)
    throw invalid("Give `defaultTtl` or `granularTtlConfig`, not both.");
  if (changed((one) => nativeRetention(one, {}))) config.retention = nativeRetention(wanted, stored.retention);
  if (changed(triggerOf)) {
    checkTrigger(triggerOf(wanted));
    config.flush = flushRuleOf(triggerOf(wanted));
  }
  if (changed((one) => one.customizationConfigs ?? []))
    Object.assign(config, nativeLearning(wanted.customizationConfigs ?? [], stored));
  const structured = (one: GoogleConfig) => one.structuredMemoryConfigs ?? [];
  return { ...config, profiles: nativeProfiles(structured(wanted), structured(shown), stored.profiles) };
}

type Learning = Pick<BankConfig, "learning" | "learningByScope">;

const keysOf = (scopeKeys: string[] = []) => canonicalJson(scopeKeys.toSorted());

/** Settings that Google has no name for carry over from `before`. */
function nativeLearning(customizations: Customization[], before: Learning): Learning {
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

function googleLearning(config: BankConfig): Customization[] {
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

type Structured = NonNullable<GoogleConfig["structuredMemoryConfigs"]>;
type Profiles = BankConfig["profiles"];

function entriesOf(structured: Structured) {
  return structured.flatMap(({ scopeKeys, schemaConfigs = [] }) =>
    schemaConfigs.map((config) => ({ config, scopeKeys: scopeKeys?.length ? scopeKeys : undefined })),
  );
}

function schemaOf({ id, schema, jsonSchema }: SchemaConfig): JsonObject {
  const given = jsonSchema ?? (schema && asJsonSchema(schema));
  if (!given) throw invalid(`The schema config "${id}" has no schema.`);
  return given;
}

/** A schema that comes back as it was `shown` stays as it is stored, with all that the dialect could not say. */
function nativeProfiles(wanted: Structured, shown: Structured, stored: Profiles): Profiles {
  const unchanged = new Map(entriesOf(shown).map(({ config }) => [config.id, canonicalJson(schemaOf(config))]));
  const profiles = new Map<string, ProfileConfig>();
  for (const { config, scopeKeys } of entriesOf(wanted)) {
    const { id, memoryType, jsonSchema } = config;
    const before = own(stored, id)?.schema;
    if (!before && !/^[a-z][a-z0-9-]{0,62}$/.test(id))
      throw invalid("A schema's id is up to 63 lower-case letters, digits and hyphens, a letter first.");
    if (profiles.has(id)) throw invalid(`The schema id "${id}" is used twice. Give each schema an id of its own.`);
    if (memoryType === "NATURAL_LANGUAGE_COLLECTION") throw invalid(`The schema "${id}" must be a STRUCTURED_PROFILE.`);
    const schema = schemaOf(config);
    if (before && unchanged.get(id) === canonicalJson(schema)) profiles.set(id, { schema: before, scopeKeys });
    else profiles.set(id, { schema: jsonSchema ?? keepReadOnly(id, schema, before), scopeKeys });
  }
  return Object.fromEntries(profiles);
}

/** What was `sent`, for each profile that the library has not changed since, and a translation of the others. */
function googleProfiles(stored: Profiles, sent: Structured): Structured {
  const echoes = entriesOf(sent).filter(({ config, scopeKeys }) => {
    const profile = own(stored, config.id);
    const schema = schemaOf(config);
    const asStored = config.jsonSchema ?? keepReadOnly(config.id, schema, profile?.schema);
    return canonicalJson(profile) === canonicalJson({ schema: asStored, scopeKeys });
  });
  if (echoes.length === entriesOf(sent).length && echoes.length === Object.keys(stored).length) return sent;
  const groups = groupBy(Object.entries(stored), ([, { scopeKeys = [] }]) => canonicalJson(scopeKeys));
  return [...groups.values()].map((profiles) => ({
    scopeKeys: profiles[0]?.[1].scopeKeys,
    schemaConfigs: profiles.map(
      ([id, { schema }]) =>
        echoes.find(({ config }) => config.id === id)?.config ?? { id, schema: asGoogleSchema(id, schema) },
    ),
  }));
}
