import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { RE2JS } from "re2js";
import { IngatError, messageOf } from "./errors.ts";
import { isJsonObject, type Json, type JsonObject, own } from "./json.ts";
import { expandedSize } from "./regex.ts";

export interface ProfileField {
  name: string;
  /** Self-contained: references are inlined, and neither `null` nor `required` remains. */
  schema: JsonObject;
  /** Only the caller writes it. */
  readOnly: boolean;
  /** Whether it has members. */
  isList: boolean;
  /** Why the value does not fit, or undefined when it does. */
  fault(value: Json): string | undefined;
}

export interface ProfileSchema {
  id: string;
  description: string | undefined;
  fields: ReadonlyMap<string, ProfileField>;
}

/** "List" and "comma", in the languages that schemas are mostly written in. */
const listWords =
  /(?<!\p{L})(?:list[aes]?|lijst|daftar|[ck]om(?:m?a|mata)s?|virgules?|v[ií]rg[ou]l[ae]s?)(?!\p{L})|kommagetrennt|спис[ок]|запят|列表|逗号|リスト|カンマ|목록|쉼표/iu;
const maxNodes = 5000;
const maxDepth = 32;
const maxPatternSize = 50_000;

/** A schema is user input, so its patterns run in linear time, and share one limit on their size. */
function linearRegExps() {
  let size = 0;
  const compile = (pattern: string) => {
    const source = RE2JS.translateRegExp(pattern);
    size += Math.max(expandedSize(source), source.length);
    if (size > maxPatternSize) throw new Error("its patterns are too large, with their counted repeats written out");
    const compiled = RE2JS.compile(source);
    return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern };
  };
  return Object.assign(compile, { code: "re2js" });
}

/** Reads an object's JSON Schema as a profile: every field optional, each checked alone. */
export function compileProfile(id: string, source: JsonObject): ProfileSchema {
  try {
    const root = new Simplifier(source).simplify(source, 0);
    if (!isJsonObject(root.properties) || Object.keys(root.properties).length === 0) {
      throw new Error("it must describe an object with at least one property");
    }
    const ajv = new Ajv2020({
      strict: false,
      logger: false,
      meta: false,
      validateSchema: false,
      code: { regExp: linearRegExps() },
    });
    formats.default(ajv, { mode: "fast" });
    const fields = Object.entries(root.properties).map(([name, schema]) => {
      if (name === "__proto__") throw new Error("a field cannot be named __proto__");
      return describeField(name, schema as JsonObject, ajv.compile(schema as JsonObject));
    });
    const description = typeof root.description === "string" ? root.description : undefined;
    return { id, description, fields: new Map(fields.map((field) => [field.name, field])) };
  } catch (error) {
    throw new IngatError("invalid_input", `The schema of profile "${id}" cannot be used: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}

/** An array, or a string whose description calls it a list. */
export function isList(schema: JsonObject): boolean {
  const described = listWords.test(`${schema.title ?? ""} ${schema.description ?? ""}`);
  return schema.type === "array" || (described && schema.type === "string" && !schema.enum);
}

function describeField(name: string, schema: JsonObject, validate: ValidateFunction): ProfileField {
  return {
    name,
    schema,
    readOnly: schema.readOnly === true,
    isList: isList(schema),
    fault(value) {
      if (validate(value)) return undefined;
      const [error] = validate.errors ?? [];
      const allowed = error?.keyword === "enum" ? ` (${error.params.allowedValues.join(", ")})` : "";
      return `${name}${error?.instancePath ?? ""} ${error?.message ?? "is not valid"}${allowed}`;
    },
  };
}

class Simplifier {
  readonly #root: JsonObject;
  #nodes = 0;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  simplify(node: Json, depth: number): JsonObject {
    if (node === true) return {};
    if (!isJsonObject(node)) throw new Error(`expected a schema but found ${JSON.stringify(node).slice(0, 40)}`);
    if (depth > maxDepth) throw new Error(`it refers to itself, or nests deeper than ${maxDepth} levels`);
    if (++this.#nodes > maxNodes) throw new Error(`it has more than ${maxNodes} parts`);
    const { $ref, $defs, definitions, $schema, $id, $async, id, required, nullable, default: _, ...schema } = node;
    const below = (child: Json) => this.simplify(child, depth + 1);
    if (typeof $ref === "string") return below({ ...this.#resolve($ref), ...schema });

    if (isJsonObject(schema.properties)) {
      schema.properties = Object.fromEntries(
        Object.entries(schema.properties).map(([key, child]) => [key, below(child)]),
      );
    }
    for (const key of ["items", "additionalProperties"]) {
      if (isJsonObject(schema[key])) schema[key] = below(schema[key]);
    }
    if (Array.isArray(schema.enum)) schema.enum = schema.enum.filter((option) => option !== null);
    if (Array.isArray(schema.type)) {
      const types = schema.type.filter((type) => type !== "null");
      schema.type = types.length === 1 ? (types[0] as Json) : types;
    }
    // Zod writes a pattern with look-ahead beside these formats, which a linear-time engine cannot run.
    if (schema.format === "email" || schema.format === "duration" || schema.format === "hostname")
      delete schema.pattern;
    for (const key of ["anyOf", "oneOf", "allOf"]) {
      const options = schema[key];
      if (!Array.isArray(options)) continue;
      const kept = options.map(below).filter((option) => option.type !== "null");
      delete schema[key];
      // With `required` gone, a partial object can match several branches of a oneOf.
      if (kept.length === 1) Object.assign(schema, { ...kept[0], ...schema });
      else schema[key === "allOf" ? key : "anyOf"] = kept;
    }
    return schema;
  }

  #resolve(reference: string): JsonObject {
    let node: Json | undefined = reference.startsWith("#") ? this.#root : undefined;
    for (const step of reference.split("/").slice(1)) {
      node = isJsonObject(node)
        ? own(node, decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"))
        : undefined;
    }
    if (!isJsonObject(node)) throw new Error(`the reference ${reference} does not point inside the schema`);
    return node;
  }
}
