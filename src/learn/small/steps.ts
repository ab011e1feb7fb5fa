import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { SourceEvent } from "../../core/proposal.ts";
import { sentences } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { isSmallTalk, oneLine } from "./questions.ts";

export interface Outline {
  title: { name: string; when: string } | undefined;
  steps: { text: string; call: Passage }[];
}

export const isCall = ({ event }: Passage) => event.type === "tool_call" && event.role !== "tool";

/** A small model copies payloads and drops steps, so code lists the calls that did not fail, under the user's request. */
export function listCalls(passages: Passage[]): Outline {
  const steps = passages
    .flatMap((call, index) =>
      isCall(call) && !failed(passages[index + 1]?.event) ? [{ text: stepOf(call), call }] : [],
    )
    .filter((step, index, all) => step.text !== all[index - 1]?.text);
  const request = passages
    .filter(({ event }) => event.role === "user")
    .flatMap(({ text }) => sentences(text).map(({ start, end }) => oneLine(text.slice(start, end))))
    .find((sentence) => !isSmallTalk(sentence));
  const when = request ?? steps.at(-1)?.text;
  return { title: when === undefined ? undefined : { name: when.slice(0, 200).toWellFormed(), when }, steps };
}

const asObject = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

function failed(result: SourceEvent | undefined): boolean {
  const { error, isError, is_error } = asObject(result?.payload);
  return result?.type === "error" || (result?.role === "tool" && Boolean(error || isError || is_error));
}

/** The tool and the names of its arguments. Their values belong to this case alone. */
function stepOf({ event, text }: Passage): string {
  const payload = asObject(event.payload);
  const call = { ...payload, ...asObject(payload.function) };
  const tool = call.name ?? call.toolName ?? call.tool;
  if (typeof tool !== "string") return oneLine(text);
  const names = Object.keys(asObject(call.arguments ?? call.args ?? call.input));
  return oneLine(names.length > 0 ? `${tool}(${names.join(", ")})` : tool)
    .slice(0, 1000)
    .toWellFormed();
}
