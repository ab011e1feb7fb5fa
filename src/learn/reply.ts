import { IngatError } from "../core/errors.ts";
import { isJsonObject, type Json, type JsonObject, mapStrings } from "../core/json.ts";
import { limits } from "../core/limits.ts";
import { storable } from "../core/text.ts";

export function badReply(fault: string): IngatError {
  return new IngatError("bad_model_reply", `The model's reply ${fault}.`);
}

/**
 * Finds the JSON object in a reply, whatever prose, fences or reasoning surround it: the last one
 * that has one of `keys`, unless it is empty and an earlier one is not. A reply that is only `{}` counts as an answer.
 */
export function readReply(reply: string, keys: readonly string[]): JsonObject {
  const thoughts = /^\s*<think>/.test(reply) ? reply.indexOf("</think>") : 0;
  if (thoughts < 0) throw badReply("was cut off");
  const text = reply.slice(thoughts && thoughts + "</think>".length);
  if (/^(```(json)?)?\{\}(```)?$/.test(text.replace(/\s/g, ""))) return {};
  const opening = /\{\s*"/g;
  let found: JsonObject | undefined;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    opening.lastIndex = endOfObject(text, match.index);
    const value = parseJson(text.slice(match.index, opening.lastIndex));
    if (!isJsonObject(value) || !keys.some((key) => Object.hasOwn(value, key))) continue;
    if (!found || says(value, keys) || !says(found, keys)) found = value;
  }
  if (!found) throw badReply("holds no JSON object of the form asked for");
  const misfiled = Object.values(found).some((list) => Array.isArray(list) && list.some(isJsonObject));
  if (misfiled && !says(found, keys)) throw badReply("has its items under a name that was not asked for");
  return found;
}

/** One of a reply's lists. Leaving it out is the same as leaving it empty. */
export function listIn(reply: JsonObject, key: string): Json[] {
  const list = reply[key] ?? [];
  if (!Array.isArray(list)) throw badReply(`has a "${key}" that is not a list`);
  return list;
}

function says(object: JsonObject, keys: readonly string[]): boolean {
  return keys.some((key) => [object[key] ?? []].flat().length > 0);
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (inString && char === "\\") index++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if ((char === "{" || char === "[") && ++depth > limits.jsonDepth) throw badReply("nests too deeply");
    else if ((char === "}" || char === "]") && --depth === 0) return index + 1;
  }
  throw badReply("was cut off");
}

/** Undefined for what is not JSON, or nests too deeply to store. */
export function parseJson(text: string): Json | undefined {
  try {
    endOfObject(text, 0);
    return mapStrings(JSON.parse(text), storable);
  } catch {
    // The parser's message quotes the text, which must not reach a log.
    return undefined;
  }
}
