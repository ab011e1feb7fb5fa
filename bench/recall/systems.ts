import { countTokens } from "../../src/core/tokens.ts";
import { type Embedder, type MemoryOptions, openMemory } from "../../src/index.ts";
import { openMem0 } from "../peers/mem0.ts";
import { openTextbook } from "../peers/textbook.ts";
import { eventOf, type Item, type Turn, textOf } from "./sets.ts";

export const contextTokens = 2000;

/** Something under test. Both calls return the ids of turns. */
export interface System {
  load(items: Item[]): Promise<void>;
  /** The first ten hits, and the turns inside the context budget when `context` is set. */
  ask(item: Item, question: string, context: boolean): Promise<{ top: string[]; inContext: string[] }>;
  close(): Promise<void>;
}

export async function ingat(options: MemoryOptions): Promise<System> {
  const onError = (error) => {
    console.error(`The run is void: ${error.message}`);
    process.exit(1);
  };
  const memory = await openMemory({ model: false, worker: false, onError, ...options });
  const scopeOf = (item: Item) => memory.scope({ user_id: item.id });
  return {
    async load(items) {
      for (const item of items) await scopeOf(item).record(item.turns.map(eventOf), { learn: false });
      await memory.settle();
    },
    async ask(item, question, context) {
      const hits = await scopeOf(item).search(question);
      const { items = [] } = context ? await scopeOf(item).context(question, { maxTokens: contextTokens }) : {};
      // A turn that was cut short may have lost the evidence, so it does not count.
      return { top: hits.map(({ id }) => id), inContext: items.filter((each) => !each.shortened).map(({ id }) => id) };
    },
    close: () => memory.close(),
  };
}

/** The text that gave mem0 its best scores. */
function peerText(turn: Turn): string {
  if (!turn.time) return textOf(turn);
  const day = new Date(`${turn.time}Z`).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  return `[${day}] ${turn.speaker}: ${textOf(turn)}`;
}

/** A peer's hits, one a line, cut to the same budget. */
function answerFrom(hits: { id: string; text: string }[]) {
  let left = contextTokens;
  const fitting = hits.filter(({ text }) => {
    left -= countTokens(`${text}\n`);
    return left >= 0;
  });
  return { top: hits.slice(0, 10).map(({ id }) => id), inContext: fitting.map(({ id }) => id) };
}

const enoughForContext = 100;

export async function mem0(embedder: Embedder): Promise<System> {
  // A store each, since its embedded search reads every user's rows.
  const stores = new Map();
  return {
    async load(items) {
      for (const item of items) {
        const store = await openMem0(embedder, { file: ":memory:" });
        stores.set(item.id, store);
        await embedder.embed(item.turns.map(peerText), { purpose: "document" });
        for (const turn of item.turns) await store.add(item.id, peerText(turn), turn.id);
      }
    },
    async ask(item, question, context) {
      // The limit changes which candidates it weighs, so the ten are asked for on their own.
      const search = async (limit) => answerFrom(await stores.get(item.id).search(item.id, question, limit));
      return { top: (await search(10)).top, inContext: context ? (await search(enoughForContext)).inContext : [] };
    },
    close: async () => {},
  };
}

export async function textbook(embedder: Embedder, url: string, table: string): Promise<System> {
  const store = await openTextbook(url, table, embedder.dimensions);
  return {
    async load(items) {
      for (const { id: user, turns } of items) {
        const vectors = await embedder.embed(turns.map(peerText), { purpose: "document" });
        await store.add(
          user,
          turns.map((turn, i) => ({ id: turn.id, text: peerText(turn), vector: vectors[i] })),
        );
      }
      await store.analyze();
    },
    async ask(item, question, context) {
      const [vector] = await embedder.embed([question], { purpose: "query" });
      const search = async (limit) => answerFrom(await store.search(item.id, vector, limit));
      return { top: (await search(10)).top, inContext: context ? (await search(enoughForContext)).inContext : [] };
    },
    close: () => store.close(),
  };
}
