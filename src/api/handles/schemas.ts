import { asIngatError, IngatError } from "../../core/errors.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";

/** A Zod 4 schema, or one from any library that can write itself as JSON Schema the standard way. */
interface StandardSchema<Output = unknown> {
  readonly "~standard": { readonly types?: { readonly output: Output } | undefined };
}

type Schema = StandardSchema | object;

/** Profile schemas by id. `{ schema, scopeKeys }` ties one to scopes that have those keys. */
export type ProfileSchemas = Record<string, Schema | { schema: Schema; scopeKeys?: string[] }>;

type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { -readonly [Key in keyof T]?: DeepPartial<NonNullable<T[Key]>> }
    : T;

/** What a schema's profile reads as. Every field is optional, since only what was said is known. */
export type ProfileOf<Given> = unknown extends Given
  ? JsonObject
  : [Given] extends [StandardSchema<infer Output> | { schema: StandardSchema<infer Output> }]
    ? DeepPartial<Output>
    : JsonObject;

// biome-ignore lint/suspicious/noExplicitAny: only `any` lets a plain `Memory` accept one that is typed by its schemas.
export type AnySchemas = any;

interface Standard {
  jsonSchema?: { input(options: { target: string }): Record<string, unknown> };
}

/** Schemas as they are stored and sent: JSON Schema. A null passes through. */
export function asProfileConfigs(profiles: Record<string, ProfileSchemas[string] | null>) {
  if (!isJsonObject(profiles as unknown)) throw new IngatError("invalid_input", "`profiles` must map ids to schemas.");
  const configs = Object.entries(profiles).map(([id, given]) => {
    if (given === null) return [id, null];
    const tied = typeof given === "object" && !("~standard" in given) && "schema" in given;
    return [id, tied ? { ...given, schema: asJsonSchema(id, given.schema) } : { schema: asJsonSchema(id, given) }];
  });
  return Object.fromEntries(configs);
}

function asJsonSchema(id: string, schema: unknown): unknown {
  const standard = (schema as { "~standard"?: Standard } | undefined)?.["~standard"];
  if (!standard) return schema;
  const lead = `The schema of profile "${id}" cannot be written as JSON Schema`;
  if (!standard.jsonSchema)
    throw new IngatError("invalid_input", `${lead}. Use Zod 4.2 or later, or pass its JSON Schema.`);
  try {
    return standard.jsonSchema.input({ target: "draft-2020-12" });
  } catch (error) {
    throw asIngatError(error, "invalid_input", `${lead}: `);
  }
}
