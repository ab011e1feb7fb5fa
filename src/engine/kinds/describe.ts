import { present } from "../../core/json.ts";
import { isAttribute, isInternal } from "../../core/kinds.ts";
import { byPk, groupBy, pksOf } from "../../core/lists.ts";
import type { Change, Revision, StoredMemory } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { describeLifetime, formatOptionalTime, formatTime } from "../../core/time.ts";
import { eventsByPk } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { lastRevisions, quotesOf, revisionsOf } from "../../store/revisions.ts";
import { scopeOf } from "../../store/scopes.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";

export function describeMemory(memory: MemoryRecord, scope: Scope): StoredMemory {
  const { id, kind, value, text, topics, metadata, subject, field, happenedOn, endsOn, standing } = memory;
  return {
    ...{ id, kind, scope, value, text, topics, metadata },
    time: formatTime(memory.saidAt),
    state: value === null ? "deleted" : memory.archived ? "archived" : "active",
    ...present({ subject, field, happenedOn, endsOn }),
    ...(kind === "fact" && { standing }),
    ...describeLifetime(memory),
  };
}

/** Revisions of one memory, with their quotes cut from the events as they stand now. */
export async function describeRevisions(view: ScopeView, memory: MemoryRecord, revisions: RevisionRecord[]) {
  const quotes = await quotesOf(view, pksOf(revisions));
  const events = byPk(
    await eventsByPk(
      withExpired(view),
      quotes.map((quote) => quote.eventPk),
    ),
  );
  const quotesByRevision = groupBy(quotes, (quote) => quote.revisionPk);
  return revisions.map((revision): Revision => {
    const cited = (quotesByRevision.get(revision.pk) ?? []).flatMap(({ eventPk, start, end }) => {
      const event = events.get(eventPk);
      if (!event) return [];
      return {
        event: event.id,
        start,
        end,
        ...(!hasExpired(event, view.now) && { text: event.text.slice(start, end) }),
      };
    });
    const { id, op, fragment, value, author, labels, happenedOn } = revision;
    const context = cited.every((quote) => quote.text !== undefined) ? revision.context : null;
    return {
      ...{ id, memory: memory.id, op, fragment, value, quotes: cited, author, labels },
      time: formatTime(revision.saidAt),
      current: revision.holds,
      createdAt: formatTime(revision.createdAt),
      ...present({ context, happenedOn: happenedOn || null, expiresAt: formatOptionalTime(revision.expiresAt) }),
    };
  });
}

/** What these revisions did to their memories. */
export async function describeChanges(view: ScopeView, made: RevisionRecord[]): Promise<Change[]> {
  const byMemory = groupBy(made, (revision) => revision.memoryPk);
  const changes = new Map<string, Change>();
  for (const memory of await memoriesByPk(view, [...byMemory.keys()])) {
    if (isInternal(memory)) continue;
    const own = new Set(pksOf(byMemory.get(memory.pk) ?? []));
    const history = await historyAround(view, memory, own);
    for (const revision of await describeRevisions(
      view,
      memory,
      history.filter(({ pk }) => own.has(pk)),
    )) {
      const index = history.findIndex(({ id }) => id === revision.id);
      // Withdrawing what was never known is kept, in case it arrives late, but changes nothing.
      if (revision.value === null && (history[index - 1]?.value ?? null) === null) continue;
      const first = history.every(({ value, ordinal }) => value === null || ordinal >= (history[index]?.ordinal ?? 0));
      changes.set(revision.id, {
        action: revision.value === null ? "deleted" : first ? "created" : "updated",
        memory: describeMemory(memory, scopeOf(view.scope)),
        revision,
        ...present({ previous: history[index - 1]?.id }),
      });
    }
  }
  return made.flatMap(({ id }) => changes.get(id) ?? []);
}

/** Enough of a history to say what these revisions did. For one that simply follows a statement, two are enough. */
async function historyAround(view: ScopeView, memory: MemoryRecord, pks: Set<number>): Promise<RevisionRecord[]> {
  const [last, previous] =
    pks.size === 1 && memory.value !== null && !isAttribute(memory) ? await lastRevisions(view, memory.pk, 2) : [];
  const follows = last && pks.has(last.pk) && previous && previous.ordinal < last.ordinal;
  if (!follows || (previous.op !== "set" && previous.op !== "add")) return revisionsOf(view, [memory.pk]);
  return [
    { ...previous, value: previous.fragment },
    { ...last, value: memory.value },
  ];
}
