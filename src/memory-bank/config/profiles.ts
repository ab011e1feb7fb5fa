import type { BankConfig, ProfileConfig } from "../../core/bank.ts";
import { canonicalJson, type JsonObject, own } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { invalid } from "../errors.ts";
import { asGoogleSchema, asJsonSchema, keepReadOnly } from "./schema.ts";
import type { GoogleConfig, SchemaConfig } from "./shape.ts";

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
export function nativeProfiles(wanted: Structured, shown: Structured, stored: Profiles): Profiles {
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
export function googleProfiles(stored: Profiles, sent: Structured): Structured {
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
