import { comparePlaces } from "../../core/claim.ts";
import { isAttribute } from "../../core/kinds.ts";
import { isAhead } from "../../core/time.ts";
import { factClaimsSharingQuotes } from "../../store/attributes.ts";
import { eventsByPk } from "../../store/events.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { insertSources, quotesOf, revisionsOf, sourcesOf, updateRevision } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { eventsAheadOfArrival, memoriesAheadOfArrival, scopesToUpgrade, takeUpgrade } from "../../store/upgrades.ts";
import { withExpired } from "../../store/view.ts";
import type { Engine } from "../engine.ts";
import { lastSaid } from "../events.ts";
import { changeEvents } from "../write/archive.ts";
import { refoldQuietly } from "../write/fold.ts";
import { type ScopeWrite, writeOn } from "../write/scope.ts";

/** Finishes what the migration to format 2 began. Any number of processes can run it at once. */
export async function upgradeStoredScopes(engine: Engine): Promise<void> {
  for (const pk of await scopesToUpgrade(engine.store.db)) {
    await engine.store.transaction(async (db) => {
      const scope = await lockScope(db, { pk });
      const write = scope && (await writeOn(engine, db, scope));
      if (write && (await takeUpgrade(write))) await upgradeScope(write);
    });
  }
}

/** For a scope with data from format 1, in the store or from an export. Running it again changes nothing. */
export async function upgradeScope(write: ScopeWrite): Promise<void> {
  for (const event of await eventsAheadOfArrival(withExpired(write)))
    await changeEvents(write, [event], { time: event.recordedAt, statedTime: event.time });
  for (const memory of await memoriesAheadOfArrival(write)) await countFromArrival(write, memory);
  for (const memory of await memoriesWhere(write, { kind: "entity" })) {
    if (isAttribute(memory) && (await tieToFacts(write, memory))) await refoldQuietly(write, memory);
  }
}

/** Format 1 took any time, and a claim dated years ahead outranked all that was said after it. */
async function countFromArrival(write: ScopeWrite, memory: MemoryRecord): Promise<void> {
  const history = await revisionsOf(write, [memory.pk]);
  const arrivals = new Map<RevisionRecord | undefined, number>();
  for (const revision of history.filter(({ saidAt, createdAt }) => isAhead(saidAt, createdAt))) {
    const quotes = await quotesOf(write, [revision.pk]);
    const events = await eventsByPk(
      withExpired(write),
      quotes.map(({ eventPk }) => eventPk),
    );
    const saidAt = Math.min(events.length > 0 ? lastSaid(events).time : revision.createdAt, revision.createdAt);
    const target = history.findLast((other) => revision.restores && comparePlaces(other, revision.restores) <= 0);
    const moved = arrivals.get(target);
    const restores =
      target && moved !== undefined ? { saidAt: moved, sequence: target.sequence, ordinal: target.ordinal } : undefined;
    arrivals.set(revision, saidAt);
    await updateRevision(write, revision.pk, { saidAt, restores });
  }
  await refoldQuietly(write, memory);
}

/** Format 1 kept an attribute apart from its fact. It is a view of every fact that shares its quote. */
async function tieToFacts(write: ScopeWrite, attribute: MemoryRecord): Promise<boolean> {
  const history = await revisionsOf(write, [attribute.pk]);
  let tied = false;
  for (const revision of history.filter(
    ({ author, op }) => author.type === "model" && (op === "set" || op === "add"),
  )) {
    const sharing = await factClaimsSharingQuotes(write, revision.pk);
    const linked = (await sourcesOf(write, [revision.pk])).flatMap(({ basisPk }) => basisPk ?? []);
    // A link that a model made is exact, where a shared quote is only a guess.
    if (sharing.length === 0 || (revision.ofFact && linked.length > 0)) continue;
    await insertSources(
      write,
      revision.pk,
      sharing.map((basisPk) => ({ basisPk })),
    );
    await updateRevision(write, revision.pk, { ofFact: true });
    tied = true;
  }
  return tied;
}
