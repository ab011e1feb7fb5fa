import { openMemory } from "../../src/index.ts";
import type { MeteredModel } from "./cached-model.ts";
import type { Split } from "./sample.ts";

export interface Run {
  model: MeteredModel;
  split: Split;
  size: number;
  /** How many items are in progress at once. */
  parallel: number;
  /** The set's `data.json`. */
  data;
}

/** One line of a table: figures by column. */
export type Row = Record<string, string | number>;

export const ratio = (part: number, all: number) => (all === 0 ? "n/a" : (part / all).toFixed(2));

/** Runs one system over a sample, and adds the tokens that it used. */
export async function metered(system: string, model: MeteredModel, work: () => Promise<Row>): Promise<Row> {
  const before = { ...model.tokens };
  const row = await work();
  return {
    system,
    ...row,
    "tokens in": model.tokens.input - before.input,
    "tokens out": model.tokens.output - before.output,
  };
}

/** Maps over items, a few at a time, and keeps their order. */
export async function mapInParallel<Item, Result>(
  items: Item[],
  parallel: number,
  work: (item: Item) => Promise<Result>,
) {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: parallel }, worker));
  return results;
}

/** A scope in a new store. No embedder is needed, since a scope here never has more facts than consolidation sees. */
export async function withScope(model: MeteredModel, { learning = {}, ...options }, work) {
  const memory = await openMemory({
    store: ":memory:",
    model,
    embedder: false,
    worker: false,
    onError() {},
    ...options,
  });
  try {
    await memory.configure({ learning });
    return await work(memory.scope({ user_id: "bench" }), memory);
  } finally {
    await memory.close();
  }
}

/** An unreadable reply is the model's failure and scores as such. Any other error stops the run. */
export function unlessBadReply(error): undefined {
  if (error.code !== "bad_model_reply") throw error;
}

export const asEvents = (turns) =>
  turns.map(({ speaker, text }) => ({ role: speaker, text, session: "s", time: "2019-03-01T09:00:00Z" }));
