import type { Model, ModelRequest } from "../core/contracts.ts";
import { IngatError, throwIfAborted } from "../core/errors.ts";
import { countTokens } from "../core/tokens.ts";

export type Prompt = Pick<ModelRequest, "task" | "messages" | "schema">;

export interface Asker {
  model: Model;
  signal?: AbortSignal;
}

const longestReply = 4096;
/** More than this in one call, and models start to skip things. */
const longestInput = 3000;
const smallestWindow = 200;

export function sizeOf({ messages }: Prompt): number {
  return messages.reduce((sum, { content }) => sum + countTokens(content) + 5, 0);
}

/** The model's tokenizer is not ours, so a tenth of its window stays free. */
export function spareTokens(model: Model, prompt: Prompt): number {
  return Math.floor(model.contextTokens * 0.9) - sizeOf(prompt);
}

/** How much input fits beside the prompt's fixed part, leaving the rest for what is known and for the reply. */
export function roomFor(model: Model, fixed: Prompt, share = 0.5): number {
  return Math.min(longestInput, Math.floor(spareTokens(model, fixed) * share));
}

/** The first items, as many as fit in `budget` tokens. */
export function fitting<Item>(items: Item[], budget: number, textOf: (item: Item) => string): Item[] {
  let used = 0;
  const over = items.findIndex((item) => {
    used += countTokens(textOf(item));
    return used > budget;
  });
  return over < 0 ? items : items.slice(0, over);
}

export function windowTooSmall(model: Model): IngatError {
  return new IngatError(
    "too_large",
    `The model's window of ${model.contextTokens} tokens cannot hold the instructions. Raise its contextTokens, or shorten the schema's descriptions and the topics.`,
  );
}

export async function ask({ model, signal }: Asker, prompt: Prompt, maxTokens = longestReply): Promise<string> {
  throwIfAborted(signal);
  const spare = spareTokens(model, prompt);
  if (spare < Math.min(maxTokens, 24)) throw windowTooSmall(model);
  const { text } = await model.generate({ ...prompt, maxTokens: Math.min(maxTokens, spare), signal });
  return text;
}

/** Runs work again in a smaller window each time the model finds a prompt too large. No prompt that large is sent again. */
export async function shrinking<Result>(model: Model, work: (model: Model) => Promise<Result>): Promise<Result> {
  let refusal: { tokens: number; error: IngatError } | undefined;
  let needed = 0;
  const generate: Model["generate"] = async (request) => {
    const tokens = sizeOf(request);
    try {
      if (refusal && tokens >= refusal.tokens) throw refusal.error;
      return await model.generate(request);
    } catch (error) {
      if (error instanceof IngatError && error.code === "too_large") {
        if (error !== refusal?.error || tokens < refusal.tokens) refusal = { tokens, error };
        needed = tokens + request.maxTokens;
      }
      throw error;
    }
  };
  for (let contextTokens = model.contextTokens; ; needed = 0) {
    try {
      return await work({ id: model.id, small: model.small, contextTokens, generate });
    } catch (error) {
      contextTokens = Math.floor(Math.min(contextTokens, needed) * 0.7);
      if (contextTokens < smallestWindow) throw error;
    }
  }
}
