import { applyClaim, sameValue } from "../../core/claim.ts";
import { isJsonObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { isList } from "../../core/profile-schema.ts";
import { backs, contentWords, hasLexicon, isNegated, readWords } from "../language/words.ts";
import { parseJson } from "../reply.ts";
import { isPlausible } from "./dates.ts";
import type { Checker, Fault, Reading } from "./evidence.ts";

export const inferredReason = "It is inferred, and was not confirmed.";

/** `job_title` and `jobTitle` as words. */
export function spoken(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
}

export function labelOf(name: string, schema: JsonObject): string {
  return typeof schema.description === "string" ? `${spoken(name)}. ${schema.description}` : spoken(name);
}

export function optionsOf(schema: JsonObject): Json[] {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.const !== undefined) return [schema.const];
  const below = Array.isArray(schema.anyOf) ? schema.anyOf : [schema.items];
  return below.filter(isJsonObject).flatMap(optionsOf);
}

export function isEmpty(value: Json | undefined): value is undefined | null {
  if (typeof value === "string") return value.trim() === "";
  if (typeof value === "object" && value !== null) return Object.values(value).every(isEmpty);
  return value === undefined || value === null;
}

/** Mends the slips of form that leave no doubt: "3" for 3, an option in another case, one item for a list. */
export function fitted(value: Json, schema: JsonObject): Json {
  // A reply's schema has no place for an object, so one comes as JSON in a string.
  const written = typeof value === "string" && schema.type !== "string" && /^\s*[[{]/.test(value) && parseJson(value);
  if (written) return fitted(written, schema);
  if (schema.type === "array") {
    const items = Array.isArray(value) ? value : [value];
    return items.map((item) => fitted(item, isJsonObject(schema.items) ? schema.items : {}));
  }
  if (typeof value === "object")
    return Array.isArray(value) && schema.type === "string" && value.every((item) => typeof item === "string")
      ? value.join(", ")
      : value;
  const text = String(value).trim();
  const option = optionsOf(schema).find(
    (choice) => sameValue(spoken(String(choice)), spoken(text).replaceAll("-", " ")) || sameValue(String(choice), text),
  );
  if (option !== undefined) return option;
  if ((schema.type === "number" || schema.type === "integer") && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (schema.type === "boolean" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return schema.type === "string" || typeof value === "string" ? text : value;
}

export interface Place {
  name: string;
  schema: JsonObject;
  /** What is stored there. Repeating a part of it is no invention, though it is no claim either. */
  held: Json | undefined;
  as: Reading["as"];
}

export interface Sifted {
  /** The part that the quotes support, or may. */
  value: Json | undefined;
  doubt: string | undefined;
  refused: { value: Json; reason: string }[];
}

/** Checks each member and leaf of a value alone, so that one invented item does not sink the true ones. */
export function sift(value: Json, place: Place, evidence: Checker): Sifted {
  const sifted: Sifted = { value: undefined, doubt: undefined, refused: [] };
  const visit = (part: Json, at: Place, splits: boolean): Json | undefined => {
    if (isEmpty(part)) return undefined;
    if (Array.isArray(part)) {
      const schema = isJsonObject(at.schema.items)
        ? { description: at.schema.description ?? "", ...at.schema.items }
        : {};
      const kept = part.map((item) => visit(item, { ...at, schema }, false)).filter((item) => item !== undefined);
      return kept.length ? kept : undefined;
    }
    if (isJsonObject(part)) {
      const kept = Object.entries(part).flatMap(([key, item]) => {
        const described = isJsonObject(at.schema.properties) ? own(at.schema.properties, key) : undefined;
        const schema = isJsonObject(described) ? described : {};
        if (key === "__proto__" || schema.readOnly === true || item === null) return [];
        const held = isJsonObject(at.held) ? own(at.held, key) : undefined;
        const rest = visit(fitted(item, schema), { ...at, name: `${at.name} ${key}`, schema, held }, true);
        return rest === undefined ? [] : [[key, rest]];
      });
      return kept.length ? Object.fromEntries(kept) : undefined;
    }
    if (splits && typeof part === "string" && isList(at.schema)) {
      const kept = part.split(/, |,(?!\d)/).flatMap((item) => visit(item.trim(), at, false) ?? []);
      return kept.length ? kept.join(", ") : undefined;
    }
    const fault = leafFault(part, at, evidence);
    if (!fault) return part;
    if (
      at.held !== undefined &&
      sameValue(applyClaim([at.held].flat(), { op: "add", fragment: part }), [at.held].flat())
    )
      return undefined;
    if (typeof at.held === "string" && applyClaim(at.held, { op: "add", fragment: part }) === at.held) return undefined;
    if (fault.doubt) sifted.doubt ??= fault.reason;
    else sifted.refused.push({ value: part, reason: fault.reason });
    return fault.doubt ? part : undefined;
  };
  sifted.value = visit(value, place, true);
  return sifted;
}

function leafFault(
  value: string | number | boolean,
  { name, schema, as }: Place,
  evidence: Checker,
): Fault | undefined {
  const inferred = { reason: inferredReason, doubt: true };
  const label = labelOf(name, schema);
  const chosen = optionsOf(schema).includes(value);
  if (/^(true|false)$/i.test(String(value)) || (chosen && /^(yes|no)$/i.test(String(value)))) {
    return statesFlag(name, /^(true|yes)$/i.test(String(value)), evidence, as) ? undefined : inferred;
  }
  const text = String(value);
  // A resolved date is checked by resolving the quote again, in code.
  const [, day, clock] = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)[\d:.Z+-]*)?$/.exec(text) ?? [];
  if (day && !evidence.text.includes(text)) {
    const right = evidence.dates.includes(day) && (!clock || clock === "00:00" || evidence.clockTimes.includes(clock));
    // A date that code cannot read, as in most languages, is left to a second look.
    const doubt = !evidence.datePhrases.some(({ sure }) => sure) && isPlausible(day, evidence);
    return right ? undefined : { reason: "Its quote does not give that date.", doubt };
  }
  const fault = evidence.fault(chosen ? spoken(text) : text, { as, label });
  const none = value === 0 && isNegated(evidence.text);
  // So is a number, where code cannot read one in words.
  const spelled = typeof value === "number" && !/\d/.test(evidence.text) && !hasLexicon(evidence.text);
  return fault && !fault.doubt && (chosen || none || spelled) ? inferred : fault;
}

/** Whether the quote says a flag in the words of its name: "I don't smoke" for `smokes: false`. */
function statesFlag(name: string, value: boolean, evidence: Checker, as: Reading["as"]): boolean {
  const wanted = contentWords(spoken(name));
  const said = readWords(evidence.text);
  const agrees = wanted.every((word) =>
    said.some((candidate) => backs(candidate, word) && candidate.negated !== value),
  );
  return agrees && !evidence.fault(`${value ? "" : "not "}${spoken(name)}`, { as });
}
