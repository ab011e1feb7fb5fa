import { groupBy, pksOf, unique } from "../../core/lists.ts";
import type { Scope } from "../../core/scope.ts";
import { formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { documentsAfter, findDocument } from "../../store/knowledge/documents.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { Db } from "../../store/store.ts";
import type { BankRow, MemoryRow, RevisionRow, ScopeRow } from "../../store/tables.ts";
import {
  basisLinks,
  copiesAfter,
  eventSources,
  eventsOfJob,
  itemsAfter,
  rowsAfter,
  tombstonesAfter,
} from "../../store/transfer/read.ts";
import { spentRevisions } from "../lifecycle/expire.ts";
import { scopeOf } from "../scopes.ts";
import { describeItem } from "../values/items.ts";
import {
  documentRecord,
  eventRecord,
  isLive,
  jobRecord,
  memoryRecord,
  revisionRecord,
  sessionRecord,
} from "./describe.ts";
import { type ExportRecord, exportVersion } from "./format.ts";

export interface Reading {
  db: Db;
  now: number;
  bank: BankRow;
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

export const bankParts: Part<unknown>[] = [
  once(() => ({ record: "header", format: "ingat", version: exportVersion })),
  once(({ bank, includes }) => {
    const config = JSON.parse(bank.config);
    // One person's export takes the schemas that their profiles need, and no other setting.
    if (includes) return { record: "bank", config: { profiles: config.profiles } };
    const [annotations, earlierSchemas] = [JSON.parse(bank.annotations), JSON.parse(bank.earlier_schemas)];
    return { record: "bank", config, annotations, earlierSchemas };
  }),
  async ({ db, bank, includes }, _, after) =>
    (includes ? [] : await tombstonesAfter(db, bank.name, after.key)).map(({ hash }) => ({
      key: hash,
      record: { record: "tombstone", hash },
    })),
];

/** What the sweep would leave of these memories, by pk. */
async function liveHistories({ db, now }: Reading, memories: MemoryRow[]) {
  const live = memories.filter((memory) => !hasExpired(memory, now));
  const histories = groupBy(await revisionsOf(db, pksOf(live)), (revision) => revision.memory_pk);
  const kept = new Map<number, { memory: MemoryRow; revisions: RevisionRow[] }>();
  for (const memory of live) {
    const history = histories.get(memory.pk) ?? [];
    const spent = history.some((row) => hasExpired(row, now)) ? spentRevisions(memory, history, now).length : 0;
    const history_from = spent > 0 ? (history[spent]?.said_at ?? null) : memory.history_from;
    const revisions = history.slice(spent).sort((a, b) => a.pk - b.pk);
    if (revisions.length > 0) kept.set(memory.pk, { memory: { ...memory, history_from }, revisions });
  }
  return kept;
}

const memories: Part<ScopeRow> = async (reading, scope, after) => {
  const rows = await rowsAfter(reading.db, "memories", scope.pk, after.pk);
  const live = await liveHistories(reading, rows);
  const revisionPks = [...live.values()].flatMap(({ revisions }) => pksOf(revisions));
  const sources = groupBy(await eventSources(reading.db, revisionPks), (source) => source.revision_pk);
  const described = (row: RevisionRow) => revisionRecord(row, sources.get(row.pk) ?? [], reading.now);
  return rows.map(({ pk }) => {
    const kept = live.get(pk);
    return { pk, record: !!kept && memoryRecord(scopeOf(scope), kept.memory, kept.revisions.map(described)) };
  });
};

/** After all the memories, since a revision can rest on one of a later memory. */
const bases: Part<ScopeRow> = async (reading, scope, after) => {
  const rows = await rowsAfter(reading.db, "memories", scope.pk, after.pk);
  const all = await basisLinks(reading.db, pksOf(rows));
  const linked = await memoriesByPk(reading.db, unique(all.flatMap((link) => [link.memory_pk, link.basis_memory_pk])));
  const names = new Map<number, { memory: string; revision: string }>();
  for (const { memory, revisions } of (await liveHistories(reading, linked)).values()) {
    for (const { pk, id } of revisions) names.set(pk, { memory: memory.id, revision: id });
  }
  const byMemory = groupBy(all, (link) => link.memory_pk);
  return rows.map(({ pk, id }) => {
    const links = (byMemory.get(pk) ?? []).flatMap((link) => {
      const [own, from] = [names.get(link.revision_pk), names.get(link.basis_pk)];
      return own && from ? { revision: own.revision, from } : [];
    });
    return { pk, record: links.length > 0 && { record: "basis", scope: scopeOf(scope), memory: id, links } };
  });
};

const jobs: Part<ScopeRow> = async ({ db, now }, scope, after) => {
  const rows: Row[] = [];
  for (const job of await rowsAfter(db, "jobs", scope.pk, after.pk)) {
    const events = await eventsOfJob(db, job.pk);
    const ids = events.filter((event) => isLive(event, now)).map(({ id }) => id);
    rows.push({ pk: job.pk, record: (ids.length > 0 || events.length === 0) && jobRecord(scopeOf(scope), job, ids) });
  }
  return rows;
};

export const scopeParts: Part<ScopeRow>[] = [
  once((_, row) => ({
    record: "scope",
    scope: scopeOf(row),
    sequence: row.sequence,
    createdAt: formatTime(row.created_at),
  })),
  async ({ db, now }, scope, after) =>
    (await rowsAfter(db, "sessions", scope.pk, after.pk)).map((row) => ({
      pk: row.pk,
      record: !hasExpired(row, now) && sessionRecord(scopeOf(scope), row),
    })),
  async ({ db, now }, scope, after) =>
    (await rowsAfter(db, "events", scope.pk, after.pk)).map((row) => ({
      pk: row.pk,
      record: eventRecord(scopeOf(scope), row, now),
    })),
  memories,
  bases,
  async ({ db, now }, scope, after) =>
    (await itemsAfter(db, scope.pk, after.key, after.pk)).map((row) => ({
      pk: row.pk,
      key: row.namespace,
      record: !hasExpired(row, now) && { record: "item", scope: scopeOf(scope), ...describeItem(row), text: row.text },
    })),
  jobs,
];

/** After all the scopes, since an event can copy one of a later scope. */
export const copyParts: Part<ScopeRow>[] = [
  async ({ db, includes = () => true }, scope, after) =>
    (await copiesAfter(db, scope.pk, after.pk)).map((row) => ({
      pk: row.pk,
      record: includes(scopeOf(row)) && {
        record: "copy",
        scope: scopeOf(scope),
        event: row.id,
        from: { scope: scopeOf(row), event: row.origin },
      },
    })),
];

const documentsPerRead = 10;

export const collectionParts: Part<{ name: string; scope_pk: number }>[] = [
  once((_, { name }) => ({ record: "collection", name })),
  async ({ db }, { name, scope_pk }, after) => {
    const rows: Row[] = [];
    for (const { id } of await documentsAfter(db, scope_pk, after.key, documentsPerRead)) {
      const document = await findDocument(db, scope_pk, id);
      rows.push({ key: id, record: !!document && documentRecord(name, document) });
    }
    return rows;
  },
];
