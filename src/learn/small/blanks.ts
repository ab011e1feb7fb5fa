import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Slot } from "../ground/profile.ts";
import { isList, labelOf, optionsOf, spoken } from "../ground/values.ts";

/** What sort of words can fill a blank. Code can tell most of these apart, where a small model cannot. */
export type Kind = "flag" | "option" | "number" | "date" | "time" | "name" | "text";

/** A field, or one leaf of a nested field. */
export interface Blank {
  slot: Slot;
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

export function blanksOf(slot: Slot): Blank[] {
  const visit = (key: string, schema: JsonObject, wrap: Blank["wrap"]): Blank[] => {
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
        slot,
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
  return visit(slot.field.name, slot.field.schema, (value) => value);
}
