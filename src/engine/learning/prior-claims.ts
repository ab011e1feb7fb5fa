import { sameValue } from "../../core/claim.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import type { Author } from "../../core/memory.ts";
import type { Quote } from "../../core/proposal.ts";
import { overlap, type SpentQuote, slotDigest, spentQuotesOf } from "../../core/spent.ts";
import { eventsByPk } from "../../store/events.ts";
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
const overlaps = (a: Quote[], b: Quote[]) => a.some((x) => b.some((y) => x.event === y.event && overlap(x, y)));

/** What models claimed from these events before, so that learning them again doubles nothing and undoes no edit. */
export class PriorClaims {
  readonly #priors: Prior[];
  readonly #spent: (Quote & SpentQuote)[];
  readonly #redo: boolean;
  readonly #confirmed = new Set<Prior>();

  private constructor(priors: Prior[], spent: (Quote & SpentQuote)[], redo: boolean) {
    this.#priors = priors;
    this.#spent = spent;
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
    const spent = (await eventsByPk(tx, eventPks)).flatMap((event) =>
      spentQuotesOf(event).map((quote) => ({ ...quote, event: event.pk })),
    );
    return new PriorClaims(priors, spent, redo);
  }

  /** Whether the claim has been made, has expired, or has been settled by the caller. */
  covers({ subject, statement, unfit }: Placed, quotes: Quote[]): boolean {
    const pk = "pk" in subject ? subject.pk : undefined;
    const onMemory = this.#priors.filter((prior) => prior.memory.pk === pk && sharesEvent(prior.quotes, quotes));
    const same = onMemory.find(
      ({ revision }) => revision.op === statement.op && sameValue(asClaim(revision).fragment, statement.fragment),
    );
    if (same) this.#confirmed.add(same);
    if (same || onMemory.some((prior) => prior.overruled || !(this.#redo || unfit))) return true;
    if (this.#isSpent(subject, quotes)) return true;
    return subject.kind === "fact" && this.#factsOver(quotes).some((prior) => prior.overruled || !this.#redo);
  }

  /**
   * The old claims that a redo did not make again, of the memories that it `asked` about. Those beside an
   * overruled or expired claim stay, as their words were not reread.
   */
  replaced(asked: (memory: MemoryRow) => boolean): Prior[] {
    const shielded = ({ memory, quotes }: Prior) =>
      !asked(memory) ||
      this.#isSpent(memory, quotes) ||
      (memory.kind === "fact" && this.#factsOver(quotes).some((other) => other.overruled));
    return this.#priors.filter(
      (prior) => this.#redo && !prior.overruled && !this.#confirmed.has(prior) && !shielded(prior),
    );
  }

  #isSpent(subject: Placed["subject"], quotes: Quote[]): boolean {
    if (this.#spent.length === 0) return false;
    const slot = slotDigest(subject);
    const inSlot = this.#spent.filter((quote) => quote.slot === slot);
    return (subject.kind === "profile" ? sharesEvent : overlaps)(inSlot, quotes);
  }

  #factsOver(quotes: Quote[]): Prior[] {
    return this.#priors.filter((prior) => prior.memory.kind === "fact" && overlaps(prior.quotes, quotes));
  }
}
