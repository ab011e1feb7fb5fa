import { asIngatError, IngatError } from "../../core/errors.ts";
import { type Json, own, present } from "../../core/json.ts";
import { type Redact, redactJson, withoutSecrets } from "../../core/secrets.ts";
import type { Columns } from "../../store/columns.ts";
import type { Engine } from "../engine.ts";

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

/** Redacts those of these fields that their table declares to be users' text. */
export async function redactFields<Given extends object>(
  engine: Engine,
  { columns }: { columns: Columns },
  given: Given,
) {
  if (!engine.redact) return given;
  const clean: Record<string, Json | undefined> = {};
  for (const [name, value] of Object.entries(given)) {
    const { userText } = own(columns, name) ?? {};
    if (userText === "content" || userText === "details") clean[name] = await redacted(engine, value);
  }
  return { ...given, ...clean };
}

export async function redactJobOptions<Options extends { metadata?: Json; labels?: Json }>(
  engine: Engine,
  options: Options,
) {
  const { metadata, labels } = options;
  return { ...options, ...(await redacted(engine, present({ metadata, labels }))) };
}
