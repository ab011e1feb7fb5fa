import "../support/no-tracing.ts";
import { openMemory } from "ingat";
import { hashEmbedder } from "ingat/testing";

/** Ana's scope as ADK names it, so that every framework uses the same one. */
export const scope = { app_name: "app", user_id: "ana" };

/** A memory that is closed when the test ends, and Ana's part of it. */
export async function start(test, options) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const memory = await openMemory({ store: ":memory:", model: false, embedder: hashEmbedder(), onError, ...options });
  test.after(() => memory.close());
  return { memory, ana: memory.scope(scope), errors };
}

/** Oldest first. */
export const eventsOf = async (scoped) => (await scoped.events.list()).items.reverse();

export const saidBy = async (scoped, speaker) =>
  (await eventsOf(scoped)).filter(({ role }) => role === speaker).map(({ text }) => text);

/**
 * Stands in for an agent's model. It gives each reply in turn, and the last from then on: a text, or
 * `{ tool, input }`. Each of its `prompts` is a list of `{ role, text }`.
 */
export function script(...replies) {
  const prompts = [];
  function answer(prompt) {
    prompts.push(prompt);
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return reply.tool ? { ...reply, id: `call-${prompts.length}` } : { text: reply };
  }
  return { prompts, answer };
}
