import { sameValue } from "../../core/claim.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import type { Author } from "../../core/memory.ts";
import type { Quote } from "../../core/proposal.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { quotesOf, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import { asClaim } from "../memories/refold.ts";
import type { ScopeWrite } from "../scopes.ts";
import type { Placed } from "./targets.ts";

interface Prior {
  memory: MemoryRow;
  revision: RevisionRow;
  quotes: Quote[];
  /** The caller has since edited, deleted or rolled back its memory. */
  overruled: boolean;
}

const byModel = (row: RevisionRow) => (JSON.parse(row.author) as Author).type === "model";
const sharesEvent = (a: Quote[], b: Quote[]) => a.some((x) => b.some((y) => x.event === y.event));
const overlaps = (a: Quote[], b: Quote[]) =>
  a.some((x) => b.some((y) => x.event === y.event && x.start < y.end && y.start < x.end));

/** What models claimed from these events before, so that learning them again doubles nothing and undoes no edit. */
export class PriorClaims {
  readonly #priors: Prior[];
  readonly #redo: boolean;
  readonly #confirmed = new Set<Prior>();

  private constructor(priors: Prior[], redo: boolean) {
    this.#priors = priors;
    this.#redo = redo;
  }

  static async read({ tx }: ScopeWrite, eventPks: number[], redo: boolean): Promise<PriorClaims> {
    const keys = await revisionsFrom(tx, "event_pk", eventPks);
    const quotes = groupBy(await quotesOf(tx, pksOf(keys)), (quote) => quote.revision_pk);
    const memories = await memoriesByPk(tx, unique(keys.map((key) => key.memory_pk)));
    const histories = groupBy(await revisionsOf(tx, pksOf(memories)), (row) => row.memory_pk);
    const priors = memories
      .filter((memory) => memory.kind !== "summary" && memory.kind !== "procedure")
      .flatMap((memory) => {
        const history = histories.get(memory.pk) ?? [];
        const lastEdit = history.findLastIndex((row) => !byModel(row));
        return history.flatMap((revision, index) => {
          const cited = quotes.get(revision.pk)?.map(({ event_pk, start, end }) => ({ event: event_pk, start, end }));
          // A claim that also quotes a later event belongs to that event's batch.
          const own = cited && eventPks.includes(Math.max(...cited.map((quote) => quote.event)));
          return own && byModel(revision) ? [{ memory, revision, quotes: cited, overruled: index < lastEdit }] : [];
        });
      });
    return new PriorClaims(priors, redo);
  }

  /** Whether the claim has been made, or settled by the caller, already. */
  covers({ subject, statement }: Placed, quotes: Quote[]): boolean {
    const pk = "pk" in subject ? subject.pk : undefined;
    const onMemory = this.#priors.filter((prior) => prior.memory.pk === pk && sharesEvent(prior.quotes, quotes));
    const same = onMemory.find(
      ({ revision }) => revision.op === statement.op && sameValue(asClaim(revision).fragment, statement.fragment),
    );
    if (same) this.#confirmed.add(same);
    if (same || onMemory.some((prior) => prior.overruled || !this.#redo)) return true;
    return subject.kind === "fact" && this.#factsOver(quotes).some((prior) => prior.overruled || !this.#redo);
  }

  /** The old claims that a redo did not make again. Those beside an overruled fact stay, as their words were not reread. */
  replaced(): Prior[] {
    const shielded = (prior: Prior) =>
      prior.memory.kind === "fact" && this.#factsOver(prior.quotes).some((other) => other.overruled);
    return this.#priors.filter(
      (prior) => this.#redo && !prior.overruled && !this.#confirmed.has(prior) && !shielded(prior),
    );
  }

  #factsOver(quotes: Quote[]): Prior[] {
    return this.#priors.filter((prior) => prior.memory.kind === "fact" && overlaps(prior.quotes, quotes));
  }
}
