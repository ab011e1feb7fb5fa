import type { EmbedderRuntime } from "../../core/contracts.ts";
import { IngatError } from "../../core/errors.ts";
import {
  claimRole,
  dropVectors,
  type EmbedderRow,
  hasVectors,
  readEmbedders,
  requeueMissing,
  setRole,
} from "../../store/search/embedders.ts";
import type { ScopeState } from "../../store/search/versions.ts";
import type { Store } from "../../store/store.ts";

interface Identity {
  id: string;
  dimensions: number | undefined;
}

export function isSameEmbedder(stored: EmbedderRow, { id, dimensions = stored.dimensions }: Identity): boolean {
  return stored.id === id && stored.dimensions === dimensions;
}

function mismatch(stored: EmbedderRow, own: Identity, consequence = ""): IngatError {
  const name = ({ id, dimensions }: Identity) => `"${id}"${dimensions ? ` (${dimensions} dimensions)` : ""}`;
  return new IngatError(
    "embedder_mismatch",
    `The store's vectors come from the embedder ${name(stored)}, not ${name(own)}. ${consequence}` +
      "Use that embedder, or run `ingat reembed` to its end with this one.",
  );
}

/** Keeps this process's vectors from ever meeting those of another embedder. */
export class VectorSpace {
  readonly #store: Store;
  readonly #embedder: EmbedderRuntime;
  readonly #report: (error: IngatError) => void;
  /** The store's active embedder, as last read. */
  #active: EmbedderRow | undefined;
  #reportedPk = 0;

  constructor(store: Store, embedder: EmbedderRuntime, report: (error: IngatError) => void) {
    this.#store = store;
    this.#embedder = embedder;
    this.#report = report;
  }

  /** Whether the store was last seen to belong to another embedder. */
  get foreign(): boolean {
    return this.#active !== undefined && !isSameEmbedder(this.#active, this.#embedder);
  }

  /** Refuses a store with another embedder's vectors. One whose vectors are all gone is free again. */
  async open(): Promise<void> {
    const active = await this.#read();
    if (!active || !this.foreign) return;
    if (await hasVectors(this.#store.db, active.pk)) throw mismatch(active, this.#embedder);
    await this.#store.transaction(async (tx) => {
      await setRole(tx, active.pk, null);
      // Retiring it waits for a writer that was storing its vectors just now.
      if (await hasVectors(tx, active.pk)) throw mismatch(active, this.#embedder);
      await requeueMissing(tx, 0);
      await dropVectors(tx, active.pk, 0);
    });
    this.#active = undefined;
  }

  /** Our embedder's row, given the one that a search has just seen as active. */
  async forReading({ embedderPk, embedderId }: ScopeState): Promise<EmbedderRow | undefined> {
    if (embedderPk === null) return undefined;
    if (embedderPk !== this.#active?.pk || embedderId !== this.#active.id) await this.#read();
    return this.#ifOurs();
  }

  /** Our embedder's row, made if the store has none. */
  async forWriting(dimensions: number): Promise<EmbedderRow | undefined> {
    const own = { id: this.#embedder.id, dimensions, role: "active" } as const;
    this.#active ??= await this.#store.transaction((tx) => claimRole(tx, own));
    return this.#ifOurs();
  }

  /** Reads the store again, and says whether we may write vectors to it. */
  async refresh(): Promise<boolean> {
    return !(await this.#read()) || this.#ifOurs() !== undefined;
  }

  async #read(): Promise<EmbedderRow | undefined> {
    this.#active = (await readEmbedders(this.#store.db)).find((row) => row.role === "active");
    return this.#active;
  }

  #ifOurs(): EmbedderRow | undefined {
    if (!this.#active || !this.foreign) return this.#active;
    if (this.#reportedPk !== this.#active.pk) {
      this.#reportedPk = this.#active.pk;
      this.#report(mismatch(this.#active, this.#embedder, "This process now searches by keyword only. "));
    }
    return undefined;
  }
}
