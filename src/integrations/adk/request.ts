import type { Fixes } from "../fixes.ts";
import { paragraphs } from "../message.ts";
import type { ContextParts } from "../recall.ts";
import { type AdkPart, outcomeOf } from "./events.ts";

/** Only what is used here of ADK's `LlmRequest`. Its contents are copies of the session's. */
export interface LlmRequest {
  contents: { role?: string; parts?: AdkPart[] }[];
  config?: { systemInstruction?: unknown };
}

/** `PRELOAD_MEMORY` puts a whole context in the system prompt, which then changes on every turn. */
const preloaded =
  /(\n\n)?(The following content is from your previous conversations[^<]*)?<PAST_CONVERSATIONS>\n<ingat-context[\s\S]*<\/ingat-context>\n<\/PAST_CONVERSATIONS>\n?/;

/** Puts the context's two parts in the place of what was preloaded. */
export function placeContext(request: LlmRequest, { standing, recalled }: ContextParts): void {
  const asked = newestAsked(request);
  const user = request.contents[asked];
  if (user && recalled) request.contents[asked] = { ...user, parts: [...(user.parts ?? []), { text: recalled }] };

  const own = `${request.config?.systemInstruction ?? ""}`.replace(preloaded, "");
  const systemInstruction = paragraphs(own, standing, user ? "" : recalled) || undefined;
  request.config = { ...request.config, systemInstruction };
}

/** Adds to each failed call of this turn the fix that is known for it. */
export async function placeFixes(request: LlmRequest, fixes: Fixes): Promise<void> {
  const results = request.contents
    .slice(newestAsked(request) + 1)
    .flatMap(({ parts = [] }) => parts.flatMap(({ functionResponse }) => functionResponse ?? []));
  const found = await fixes.of(results.map(({ name = "", response }) => ({ name, ...outcomeOf(response) })));
  for (const [index, result] of results.entries()) {
    if (found[index]) result.response = { ...result.response, memory: found[index] };
  }
}

function newestAsked({ contents }: LlmRequest): number {
  return contents.findLastIndex(
    ({ role, parts = [] }) => role === "user" && !parts.some(({ functionResponse }) => functionResponse),
  );
}
