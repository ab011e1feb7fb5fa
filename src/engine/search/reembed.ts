import type { EmbedderRuntime, Progress } from "../../core/contracts.ts";
import { asIngatError, IngatError, throwIfAborted } from "../../core/errors.ts";
import {
  claimRole,
  countEntries,
  dropVectors,
  type EmbedderRole,
  type EmbedderRow,
  holdRole,
  readEmbedders,
  readNotEmbeddedBy,
  requeueMissing,
  setRole,
} from "../../store/search/embedders.ts";
import type { Store } from "../../store/store.ts";
import { Batcher, eachPage, entriesPerPage, storeBatch } from "./embed.ts";
import { ModelHealth } from "./model-health.ts";
import { reanalyse } from "./reanalyse.ts";
import { isSameEmbedder } from "./vector-space.ts";

export interface ReembedOptions {
  store: Store;
  embedder: EmbedderRuntime;
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
}

export interface Reembedded {
  embedder: string;
  dimensions: number;
  /** Entries given vectors by this run. An earlier, interrupted run may have done others. */
  embedded: number;
  /** Entries whose text the embedder refused. They are found by keyword, and stay queued. */
  refused: number;
  /** Entries whose terms came from another version of the text analyser. */
  reanalysed: number;
}

/**
 * Moves the whole store to `embedder`. The old vectors serve searches until the new ones are complete, then
 * one transaction switches. Run again after an interruption, it goes on where it stopped.
 */
export async function reembed(options: ReembedOptions): Promise<Reembedded> {
  const { store, embedder, signal } = options;
  throwIfAborted(signal);
  // The first call may download a model, so it has no deadline.
  const [sample] = await embedder.embed(["hello"], { purpose: "document" });
  const dimensions = sample?.length ?? 0;
  const target = await chooseTarget(store, { id: embedder.id, dimensions });
  await dropRetired(store, signal);

  const reanalysed = await reanalyse(store, { outdated: false, signal });
  let { embedded, refused } = await fill(options, target);
  if (target.role === "next") {
    await switchTo(store, target);
    // What was written since the last page still needs its new vectors.
    const rest = await fill(options, { ...target, role: "active" });
    embedded += rest.embedded;
    refused = rest.refused;
    await dropRetired(store, signal);
  }
  return { embedder: embedder.id, dimensions, embedded, refused, reanalysed };
}

type Target = EmbedderRow & { role: EmbedderRole };

/** An unfinished move to some other embedder is given up. */
function chooseTarget(store: Store, own: { id: string; dimensions: number }): Promise<Target> {
  return store.transaction(async (tx) => {
    const active = await claimRole(tx, { ...own, role: "active" });
    const next = (await readEmbedders(tx)).find((row) => row.role === "next");
    if (next && !isSameEmbedder(next, own)) {
      await setRole(tx, next.pk, null);
      await requeueMissing(tx, active.pk);
    }
    const role = isSameEmbedder(active, own) ? "active" : "next";
    const target = await claimRole(tx, { ...own, role });
    if (!isSameEmbedder(target, own)) throw superseded();
    return { ...target, role };
  });
}

function superseded(): IngatError {
  return new IngatError("conflict", "Another `ingat reembed` has taken over this store.");
}

async function fill({ store, embedder, onProgress, signal }: ReembedOptions, target: Target) {
  const batcher = new Batcher(
    embedder,
    new ModelHealth(signal ?? new AbortController().signal, () => {}, asIngatError),
  );
  const before = await countEntries(store.db, target.pk);
  const counts = { embedded: 0, refused: 0 };
  const tell = () => {
    const done = before.done + counts.embedded;
    onProgress?.({ task: "Embedding", done, total: Math.max(done, before.total), unit: "items" });
  };
  tell();
  await eachPage(
    (afterPk) => readNotEmbeddedBy(store.db, target.pk, afterPk, entriesPerPage),
    async (page) => {
      for (const batches = batcher.embed(page); ; ) {
        throwIfAborted(signal);
        const { done, value: batch } = await batches.next().catch((cause) => {
          throwIfAborted(signal);
          throw asIngatError(cause, "embedder_unavailable", `The embedder ${embedder.id} failed. `);
        });
        if (done) return true;
        const stored = await storeBatch(store, target, batch);
        if (stored === undefined) throw superseded();
        counts.embedded += stored;
        counts.refused += batch.refused.length;
        tell();
      }
    },
  );
  throwIfAborted(signal);
  return counts;
}

function switchTo(store: Store, target: Target): Promise<void> {
  return store.transaction(async (tx) => {
    if (!(await holdRole(store, tx, target))) throw superseded();
    for (const { pk, role } of await readEmbedders(tx)) if (role === "active") await setRole(tx, pk, null);
    await setRole(tx, target.pk, "active");
    await requeueMissing(tx, target.pk);
  });
}

async function dropRetired(store: Store, signal: AbortSignal | undefined): Promise<void> {
  for (const { pk, role } of await readEmbedders(store.db)) {
    for (let from = role === null ? 0 : undefined; from !== undefined; ) {
      throwIfAborted(signal);
      const afterPk: number = from;
      from = await store.transaction((tx) => dropVectors(tx, pk, afterPk));
    }
  }
}
