import type { EmbedderRuntime } from "../../core/contracts.ts";
import { groupBy } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { passagesOf } from "../../recall/passages.ts";
import { encodeCodes } from "../../recall/vectors/quantize.ts";
import { lockScope } from "../../store/scopes.ts";
import { type EmbedderRow, holdRole } from "../../store/search/embedders.ts";
import { type EmbeddedEntry, type WaitingEntry, writeVectors } from "../../store/search/vectors.ts";
import type { Store } from "../../store/store.ts";
import type { ModelHealth } from "./model-health.ts";

export const entriesPerPage = 64;
const mostPerCall = 64;
/** Calls are sized to take about this long, so that little is lost with one. */
const aimMs = 5000;
/** For an embedder that has no time limit of its own. */
const silenceMs = 60_000;

export interface Batch {
  embedded: (EmbeddedEntry & { scopePk: number })[];
  /** What a working embedder would not take. It must not hold up the rest. */
  refused: { pk: number; cause: unknown }[];
}

/** Embeds entries in calls whose size follows the embedder's speed. */
export class Batcher {
  readonly #embedder: EmbedderRuntime;
  readonly #health: ModelHealth;
  readonly #deadlineMs: number;
  #size = 8;

  constructor(embedder: EmbedderRuntime, health: ModelHealth) {
    this.#embedder = embedder;
    this.#health = health;
    this.#deadlineMs = embedder.timeoutMs ? Number.POSITIVE_INFINITY : silenceMs;
  }

  /** Yields the entries that each call finishes. Throws when the embedder is down. */
  async *embed(entries: WaitingEntry[]): AsyncGenerator<Batch> {
    const open = [];
    for (const entry of entries) open.push(await this.#health.bounded(this.#cut(entry), this.#deadlineMs));
    for (let first = open[0]; first; first = open[0]) {
      await pauseIfBusy();
      const due = open.slice(0, this.#size).flatMap((each) => {
        const next = each.texts.slice(each.vectors.length, each.vectors.length + this.#size);
        return next.map((text) => ({ text, each }));
      });
      const call = due.slice(0, this.#size);
      try {
        const vectors = await this.#call(call.map(({ text }) => text));
        for (const [i, vector] of vectors.entries()) call[i]?.each.vectors.push(vector);
      } catch (cause) {
        this.#size = Math.ceil(call.length / 2);
        // Tells an embedder that is down from a call that it refuses or cannot finish in time.
        await this.#health.call(() => this.#embedder.embed(["hello"], { purpose: "document" }), this.#deadlineMs);
        if (call.length > 1 || ++first.failures < 2) continue;
        open.shift();
        yield { embedded: [], refused: [{ pk: first.entry.pk, cause }] };
      }
      const finished = open.splice(0, open.filter(({ texts, vectors }) => vectors.length === texts.length).length);
      const embedded = finished.map(({ entry: { pk, scope_pk, text }, vectors, windows }) => {
        const codes = encodeCodes(vectors.slice(0, windows), vectors.slice(windows));
        return { pk, scopePk: scope_pk, text, vectors: vectors.slice(0, windows), codes };
      });
      if (embedded.length > 0) yield { embedded, refused: [] };
    }
  }

  /** The texts to embed for an entry: its windows, then its statements. */
  async #cut(entry: WaitingEntry) {
    await pauseIfBusy();
    const { texts: whole, statements } = passagesOf(entry.text, entry.record);
    const start = async (text: string) => (await this.#embedder.windows(text))[0] ?? text;
    const windows =
      whole.length === 1 ? await this.#embedder.windows(whole.join()) : await Promise.all(whole.map(start));
    const texts = [...windows, ...(await Promise.all(statements.map(start)))];
    return { entry, texts, windows: windows.length, vectors: [] as Float32Array[], failures: 0 };
  }

  async #call(texts: string[]): Promise<Float32Array[]> {
    const started = performance.now();
    const embed = () => this.#embedder.embed(texts, { purpose: "document" });
    const vectors = await this.#health.call(embed, this.#deadlineMs);
    const aim = Math.min(aimMs, (this.#embedder.timeoutMs ?? silenceMs) / 3);
    const fitting = Math.floor((texts.length * aim) / (performance.now() - started));
    this.#size = Math.max(1, Math.min(fitting, 2 * this.#size, mostPerCall));
    return vectors;
  }
}

/** Returns how many entries it stored, or undefined when the embedder has lost its role. */
export async function storeBatch(store: Store, target: EmbedderRow, { embedded }: Batch): Promise<number | undefined> {
  const byScope = [...groupBy(embedded, (entry) => entry.scopePk)].sort(([a], [b]) => a - b);
  return store.transaction(async (tx) => {
    if (!(await holdRole(store, tx, target))) return undefined;
    let stored = 0;
    for (const [scopePk, entries] of byScope) {
      if (!(await lockScope(tx, { pk: scopePk }))) continue;
      const owner = { scopePk, embedderPk: target.pk, active: target.role === "active" };
      stored += await writeVectors(store, tx, owner, entries);
    }
    return stored;
  });
}

/**
 * Hands each page of entries to `handle` until there is none or it returns false. Two pages are in hand
 * at a time, so that the embedder is busy while one is being stored.
 */
export async function eachPage(
  read: (afterPk: number) => Promise<WaitingEntry[]>,
  handle: (page: WaitingEntry[]) => Promise<boolean>,
): Promise<void> {
  let earlier = Promise.resolve(true);
  try {
    for (let page = await read(0); page.length > 0; page = await read((page.at(-1) as WaitingEntry).pk)) {
      const before = earlier;
      earlier = handle(page);
      earlier.catch(() => {});
      if (!(await before)) break;
    }
  } finally {
    await earlier;
  }
}
