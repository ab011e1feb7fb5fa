import type { BankConfig, Retention } from "../../core/bank.ts";
import { canonicalJson, present } from "../../core/json.ts";
import { durationMs } from "../../core/time.ts";
import { invalid } from "../errors.ts";
import { asSeconds } from "../shapes.ts";
import { googleLearning, nativeLearning } from "./learning.ts";
import { googleProfiles, nativeProfiles } from "./profiles.ts";
import { checkTrigger, flushRuleOf, type GoogleConfig } from "./shape.ts";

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
