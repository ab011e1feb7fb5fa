import { setImmediate as yieldToOthers } from "node:timers/promises";
import { pauseIfBusy } from "../../core/pause.ts";
import { field, reanalysed, recordLength, viewOf } from "../../recall/record.ts";
import { ScopeIndex } from "../../recall/scope-index.ts";
import { isCurrentAnalyser } from "../../recall/text/analyse.ts";
import { Arena } from "../../recall/vectors/arena.ts";
import type { EmbedderRow } from "../../store/search/embedders.ts";
import {
  type EntryPage,
  entriesPerPage,
  readEntryPage,
  readEntryTexts,
  type Tier,
} from "../../store/search/entries.ts";
import { latestStamp, readScopeState, removedSince, type ScopeState } from "../../store/search/versions.ts";
import type { Store } from "../../store/store.ts";

/** About 170,000 short turns at 384 dimensions. */
const defaultBudgetBytes = 128 * 2 ** 20;

interface Cached {
  index: ScopeIndex | undefined;
  version: number;
  /** Of a write that is at least as new as everything loaded. */
  stamp: string;
  embedderPk: number;
  bytes: number;
  /** Searches that are waiting to read it. */
  users: number;
  updating: Promise<unknown>;
}

/** A scope's active entries, or its archived ones. */
export type Wanted = ScopeState & { archived?: boolean; source?: Tier["source"] };

const keyOf = ({ scopePk, archived, source }: Wanted) => `${scopePk} ${archived ? (source ?? "archived") : ""}`;

/** The entries of the scopes searched most recently. Each use first catches up with the store. */
export class IndexCache {
  readonly #store: Store;
  readonly #budget: number;
  /** Least recently used first. */
  readonly #scopes = new Map<string, Cached>();
  #arena: Arena | undefined;
  #bytes = 0;

  constructor(store: Store, budgetBytes = defaultBudgetBytes) {
    this.#store = store;
    this.#budget = budgetBytes;
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Calls `read` with an index for each scope, at least as new as its state. `read` must not keep them. */
  async use<T>(states: Wanted[], embedder: EmbedderRow | undefined, read: (indexes: ScopeIndex[]) => T): Promise<T> {
    const held = states.map((state) => ({ state, cached: this.#hold(keyOf(state)) }));
    try {
      for (const { state, cached } of held) {
        const current = cached.version === state.version && cached.stamp === latestStamp(state);
        if (cached.index && current && cached.embedderPk === (embedder?.pk ?? 0)) continue;
        const update = cached.updating.then(() => this.#update(cached, state, embedder));
        cached.updating = update.catch(() => {});
        await update;
      }
      return read(held.map(({ cached }) => cached.index as ScopeIndex));
    } finally {
      for (const { state, cached } of held) this.#letGo(keyOf(state), cached);
      this.#trim(states);
    }
  }

  evict(scopePk: number): void {
    for (const [key, cached] of this.#scopes) if (key.startsWith(`${scopePk} `)) this.#drop(key, cached);
  }

  #drop(key: string, cached: Cached): void {
    this.#scopes.delete(key);
    this.#bytes -= cached.bytes;
    if (cached.users === 0) cached.index?.release();
  }

  clear(): void {
    this.#scopes.clear();
    this.#bytes = 0;
    this.#arena = undefined;
  }

  #hold(key: string): Cached {
    const blank = { index: undefined, version: 0, stamp: "", embedderPk: 0, bytes: 0, users: 0 };
    const cached = this.#scopes.get(key) ?? { ...blank, updating: Promise.resolve() };
    this.#scopes.delete(key);
    this.#scopes.set(key, cached);
    cached.users++;
    return cached;
  }

  #letGo(key: string, cached: Cached): void {
    cached.users--;
    if (this.#scopes.get(key) === cached) {
      const bytes = cached.index?.bytes ?? 0;
      this.#bytes += bytes - cached.bytes;
      cached.bytes = bytes;
    } else if (cached.users === 0) cached.index?.release();
  }

  /** The scopes just searched stay even when they alone are over the budget, or each search would load them again. */
  #trim(latest: Wanted[]): void {
    for (const [key, cached] of this.#scopes) {
      if (this.#bytes <= this.#budget) return;
      if (cached.users === 0 && !latest.some((state) => keyOf(state) === key)) this.#drop(key, cached);
    }
  }

  async #update(cached: Cached, seen: Wanted, embedder: EmbedderRow | undefined): Promise<void> {
    const latest = async () => (await readScopeState(this.#store, seen.scopePk)) ?? seen;
    // Either another search got ahead of this one, or the store went back to a backup.
    const state = seen.stamps.includes(cached.stamp) ? seen : await latest();
    const { index, version } = cached;
    const tier = {
      scopePk: state.scopePk,
      archived: seen.archived ?? false,
      source: seen.source,
      embedderPk: embedder?.pk ?? 0,
    };
    const canCatchUp =
      cached.embedderPk === tier.embedderPk && version >= state.horizon && state.stamps.includes(cached.stamp);
    // A changed entry takes a new number, so an index that would be mostly removed entries is loaded afresh.
    if (index && canCatchUp && index.size + (state.version - version) / 2 < 2 * index.entries + 64) {
      if (version === state.version) return;
      for (const pk of removedSince(state, version)) index.remove(pk);
      await loadEntries(this.#store, tier, index, version);
    } else {
      cached.index = await this.#load(tier, embedder);
      index?.release();
    }
    // Loading can run into later writes, which a restore could undo while it keeps this state.
    cached.stamp = latestStamp((cached.index as ScopeIndex).version > state.version ? await latest() : state);
    cached.version = state.version;
    cached.embedderPk = tier.embedderPk;
  }

  async #load(tier: Tier, embedder: EmbedderRow | undefined) {
    if (embedder) this.#arena ??= new Arena(embedder.dimensions);
    const index = new ScopeIndex(embedder && this.#arena);
    try {
      await loadEntries(this.#store, tier, index, 0);
      return index;
    } catch (error) {
      index.release();
      throw error;
    }
  }
}

/** Adds to the index every entry that was written after a version. */
async function loadEntries(store: Store, tier: Tier, index: ScopeIndex, after: number): Promise<void> {
  let page = await readEntryPage(store, tier, after);
  while (page) {
    await addPage(store, tier.scopePk, index, page);
    index.version = page.lastVersion;
    if (page.pks.length < entriesPerPage) return;
    await yieldToOthers();
    page = await readEntryPage(store, tier, page.lastVersion);
  }
}

/** Terms from another analyser are replaced in memory, so that a search need not wait for the stored ones to be. */
async function addPage(store: Store, scopePk: number, index: ScopeIndex, page: EntryPage): Promise<void> {
  const records = viewOf(page.records);
  const codes = viewOf(page.codes);
  const starts = [0];
  const stale = page.pks.filter((_, i) => {
    const at = starts[i] as number;
    starts.push(at + recordLength(records, at));
    return !isCurrentAnalyser(records.getUint32(at + field.analyser, true));
  });
  const texts = await readEntryTexts(store.db, scopePk, stale);

  index.reserve(page.pks.length);
  let codesAt = 0;
  for (const [i, pk] of page.pks.entries()) {
    const text = texts.get(pk);
    if (text !== undefined) await pauseIfBusy();
    const entry =
      text === undefined
        ? index.add(pk, records, starts[i] as number)
        : index.add(pk, viewOf(reanalysed(page.records.subarray(starts[i], starts[i + 1]), text)), 0);
    const codesEnd = codesAt + (page.codeLengths[i] as number);
    index.addVectors(entry, codes, codesAt, codesEnd);
    codesAt = codesEnd;
  }
}
