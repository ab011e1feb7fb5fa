import { type Json, mapStrings } from "../core/json.ts";
import type { Engine } from "./engine.ts";

/** Passes every string in a value through the caller's redaction, if there is one. */
export async function redacted<T extends Json | undefined>({ redact }: Engine, value: T): Promise<T> {
  if (!redact || value === undefined) return value;
  const clean = new Map<string, string>();
  mapStrings(value, (text) => clean.set(text, text) && text);
  for (const text of clean.keys()) clean.set(text, await redact(text));
  return mapStrings(value, (text) => clean.get(text) ?? "") as T;
}

export type RedactOption = (text: string) => string | Promise<string>;

export function resolveRedaction(option: RedactOption | undefined): Engine["redact"] {
  return option && (async (text) => option(text));
}
