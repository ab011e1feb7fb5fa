import { present } from "../../core/json.ts";
import { byPk, groupBy, pksOf } from "../../core/lists.ts";
import type { Scope } from "../../core/scope.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { documentsAfter, findDocument } from "../../store/documents.ts";
import { copiesAfter, eventsAfter, eventsByPk } from "../../store/events.ts";
import { itemsAfter } from "../../store/items.ts";
import { jobEvents, jobsAfter } from "../../store/jobs.ts";
import { memoriesAfter, memoriesByPk } from "../../store/memories.ts";
import { revisionsByPk, revisionsOf, sourcesOf } from "../../store/revisions.ts";
import { findScope, scopeOf } from "../../store/scopes.ts";
import { sessionsAfter } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import {
  type BankRecord,
  bankTable,
  type CollectionRecord,
  documentTable,
  eventTable,
  itemTable,
  jobTable,
  type MemoryRecord,
  memoryTable,
  type RevisionRecord,
  revisionTable,
  scopeTable,
  sessionTable,
  sourceTable,
} from "../../store/tables.ts";
import { tombstonesAfter } from "../../store/tombstones.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import { droppableRevisions } from "../retention/expired-history.ts";
import { emptiedEvent } from "../write/expiry.ts";
import { toExport } from "./columns.ts";
import { type ExportRecord, exportVersion } from "./format.ts";

export interface Reading {
  db: Db;
  now: number;
  bank: BankRecord;
  /** Absent when the whole bank is exported. */
  includes: ((scope: Scope) => boolean) | undefined;
}

/** Where a part has got to. It starts at 0 and "". */
export interface Mark {
  pk: number;
  key: string;
}

/** The next rows of one kind. None means the end. A row that is left out has no record, but still moves the mark. */
export type Part<Owner> = (reading: Reading, owner: Owner, after: Mark) => Promise<Row[]>;
type Row = Partial<Mark> & { record: ExportRecord | false };

function once<Owner>(record: (reading: Reading, owner: Owner) => ExportRecord): Part<Owner> {
  return async (reading, owner, after) => (after.pk > 0 ? [] : [{ pk: 1, record: record(reading, owner) }]);
}

function ofScope(read: (view: ScopeView, after: Mark, scope: Scope) => Promise<Row[]>): Part<ScopeView["scope"]> {
  return ({ db, now }, scope, after) => read({ db, scope, now }, after, scopeOf(scope));
}

export const bankParts: Part<unknown>[] = [
  once(() => ({ record: "header", format: "ingat", version: exportVersion })),
  once(({ bank, includes }) => ({
    record: "bank",
    // One person's export takes the schemas that their profiles need, and no other setting.
    ...(includes ? { config: { profiles: bank.config.profiles } } : toExport(bankTable, bank)),
  })),
  async ({ db, bank, includes }, _, after) => {
    const tombstones = includes ? [] : await tombstonesAfter(db, bank.name, after.key);
    return tombstones.map(({ hash, erasedAt = null }) => ({
      key: hash,
      record: { record: "tombstone", hash, ...present({ erasedAt: formatOptionalTime(erasedAt) }) },
    }));
  },
];

const scopeItself = ofScope(async ({ db, scope: { pk } }, after, scope) => {
  const stored = after.pk === 0 && (await findScope(db, { pk }));
  return stored ? [{ pk: 1, record: { record: "scope", scope, ...toExport(scopeTable, stored) } }] : [];
});

const sessions = ofScope(async (view, after, scope) =>
  (await sessionsAfter(view, after.pk)).map((session) => ({
    pk: session.pk,
    record: { record: "session", scope, ...toExport(sessionTable, session) },
  })),
);

/** Of an expired event, swept or not, only what erasure needs: its id, its session and its place in time. */
const events = ofScope(async (view, after, scope) =>
  (await eventsAfter(withExpired(view), after.pk)).map((event) => {
    const fields = toExport(eventTable, hasExpired(event, view.now) ? { ...event, ...emptiedEvent } : event);
    return {
      pk: event.pk,
      record: { record: "event", scope, ...fields, time: formatTime(event.statedTime ?? event.time, event.utcOffset) },
    };
  }),
);

/** What the sweep would leave of these memories' revisions, each with its memory and its sources. */
async function keptHistories(view: ScopeView, memories: MemoryRecord[]) {
  const histories = groupBy(await revisionsOf(view, pksOf(memories)), (revision) => revision.memoryPk);
  const kept = memories.map((memory) => {
    const history = histories.get(memory.pk) ?? [];
    const cut = droppableRevisions(memory, history, view.now).length;
    const historyFrom = cut > 0 ? (history[cut]?.saidAt ?? null) : memory.historyFrom;
    return { memory: { ...memory, historyFrom }, revisions: history.slice(cut).sort((a, b) => a.pk - b.pk) };
  });
  const sources = await sourcesOf(view, pksOf(kept.flatMap(({ revisions }) => revisions)));
  const byRevision = groupBy(sources, (source) => source.revisionPk);
  return { kept, sources, sourcesOfRevision: ({ pk }: RevisionRecord) => byRevision.get(pk) ?? [] };
}

const memories = ofScope(async (view, after, scope) => {
  const { kept, sources, sourcesOfRevision } = await keptHistories(view, await memoriesAfter(view, after.pk));
  const events = byPk(
    await eventsByPk(
      withExpired(view),
      sources.flatMap(({ eventPk }) => eventPk ?? []),
    ),
  );
  const describe = (revision: RevisionRecord) => {
    const cited = sourcesOfRevision(revision).flatMap((source) => {
      const event = events.get(source.eventPk ?? 0);
      return event ? { source, event } : [];
    });
    const context = cited.some(({ event }) => hasExpired(event, view.now)) ? null : revision.context;
    const { restores, ...fields } = toExport(revisionTable, { ...revision, context });
    return {
      ...fields,
      ...(restores && {
        restores: { time: formatTime(restores.saidAt), sequence: restores.sequence, ordinal: restores.ordinal },
      }),
      quotes: cited.flatMap(({ source, event }) =>
        source.start === null ? [] : { event: event.id, ...toExport(sourceTable, source) },
      ),
      seen: cited.flatMap(({ source, event }) => (source.start === null ? event.id : [])),
    };
  };
  return kept.map(({ memory, revisions }) => {
    const fields = { ...toExport(memoryTable, memory), value: memory.value, revisions: revisions.map(describe) };
    return { pk: memory.pk, record: revisions.length > 0 && { record: "memory", scope, ...fields } };
  });
});

/** After all the memories, since a revision can rest on one of a later memory. */
const bases = ofScope(async (view, after, scope) => {
  const { kept, sources, sourcesOfRevision } = await keptHistories(view, await memoriesAfter(view, after.pk));
  const linked = await revisionsByPk(
    view,
    sources.flatMap(({ basisPk }) => basisPk ?? []),
  );
  const names = new Map<number | null, { memory: string; revision: string }>();
  const others = await keptHistories(
    view,
    await memoriesByPk(
      view,
      linked.map(({ memoryPk }) => memoryPk),
    ),
  );
  for (const { memory, revisions } of others.kept) {
    for (const { pk, id } of revisions) names.set(pk, { memory: memory.id, revision: id });
  }
  return kept.map(({ memory, revisions }) => {
    const links = revisions.flatMap((revision) =>
      sourcesOfRevision(revision)
        .flatMap(({ basisPk }) => names.get(basisPk) ?? [])
        .map((from) => ({ revision: revision.id, from })),
    );
    return { pk: memory.pk, record: links.length > 0 && { record: "basis", scope, memory: memory.id, links } };
  });
});

const items = ofScope(async (view, after, scope) =>
  (await itemsAfter(view, [], after.key, after.pk)).map((item) => ({
    pk: item.pk,
    key: JSON.stringify(item.namespace),
    record: { record: "item", scope, ...toExport(itemTable, item) },
  })),
);

const jobs = ofScope(async (view, after, scope) => {
  const rows: Row[] = [];
  for (const job of await jobsAfter(view, after.pk)) {
    const events = (await jobEvents(view, job.pk)).map(({ id }) => id);
    const kept = events.length > 0 || job.size === 0;
    rows.push({
      pk: job.pk,
      record: kept && { record: "job", scope, ...toExport(jobTable, job), options: { ...job.options }, events },
    });
  }
  return rows;
});

export const scopeParts = [scopeItself, sessions, events, memories, bases, items, jobs];

/** After all the scopes, since an event can copy one of a later scope. */
export const copyParts: Part<ScopeView["scope"]>[] = [
  async ({ db, now, includes = () => true }, scope, after) =>
    (await copiesAfter({ db, scope, now }, after.pk)).map((copy) => {
      const from = { scope: scopeOf(copy), event: copy.origin };
      return {
        pk: copy.pk,
        record: includes(from.scope) && { record: "copy", scope: scopeOf(scope), event: copy.id, from },
      };
    }),
];

const documentsPerRead = 10;

export const collectionParts: Part<CollectionRecord>[] = [
  once((_, { name }) => ({ record: "collection", name })),
  async ({ db }, { name: collection, scopePk }, after) => {
    const rows: Row[] = [];
    for (const { id } of await documentsAfter(db, scopePk, after.key, documentsPerRead)) {
      const document = await findDocument(db, scopePk, id);
      rows.push({
        key: id,
        record: !!document && { record: "document", collection, ...toExport(documentTable, document) },
      });
    }
    return rows;
  },
];
