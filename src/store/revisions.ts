import { type SelectQueryBuilder, sql } from "kysely";
import { applyClaim, type Claim } from "../core/claim.ts";
import type { Json } from "../core/json.ts";
import { slices, unique } from "../core/lists.ts";
import { inSlices } from "./store.ts";
import { type RevisionRecord, revisionTable, type SourceRecord, sourceTable, type Tables } from "./tables.ts";
import { hasExpired, type ScopeView } from "./view.ts";

export type NewSource = Partial<Omit<SourceRecord, "pk" | "revisionPk">>;
export type RevisionKey = Pick<RevisionRecord, "pk" | "memoryPk">;

/** A revision is in its memory's scope. The subquery leaves the choice of an index to the other conditions. */
function inScope({ db, scope }: ScopeView) {
  const memory = db.selectFrom("memories").select("scope_pk");
  return sql<boolean>`${memory.where("memories.pk", "=", sql.ref<number>("revisions.memory_pk"))} = ${scope.pk}`;
}

const revisionsIn = (view: ScopeView) => view.db.selectFrom("revisions").where(inScope(view));
const sourcesIn = (view: ScopeView) =>
  view.db.selectFrom("sources").innerJoin("revisions", "revisions.pk", "revision_pk").where(inScope(view));

async function readRevisions(query: SelectQueryBuilder<Tables, "revisions", object>): Promise<RevisionRecord[]> {
  return (await query.selectAll().execute()).map(revisionTable.decode);
}

export async function insertRevision(view: ScopeView, revision: Omit<RevisionRecord, "pk">, sources: NewSource[]) {
  const insert = view.db.insertInto("revisions").values(revisionTable.encode(revision));
  const { pk } = await insert.returning("pk").executeTakeFirstOrThrow();
  await insertSources(view, pk, sources);
  return { ...revision, pk };
}

export async function insertSources({ db }: ScopeView, revisionPk: number, sources: NewSource[]): Promise<void> {
  const none = { revisionPk, eventPk: null, start: null, end: null, point: null, basisPk: null };
  const rows = sources.map((source) => sourceTable.encode({ ...none, ...source }));
  for (const slice of slices(rows)) await db.insertInto("sources").values(slice).execute();
}

export async function updateRevision(view: ScopeView, pk: number, change: Partial<RevisionRecord>): Promise<void> {
  await view.db
    .updateTable("revisions")
    .set(revisionTable.encode(change))
    .where("pk", "=", pk)
    .where(inScope(view))
    .execute();
}

export async function deleteRevisions(view: ScopeView, pks: number[]): Promise<void> {
  await inSlices(pks, (slice) =>
    view.db.deleteFrom("revisions").where("pk", "in", slice).where(inScope(view)).execute(),
  );
}

/** Each memory's revisions in the order said. Expired ones are among them, since the fold needs them. */
export async function revisionsOf(view: ScopeView, memoryPks: number[]): Promise<RevisionRecord[]> {
  const ordered = revisionsIn(view).orderBy("said_at").orderBy("sequence").orderBy("ordinal");
  const revisions = await inSlices(memoryPks, (slice) => readRevisions(ordered.where("memory_pk", "in", slice)));
  const values = new Map<number, Json>();
  for (const revision of revisions) {
    if (!storesValue(revision))
      revision.value = applyClaim(values.get(revision.memoryPk) ?? undefined, revision) ?? null;
    values.set(revision.memoryPk, revision.value);
  }
  return revisions;
}

/** Only {@link revisionsOf} works out the `value` of the others. */
export const storesValue = ({ op }: Claim) => op === "set" || op === "clear";

/** The last said first. */
export function lastRevisions(view: ScopeView, memoryPk: number, limit: number): Promise<RevisionRecord[]> {
  const own = revisionsIn(view).where("memory_pk", "=", memoryPk);
  return readRevisions(
    own.orderBy("said_at", "desc").orderBy("sequence", "desc").orderBy("ordinal", "desc").limit(limit),
  );
}

/** The claims that a memory's present value rests on, with only what the fold reads of them. */
export async function holdingRevisions(view: ScopeView, memoryPk: number) {
  const own = revisionsIn(view)
    .select(["pk", "op", "fragment", "said_at", "sequence", "ordinal"])
    .where("memory_pk", "=", memoryPk);
  return (await own.where("standing", "=", sql.lit(1)).execute()).map(revisionTable.decode);
}

export function revisionsSetting(view: ScopeView, memoryPk: number, valueHash: string) {
  return revisionsIn(view).select("pk").where("memory_pk", "=", memoryPk).where("value_hash", "=", valueHash).execute();
}

export async function setHolding(view: ScopeView, pks: number[], holds: boolean): Promise<void> {
  const update = view.db.updateTable("revisions").set(revisionTable.encode({ holds })).where(inScope(view));
  await inSlices(pks, (slice) => update.where("pk", "in", slice).execute());
}

/** The part of that history which can still be read. */
export async function readableRevisionsOf(view: ScopeView, memoryPks: number[]): Promise<RevisionRecord[]> {
  return (await revisionsOf(view, memoryPks)).filter((revision) => !hasExpired(revision, view.now));
}

export function revisionsByPk(view: ScopeView, pks: number[]): Promise<RevisionRecord[]> {
  return inSlices(unique(pks), (slice) => readRevisions(revisionsIn(view).where("pk", "in", slice)));
}

export function revisionsOfJobs(view: ScopeView, jobIds: string[]): Promise<RevisionRecord[]> {
  return inSlices(jobIds, (slice) => readRevisions(revisionsIn(view).where("job_id", "in", slice).orderBy("pk")));
}

/** The revisions that came of these events or of these revisions. */
export function revisionsFrom(view: ScopeView, source: "events" | "revisions", pks: number[]): Promise<RevisionKey[]> {
  const keys = sourcesIn(view).select(["revisions.pk", "memory_pk as memoryPk"]).distinct();
  return inSlices(pks, (slice) => keys.where(source === "events" ? "event_pk" : "basis_pk", "in", slice).execute());
}

export async function sourcesOf(view: ScopeView, revisionPks: number[]): Promise<SourceRecord[]> {
  const sources = sourcesIn(view).selectAll("sources").orderBy("sources.pk");
  const rows = await inSlices(revisionPks, (slice) => sources.where("revision_pk", "in", slice).execute());
  return rows.map(sourceTable.decode);
}

export type QuoteRecord = SourceRecord & { eventPk: number; start: number; end: number };

export async function quotesOf(view: ScopeView, revisionPks: number[]): Promise<QuoteRecord[]> {
  return (await sourcesOf(view, revisionPks)).filter((source): source is QuoteRecord => source.start !== null);
}

/** Removes the lines of context that were cut from these events. */
export async function blankContexts(view: ScopeView, eventPks: number[]): Promise<void> {
  const quoting = sourcesIn(view).select("revision_pk").where("quote_start", "is not", null);
  const update = view.db.updateTable("revisions").set({ context: null });
  await inSlices(eventPks, (slice) => update.where("pk", "in", quoting.where("event_pk", "in", slice)).execute());
}
