import { asIngatError, IngatError } from "../core/errors.ts";
import { isJsonObject, type Json } from "../core/json.ts";
import { storable } from "../core/text.ts";
import type { Engine } from "./engine.ts";

/** `key` is the name that the text is stored under, when it is inside metadata, a payload or a value. */
export type RedactOption = "secrets" | ((text: string, context: { key?: string }) => string | Promise<string>);

type Redact = (text: string, key?: string) => Promise<string>;

/** Passes every string and number in a value through the caller's redaction, if there is one. */
export async function redacted<T extends Json | undefined>({ redact }: Engine, value: T): Promise<T> {
  return redact && value !== undefined ? ((await redactJson(redact, value)) as T) : value;
}

async function redactJson(redact: Redact, value: Json, key?: string): Promise<Json> {
  if (typeof value === "string" || typeof value === "number") {
    const clean = await redact(String(value), key);
    return clean === String(value) ? value : storable(clean);
  }
  if (Array.isArray(value)) {
    const items = [];
    for (const item of value) items.push(await redactJson(redact, item, key));
    return items;
  }
  if (!isJsonObject(value)) return value;
  const members = [];
  for (const [name, item] of Object.entries(value)) members.push([name, await redactJson(redact, item, name)]);
  return Object.fromEntries(members);
}

export function resolveRedaction(option: RedactOption | undefined): Redact | undefined {
  if (option === undefined) return undefined;
  if (option === "secrets") {
    let rules: Promise<typeof import("./erasure/secrets.ts")> | undefined;
    return async (text, key) => {
      rules ??= import("./erasure/secrets.ts");
      return (await rules).withoutSecrets(text, key);
    };
  }
  if (typeof option !== "function") throw new IngatError("invalid_input", '`redact` is "secrets" or a function.');
  return async (text, key) => {
    try {
      const clean = await option(text, { key });
      if (typeof clean !== "string") throw new TypeError(`It returned ${typeof clean} instead of a string.`);
      return clean;
    } catch (error) {
      throw asIngatError(error, "internal", "The `redact` function failed, so nothing was stored. ");
    }
  };
}
