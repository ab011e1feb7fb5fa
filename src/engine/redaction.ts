import { asIngatError, IngatError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { type Redact, redactJson, withoutSecrets } from "../core/secrets.ts";
import type { Engine } from "./engine.ts";

/** `key` is the name that the text is stored under, when it is inside metadata, a payload or a value. */
export type RedactOption = "secrets" | ((text: string, context: { key?: string }) => string | Promise<string>);

/** Passes every string and number in a value through the caller's redaction, if there is one. */
export async function redacted<T extends Json | undefined>({ redact }: Engine, value: T): Promise<T> {
  return redact && value !== undefined ? ((await redactJson(redact, value)) as T) : value;
}

export function resolveRedaction(option: RedactOption | undefined): Redact | undefined {
  if (option === undefined) return undefined;
  if (option === "secrets") return withoutSecrets;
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
