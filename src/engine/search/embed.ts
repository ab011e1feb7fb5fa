import type { EmbedderRuntime } from "../../core/contracts.ts";
import { groupBy, slices } from "../../core/lists.ts";
import { encodeCodes } from "../../recall/vectors/quantize.ts";
import { lockScope } from "../../store/scopes.ts";
import { type EmbedderRole, holdRole } from "../../store/search/embedders.ts";
import { type EmbeddedEntry, type WaitingEntry, writeVectors } from "../../store/search/vectors.ts";
import type { Store } from "../../store/store.ts";
import { type Health, timedOut } from "./patience.ts";

export const entriesPerBatch = 64;
const windowsPerCall = 64;
const callDeadlineMs = 60_000;

export interface Batch {
  embedded: (EmbeddedEntry & { scopePk: number })[];
  /** What a working embedder would not take. It must not hold up the rest. */
  refused: { pk: number; cause: unknown }[];
}

/** Rejects when the embedder is down. */
export async function embedBatch(
  embedder: EmbedderRuntime,
  health: Health,
  entries: WaitingEntry[],
  retried = false,
): Promise<Batch> {
  try {
    return { embedded: await embedAll(embedder, health, entries), refused: [] };
  } catch (cause) {
    if ((cause as Error).cause === timedOut) throw cause;
    // Tells an embedder that is down from a text that it refuses.
    await health.call(() => embedder.embed(["hello"], { purpose: "document" }), callDeadlineMs);
    if (entries.length === 1 && retried) return { embedded: [], refused: entries.map(({ pk }) => ({ pk, cause })) };
  }
  const batch: Batch = { embedded: [], refused: [] };
  for (const half of slices(entries, Math.ceil(entries.length / 2))) {
    const { embedded, refused } = await embedBatch(embedder, health, half, true);
    batch.embedded.push(...embedded);
    batch.refused.push(...refused);
  }
  return batch;
}

async function embedAll(embedder: EmbedderRuntime, health: Health, entries: WaitingEntry[]) {
  const windows = await health.bounded(Promise.all(entries.map(({ text }) => embedder.windows(text))), callDeadlineMs);
  const all: Float32Array[] = [];
  for (const texts of slices(windows.flat(), windowsPerCall)) {
    all.push(...(await health.call(() => embedder.embed(texts, { purpose: "document" }), callDeadlineMs)));
  }
  return entries.map(({ pk, scope_pk }, i) => {
    const vectors = all.splice(0, windows[i]?.length);
    return { pk, scopePk: scope_pk, vectors, codes: encodeCodes(vectors) };
  });
}

/** Returns how many entries it stored, or undefined when the embedder has lost that role. */
export async function storeBatch(
  store: Store,
  target: { pk: number; role: EmbedderRole },
  { embedded }: Batch,
): Promise<number | undefined> {
  const byScope = [...groupBy(embedded, (entry) => entry.scopePk)].sort(([a], [b]) => a - b);
  return store.transaction(async (tx) => {
    if (!(await holdRole(store, tx, target.pk, target.role))) return undefined;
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
