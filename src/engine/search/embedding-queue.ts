import type { EmbedderRuntime } from "../../core/contracts.ts";
import { asIngatError, IngatError, messageOf, throwIfAborted } from "../../core/errors.ts";
import { field } from "../../recall/record.ts";
import { readWaiting, scopesWaiting, type WaitingEntry } from "../../store/search/vectors.ts";
import type { SearchIndexParts } from "../search-index.ts";
import { type Batch, Batcher, eachPage, entriesPerPage, storeBatch } from "./embed.ts";
import { briefMs, type ModelHealth, timedOut, within } from "./model-health.ts";
import type { VectorSpace } from "./vector-space.ts";

const writeDeadlineMs = 2000;
const refusalPauseMs = 600_000;

/** One scope's waiting entries being embedded. */
interface Drain {
  finished: Promise<void>;
  startedAt: number;
  /** Set by a write that came while it ran. */
  again: boolean;
  stored: number;
  failed: boolean;
}

/** Gives vectors to the entries that lack them. The queue itself is in the store, so nothing is lost with a process. */
export class EmbeddingQueue {
  readonly #parts: SearchIndexParts & { embedder: EmbedderRuntime };
  readonly #space: VectorSpace;
  readonly #health: ModelHealth;
  readonly #batcher: Batcher;
  readonly #closing: AbortSignal;
  readonly #drains = new Map<number, Drain>();
  /** When each refused entry may be tried again. */
  readonly #refused = new Map<number, number>();

  constructor(
    parts: SearchIndexParts & { embedder: EmbedderRuntime },
    space: VectorSpace,
    health: ModelHealth,
    closing: AbortSignal,
  ) {
    this.#parts = parts;
    this.#space = space;
    this.#health = health;
    this.#batcher = new Batcher(parts.embedder, health);
    this.#closing = closing;
  }

  async embedNew(scopePk: number): Promise<void> {
    // While the embedder is down, one scope at a time finds out whether it is back.
    if (this.#health.down && this.#drains.size > 0 && !this.#drains.has(scopePk)) return;
    const drain = this.#drain(scopePk);
    const [oldest = drain] = this.#drains.values();
    const silentMs = performance.now() - Math.max(oldest.startedAt, this.#health.answeredAt);
    await within(drain.finished, this.#health.down || silentMs > writeDeadlineMs ? briefMs : writeDeadlineMs);
  }

  async embedPending({ scopePk, signal }: { scopePk?: number; signal?: AbortSignal }): Promise<number> {
    let stored = 0;
    for (const pk of scopePk === undefined ? await scopesWaiting(this.#parts.store.db) : [scopePk]) {
      throwIfAborted(signal);
      const drain = this.#drain(pk);
      if ((await within(drain.finished, Number.POSITIVE_INFINITY, signal)) === timedOut) throwIfAborted(signal);
      stored += drain.stored;
      if (drain.failed) break;
    }
    return stored;
  }

  /** Once the closing signal has fired, this is quick. */
  async idle(): Promise<void> {
    await Promise.all(Array.from(this.#drains.values(), (drain) => drain.finished));
  }

  #drain(scopePk: number): Drain {
    let drain = this.#drains.get(scopePk);
    if (drain) drain.again = true;
    else {
      drain = { finished: Promise.resolve(), startedAt: performance.now(), again: true, stored: 0, failed: false };
      this.#drains.set(scopePk, drain);
      drain.finished = this.#run(scopePk, drain);
    }
    return drain;
  }

  async #run(scopePk: number, drain: Drain): Promise<void> {
    const { store, report } = this.#parts;
    try {
      drain.failed = this.#space.foreign && !(await this.#space.refresh());
      while (drain.again && !drain.failed && !this.#closing.aborted) {
        drain.again = false;
        const handle = async (page: WaitingEntry[]) => {
          if (!(await this.#embedPage(page, drain))) drain.failed = true;
          return !drain.failed;
        };
        const read = (afterPk: number, zeroAt?: number) =>
          readWaiting(store.db, scopePk, afterPk, entriesPerPage, zeroAt);
        const first = await read(0);
        if (first.length < entriesPerPage) await handle(first);
        else {
          // In a backlog, what users said goes before what assistants and tools did.
          await eachPage((afterPk) => read(afterPk, field.generated), handle);
          if (!drain.failed) await eachPage(read, handle);
        }
      }
    } catch (error) {
      drain.failed = true;
      if (!this.#closing.aborted) report(asIngatError(error));
    } finally {
      this.#drains.delete(scopePk);
    }
  }

  /** False when the embedder is down or the store is closing. */
  async #embedPage(page: WaitingEntry[], drain: Drain): Promise<boolean> {
    const due = page.filter(({ pk }) => (this.#refused.get(pk) ?? 0) <= this.#parts.clock.now());
    const batches = this.#batcher.embed(due);
    while (!this.#closing.aborted) {
      const next = await batches.next().catch((cause) => void this.#health.fail(cause));
      if (next?.done) return true;
      if (!next || !(await this.#store(next.value, drain))) break;
    }
    return false;
  }

  async #store(batch: Batch, drain: Drain): Promise<boolean> {
    this.#noteRefusals(batch);
    const dimensions = batch.embedded[0]?.vectors[0]?.length;
    if (dimensions === undefined) return true;
    const target = await this.#space.forWriting(dimensions);
    const stored = target && (await storeBatch(this.#parts.store, target, batch));
    if (stored !== undefined) {
      drain.stored += stored;
      return true;
    }
    drain.again = await this.#space.refresh();
    return drain.again;
  }

  #noteRefusals({ refused }: Batch): void {
    const { clock, report } = this.#parts;
    const [first] = refused;
    if (first && this.#refused.size === 0) {
      const message = `The embedder refuses some texts, which are found by keyword only. ${messageOf(first.cause)}`;
      report(new IngatError("embedder_unavailable", message, { cause: first.cause }));
    }
    for (const { pk } of refused) this.#refused.set(pk, clock.now() + refusalPauseMs);
  }
}
