import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { isList } from "../../core/profile-schema.ts";
import type { FieldState } from "../ground/profile.ts";
import { labelOf, optionsOf, spoken } from "../ground/values.ts";
import { languageOf, plain, readWords } from "../language/words.ts";
import type { Line } from "./lines.ts";

/** What sort of words can fill a field. Code can tell most of these apart, where a small model cannot. */
export type Kind = "flag" | "option" | "number" | "date" | "time" | "name" | "text";

/** A field, or one leaf of a nested field. */
export interface LeafField {
  state: FieldState;
  key: string;
  label: string;
  meaning: string;
  schema: JsonObject;
  kind: Kind;
  list: boolean;
  /** Puts a leaf's value in its place in the field. */
  wrap(value: Json): Json;
}

const ownName =
  /^((full|first|last|given|family|preferred|user|customer|display|nick) ?)?(name|nom|prenom|nama( lengkap)?)$/;
const somethingsName =
  /^(?!(the )?(user|person|customer|client|patient|their|his|her|full|first|last|given|family|preferred|what|how)\b)\w+ name\b|name of (?!(the )?(user|person|customer|client|patient))/i;

function kindOf(key: string, schema: JsonObject): Kind {
  const name = spoken(key);
  const options = optionsOf(schema).map(String);
  const most = (pattern: RegExp) => options.filter((option) => pattern.test(option)).length > options.length / 2;
  if (schema.type === "boolean" || most(/^(true|false|yes|no)$/i)) return "flag";
  if (schema.type === "number" || schema.type === "integer" || most(/^\d+$/)) return "number";
  if (options.length > 0) return "option";
  if (/^date/.test(String(schema.format)) || /\b(date|birthday|tanggal)\b/.test(name)) return "date";
  if (schema.format === "time" || /\b(time|heure|jam)$/.test(name)) return "time";
  if (/^(number|num|count) |\b(age|amount|count|quantity|length)$/.test(name)) return "number";
  return ownName.test(name) && !somethingsName.test(String(schema.description ?? "")) ? "name" : "text";
}

export function leavesOf(state: FieldState): LeafField[] {
  const visit = (key: string, schema: JsonObject, wrap: LeafField["wrap"]): LeafField[] => {
    if (schema.readOnly === true) return [];
    if (isJsonObject(schema.properties)) {
      return Object.entries(schema.properties).flatMap(([name, child]) =>
        isJsonObject(child) ? visit(`${key}_${name}`, child, (value) => wrap({ [name]: value })) : [],
      );
    }
    const item = isJsonObject(schema.items) ? schema.items : schema;
    // Telling which details belong to which member of a list is beyond a small model.
    if (item.type === "object") return [];
    const meaning =
      typeof schema.description === "string" ? schema.description.replace(/\s+/g, " ").slice(0, 160) : spoken(key);
    return [
      {
        state,
        key,
        label: labelOf(key, schema),
        meaning,
        schema: item,
        kind: kindOf(key, item),
        list: isList(schema),
        wrap,
      },
    ];
  };
  return visit(state.field.name, state.field.schema, (value) => value);
}

const inRole = /(?:^|, |\b(?:but|and|so) )(?:as|being) (an? [^,?.]+)|\bas (an? [^,?.]+)[?.]?$/i;
const adviceFor =
  /\b(?:suits?|fits?|for|to) ((?:an? (?:\S+ ){1,3}|\S+ )(?:who|that|like me|(?<=an? \S+ )\w+ing(?= \w))\b[^?.]*)/i;
const forAnother = /\b(gift|present|buy|hir\w+|recruit\w*)\b/i;

/**
 * People describe themselves sideways: "as a nurse…", or "which shoes suit a nurse who stands all
 * day?". A small model misses that, so this puts the English sentence's description in the first person.
 */
export function selfDescription(english: string): string | undefined {
  const [, opening, closing] = inRole.exec(english) ?? [];
  const advised = english.includes("?") && !forAnother.test(english) ? adviceFor.exec(english)?.[1] : undefined;
  const description = opening ?? closing ?? advised;
  return description && `I am ${description.trim().replace(/^(\w+)s (?=who|that|like me)/, "a $1 ")}.`;
}

/** Whether a field describes the user, rather than something they are asking for. */
function isTrait({ schema, meaning }: LeafField): boolean {
  if (schema.description === undefined) return true;
  return (
    /\b(user|person|customer|their|they)\b/i.test(meaning) && !/\b(ask|cho[os]|want|trying|search|book)/i.test(meaning)
  );
}

/** A place or a thing that merely comes up, as in "any tips for Rome?", is no trait of the user. */
export function speaksOfSelf({ text, words, question, language }: Line, leaf: LeafField): boolean {
  if (!isTrait(leaf) || leaf.list || question) return true;
  if (/\b(city|town|country|location|ville|kota)\b/i.test(leaf.label)) {
    const home = words.some(({ form }) => /^(live|habite|tinggal)$/.test(language.alike.get(form) ?? ""));
    return (
      home ||
      /\b(i m|i am|we re|we are|je suis|saya|aku|my \w+ is) (?!going|\w+ing to)(\w+ ){0,4}(in|from|a|de|di|dari)\b|\bmy (city|town|country|location|home)/.test(
        plain(text),
      )
    );
  }
  return saysI(text) || selfDescription(text) !== undefined;
}

export function saysI(text: string): boolean {
  const language = languageOf(text);
  return readWords(text, language).some(
    ({ form }) => language.self.has(form) || language.mine.has(form) || /\w{3}ku$/.test(form),
  );
}
