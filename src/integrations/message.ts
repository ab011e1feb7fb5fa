import { withoutRecalled } from "../core/recalled.ts";
import type { FinishedCall } from "../core/tool-call.ts";

/** A conversation's message, in any framework. */
export interface Message {
  /** `framework` has the user's role in the prompt, but no person wrote it: a summary of earlier turns, for one. */
  role: "user" | "assistant" | "tool" | "framework";
  text: string;
  /** The call that a `tool` message answers. */
  call?: ToolResult;
}

export interface ToolResult extends FinishedCall {
  /** The framework's id of the call. Some providers use the same one again. */
  id: string;
}

/** The text of a message's content, without its images, files, reasoning or anything that was recalled. */
export function textOf(content: unknown): string {
  const parts: { type?: unknown; text?: unknown }[] = Array.isArray(content) ? content : [{ text: content }];
  const spoken = parts.filter(
    ({ type = "text", text }) => typeof text === "string" && /^(\w+put_)?text$/.test(`${type}`),
  );
  return withoutRecalled(spoken.map(({ text }) => text).join("\n")).trim();
}

/** Joins the texts that are not empty. */
export function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
