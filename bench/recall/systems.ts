import { countTokens } from "../../src/core/tokens.ts";
import { type Embedder, type MemoryOptions, openMemory } from "../../src/index.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { openMem0 } from "../peers/mem0.ts";
import { openTextbook } from "../peers/textbook.ts";
import { type Asking, eventOf, type Item, type Question, type Shown, type Turn, textOf } from "./sets.ts";

/** Something under test. */
export interface System {
  load(item: Item): Promise<void>;
  ask(item: Item, question: Question): Asking;
  close(): Promise<void>;
}

/** `archive` sends the turns to cold storage first: by ending every session, or by 181 idle days. */
export async function ingat(options: MemoryOptions, archive?: "ended" | "aged"): Promise<System> {
  const onError = (error) => {
    console.error(`The run is void: ${error.message}`);
    process.exit(1);
  };
  let now = 0;
  const clock = { ...manualClock(), now: () => now };
  // A session's turns are archived once it has a summary, which takes a model. This one learns no facts.
  const model = archive === "ended" && scriptedModel([]);
  const memory = await openMemory({ model, worker: false, clock, onError, ...options });
  const scopeOf = (item: Item) => memory.scope({ user_id: item.id });
  return {
    async load(item) {
      const times = item.turns.flatMap(({ time }) => time ?? []).sort();
      now = Date.parse(`${item.askedAt ?? times.at(-1) ?? "2026-01-01T00:00:00"}Z`);
      const events = item.turns.map(eventOf);
      await scopeOf(item).record(events, { learn: archive === "ended" });
      for (const id of new Set(archive === "ended" ? events.map(({ session }) => session) : [])) {
        await scopeOf(item).session(id).end();
      }
      await memory.settle();
      if (archive !== "aged") return;
      now += 181 * 86_400_000;
      await memory.maintain();
    },
    ask(item, { text, before }) {
      const roles = ["user", "assistant"];
      const query = before ? [...before, { text }].map(({ text }, i) => ({ role: roles[i % 2], text })) : text;
      return {
        search: () => scopeOf(item).search(query),
        context: async (maxTokens) => (await scopeOf(item).context(query, { maxTokens })).items,
      };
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

const peerQuery = ({ before = [], text }: Question) => [...before.map(textOf), text].join("\n");

/** A peer's context is its hits, one a line, cut to the budget. */
function askPeer(search: (limit: number) => Promise<Shown>): Asking {
  return {
    // The limit changes which candidates mem0 weighs, so the ten are asked for on their own.
    search: () => search(10),
    async context(maxTokens) {
      let left = maxTokens;
      return (await search(100)).filter(({ text }) => {
        left -= countTokens(`${text}\n`);
        return left >= 0;
      });
    },
  };
}

export async function mem0(embedder: Embedder): Promise<System> {
  let store: Awaited<ReturnType<typeof openMem0>>;
  return {
    async load(item) {
      // A store each, since its embedded search reads every user's rows.
      store = await openMem0(embedder, { file: ":memory:" });
      await embedder.embed(item.turns.map(peerText), { purpose: "document" });
      for (const turn of item.turns) await store.add(item.id, peerText(turn), turn.id);
    },
    ask: (item, question) => askPeer((limit) => store.search(item.id, peerQuery(question), limit)),
    close: async () => {},
  };
}

export async function textbook(embedder: Embedder, url: string, table: string): Promise<System> {
  const store = await openTextbook(url, table, embedder.dimensions);
  return {
    async load({ id: user, turns }) {
      const vectors = await embedder.embed(turns.map(peerText), { purpose: "document" });
      await store.add(
        user,
        turns.map((turn, i) => ({ id: turn.id, text: peerText(turn), vector: vectors[i] })),
      );
      await store.analyze();
    },
    ask: (item, question) =>
      askPeer(async (limit) => {
        const [vector] = await embedder.embed([peerQuery(question)], { purpose: "query" });
        return store.search(item.id, vector, limit);
      }),
    close: () => store.close(),
  };
}
