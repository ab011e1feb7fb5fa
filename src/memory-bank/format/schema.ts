import { isJsonObject, type Json, type JsonObject, own, present } from "../../core/json.ts";
import { compileProfile } from "../../core/profile-schema.ts";
import { invalid } from "./errors.ts";
import { fieldsOf } from "./shapes.ts";

// Google's schemas are a subset of OpenAPI. Its Python client throws on any other keyword below the root.
const types = ["STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"];
const counts = ["minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"];
const shared = ["title", "description", "format", "pattern", "minimum", "maximum", ...counts];
const googleOnly = ["propertyOrdering", "required", "nullable", "example", "default"];

function only(schema: JsonObject, keywords: string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}

/** The schemas directly inside this one, each rewritten. */
function children(schema: JsonObject, rewrite: (child: Json) => JsonObject): JsonObject {
  const { properties, defs, items, anyOf, additionalProperties } = schema;
  const each = (map: Json | undefined) =>
    isJsonObject(map) ? Object.fromEntries(Object.entries(map).map(([name, child]) => [name, rewrite(child)])) : map;
  return present({
    properties: each(properties),
    defs: each(defs),
    items: isJsonObject(items) ? rewrite(items) : undefined,
    anyOf: Array.isArray(anyOf) ? anyOf.map(rewrite) : undefined,
    additionalProperties: isJsonObject(additionalProperties) ? rewrite(additionalProperties) : additionalProperties,
  });
}

/** A schema in Google's dialect as a client sent it, in one spelling. */
export function normalSchema(given: Json): JsonObject {
  const schema = fieldsOf(given);
  if (!isJsonObject(schema)) throw invalid("A schema, and each schema inside it, must be an object.");
  const { $ref, $defs, type } = schema;
  if (type !== undefined && type !== "TYPE_UNSPECIFIED" && typeName(type) === undefined)
    throw invalid(`A schema's type is one of ${types.join(", ")}. For ordinary JSON Schema, send \`jsonSchema\`.`);
  const ref = schema.ref ?? $ref;
  const options = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const numeric = isNumeric(typeName(type));
  return {
    ...only(schema, [...shared, ...googleOnly]),
    ...present({
      type: typeName(type),
      enum: Array.isArray(options) ? options.map((one) => (numeric ? String(one) : one)) : options,
      ref: typeof ref === "string" ? ref.replace("#/$defs/", "#/defs/") : undefined,
    }),
    ...children({ ...present({ defs: $defs }), ...schema }, normalSchema),
  };
}

/** The dialect's enums list strings even for a number. */
const isNumeric = (type: Json | undefined) => type === "INTEGER" || type === "NUMBER";

function typeName(type: Json | undefined): string | undefined {
  if (typeof type === "number") return types[type - 1];
  return types.find((name) => typeof type === "string" && name === type.toUpperCase());
}

/** A normal schema as JSON Schema. */
export function asJsonSchema(given: Json): JsonObject {
  const schema = given as JsonObject;
  const { type, ref, enum: options } = schema;
  const { defs, ...below } = children(schema, asJsonSchema);
  return {
    ...present({ type: typeof type === "string" ? type.toLowerCase() : undefined }),
    ...only(schema, shared),
    ...Object.fromEntries(Object.entries(only(schema, counts)).map(([keyword, count]) => [keyword, Number(count)])),
    ...present({
      enum: isNumeric(type) && Array.isArray(options) ? options.map(Number) : options,
      $ref: typeof ref === "string" ? ref.replace("#/defs/", "#/$defs/") : undefined,
      $defs: defs,
    }),
    ...below,
  };
}

/** A profile's JSON Schema in Google's dialect, with references inlined and without what the dialect cannot say. */
export function asGoogleSchema(id: string, source: JsonObject): JsonObject {
  const { fields, description } = compileProfile(id, source);
  const properties = [...fields].map(([name, field]) => [name, inDialect(field.schema)]);
  return { type: "OBJECT", ...present({ description }), properties: Object.fromEntries(properties) };
}

function inDialect(given: Json): JsonObject {
  const schema = isJsonObject(given) ? given : {};
  const { type, const: constant, enum: listed } = schema;
  const options = constant === undefined ? listed : [constant];
  const listable = Array.isArray(options) && options.every((one) => typeof one === "string" || typeof one === "number");
  return {
    ...present({
      type: Array.isArray(type) ? undefined : typeName(type),
      anyOf: Array.isArray(type) ? type.map((one) => inDialect({ type: one })) : undefined,
      enum: listable ? options.map(String) : undefined,
    }),
    ...only(schema, shared),
    ...children(only(schema, ["properties", "items", "anyOf"]), inDialect),
  };
}

/** The dialect cannot say `readOnly`, so a field that had it keeps it when the schema is replaced from here. */
export function keepReadOnly(id: string, schema: JsonObject, before: JsonObject | undefined): JsonObject {
  const { properties } = schema;
  if (!before || !isJsonObject(properties)) return schema;
  const guarded = [...compileProfile(id, before).fields.values()].flatMap(({ name, readOnly }) => {
    const field = own(properties, name);
    return readOnly && isJsonObject(field) ? [[name, { ...field, readOnly }]] : [];
  });
  return { ...schema, properties: { ...properties, ...Object.fromEntries(guarded) } };
}
