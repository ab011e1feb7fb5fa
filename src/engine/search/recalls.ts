import type { Clock } from "../../core/contracts.ts";
import { asIngatError, type IngatError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import { markRecalled } from "../../store/search/found.ts";
import type { Store } from "../../store/store.ts";

const tables = ["events", "memories"] as const;
/** Bounds the memory of a process that has no worker to flush it. */
const mostNoted = 20_000;
const hourMs = 3_600_000;

/** When rows were last returned, gathered so that a search is not a write. */
export class Recalls {
  readonly #parts: { store: Store; clock: Clock; report(error: IngatError): void };
  #noted = { events: new Map<number, number>(), memories: new Map<number, number>() };
  #flushing = Promise.resolve();

  constructor(parts: { store: Store; clock: Clock; report(error: IngatError): void }) {
    this.#parts = parts;
  }

  note(table: (typeof tables)[number], pks: number[]): void {
    const now = this.#parts.clock.now();
    for (const pk of pks) this.#noted[table].set(pk, now);
    if (this.#noted[table].size > mostNoted) void this.flush();
  }

  /** Never rejects: a lost note only lets a row be archived early, which loses nothing. */
  flush(): Promise<void> {
    const noted = this.#noted;
    this.#noted = { events: new Map(), memories: new Map() };
    this.#flushing = this.#flushing
      .then(() => this.#write(noted))
      .catch((error) => this.#parts.report(asIngatError(error)));
    return this.#flushing;
  }

  async #write(noted: Record<(typeof tables)[number], Map<number, number>>): Promise<void> {
    for (const table of tables) {
      for (const hour of groupBy(noted[table], ([, at]) => Math.floor(at / hourMs)).values()) {
        const latest = hour.reduce((most, [, at]) => Math.max(most, at), Number.NEGATIVE_INFINITY);
        const pks = hour.map(([pk]) => pk).sort((a, b) => a - b);
        await this.#parts.store.transaction((tx) => markRecalled(tx, table, pks, latest));
      }
    }
  }
}
