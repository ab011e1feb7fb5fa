import { sameValue } from "../../core/claim.ts";
import { type ExpiredQuote, overlap, targetDigest } from "../../core/expired-quotes.ts";
import { kinds } from "../../core/kinds.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import type { Quote } from "../../core/proposal.ts";
import { eventsByPk } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { quotesOf, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { isStored, type Subject } from "../write/claims.ts";
import type { ScopeWrite } from "../write/scope.ts";
import type { Placed } from "./targets.ts";

interface Prior {
  memory: MemoryRecord;
  revision: RevisionRecord;
  quotes: Quote[];
  /** The caller has since edited, deleted or rolled back its memory. */
  overruled: boolean;
}

const byModel = (row: RevisionRecord) => row.author.type === "model";
const sharesEvent = (a: Quote[], b: Quote[]) => a.some((x) => b.some((y) => x.event === y.event));
const overlaps = (a: Quote[], b: Quote[]) => a.some((x) => b.some((y) => x.event === y.event && overlap(x, y)));

/** What models claimed from these events before, so that learning them again doubles nothing and undoes no edit. */
export class PriorClaims {
  readonly #priors: Prior[];
  readonly #expired: (Quote & ExpiredQuote)[];
  readonly #redo: boolean;
  readonly #confirmed = new Set<Prior>();

  private constructor(priors: Prior[], expired: (Quote & ExpiredQuote)[], redo: boolean) {
    this.#priors = priors;
    this.#expired = expired;
    this.#redo = redo;
  }

  static async read(write: ScopeWrite, eventPks: number[], redo: boolean): Promise<PriorClaims> {
    const keys = await revisionsFrom(write, "events", eventPks);
    const quotes = groupBy(await quotesOf(write, pksOf(keys)), (quote) => quote.revisionPk);
    const memories = await memoriesByPk(write, unique(keys.map((key) => key.memoryPk)));
    const histories = groupBy(await revisionsOf(write, pksOf(memories)), (row) => row.memoryPk);
    const priors = memories
      .filter((memory) => !kinds[memory.kind].fromSession)
      .flatMap((memory) => {
        const history = histories.get(memory.pk) ?? [];
        const lastEdit = history.findLastIndex((row) => !byModel(row));
        return history.flatMap((revision, index) => {
          const cited = quotes.get(revision.pk)?.map(({ eventPk, start, end }) => ({ event: eventPk, start, end }));
          // A claim that also quotes a later event belongs to that event's batch.
          const own = cited && eventPks.includes(Math.max(...cited.map((quote) => quote.event)));
          return own && byModel(revision) ? [{ memory, revision, quotes: cited, overruled: index < lastEdit }] : [];
        });
      });
    const expired = (await eventsByPk(write, eventPks)).flatMap((event) =>
      (event.expiredQuotes ?? []).map((quote) => ({ ...quote, event: event.pk })),
    );
    return new PriorClaims(priors, expired, redo);
  }

  /** The earlier claim that says the same, which a redo then keeps. */
  repeatedBy({ subject, statement }: Placed, quotes: Quote[]): RevisionRecord | undefined {
    const same = this.#about(subject, quotes).find(
      ({ revision }) => revision.op === statement.op && sameValue(revision.fragment, statement.fragment),
    );
    if (same) this.#confirmed.add(same);
    return same?.revision;
  }

  /** Whether another claim from these words has been made, has expired, or has been settled by the caller. */
  covers({ subject, unfit }: Placed, quotes: Quote[], ofFact: boolean): boolean {
    if (this.#about(subject, quotes).some((prior) => prior.overruled || !(this.#redo || unfit))) return true;
    // Its fact has passed these checks.
    if (ofFact) return false;
    if (this.#hasExpired(subject, quotes)) return true;
    return subject.kind === "fact" && this.#factsOver(quotes).some((prior) => prior.overruled || !this.#redo);
  }

  /**
   * The old claims that a redo did not make again, of the memories that it `asked` about. Those beside an
   * overruled or expired claim stay, as their words were not reread. A request to forget always stays, with all
   * that it covers.
   */
  replaced(asked: (memory: MemoryRecord) => boolean): Prior[] {
    const shielded = ({ memory, revision, quotes }: Prior) =>
      revision.forgets ||
      memory.forgotten ||
      !asked(memory) ||
      this.#hasExpired(memory, quotes) ||
      (memory.kind === "fact" && this.#factsOver(quotes).some((other) => other.overruled));
    return this.#priors.filter(
      (prior) => this.#redo && !prior.overruled && !this.#confirmed.has(prior) && !shielded(prior),
    );
  }

  #about(subject: Subject, quotes: Quote[]): Prior[] {
    return this.#priors.filter(
      (prior) => isStored(subject) && prior.memory.pk === subject.pk && sharesEvent(prior.quotes, quotes),
    );
  }

  #hasExpired(subject: Placed["subject"], quotes: Quote[]): boolean {
    if (this.#expired.length === 0) return false;
    const target = targetDigest(subject);
    const earlier = this.#expired.filter((quote) => quote.slot === target);
    return (subject.kind === "profile" ? sharesEvent : overlaps)(earlier, quotes);
  }

  #factsOver(quotes: Quote[]): Prior[] {
    return this.#priors.filter((prior) => prior.memory.kind === "fact" && overlaps(prior.quotes, quotes));
  }
}
