import type { Insertable, Updateable } from "kysely";
import { slices } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import type { EventRow, RevisionRow, Tables } from "./tables.ts";

export type NewSource = Omit<Insertable<Tables["sources"]>, "revision_pk">;

export async function insertRevision(
  tx: Db,
  revision: Insertable<Tables["revisions"]>,
  sources: NewSource[],
): Promise<RevisionRow> {
  const row = await tx.insertInto("revisions").values(revision).returningAll().executeTakeFirstOrThrow();
  const blank = { revision_pk: row.pk, event_pk: null, quote_start: null, quote_end: null, basis_pk: null };
  for (const slice of slices(sources)) {
    await tx
      .insertInto("sources")
      .values(slice.map((source) => ({ ...blank, ...source })))
      .execute();
  }
  return row;
}

export async function updateRevision(tx: Db, pk: number, change: Updateable<Tables["revisions"]>): Promise<void> {
  await tx.updateTable("revisions").set(change).where("pk", "=", pk).execute();
}

export async function deleteRevisions(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("revisions").where("pk", "in", slice).execute();
}

/** Each memory's revisions in the order said. */
export function revisionsOf(db: Db, memoryPks: number[]): Promise<RevisionRow[]> {
  return inSlices(memoryPks, (slice) =>
    db
      .selectFrom("revisions")
      .selectAll()
      .where("memory_pk", "in", slice)
      .orderBy("said_at")
      .orderBy("sequence")
      .orderBy("ordinal")
      .execute(),
  );
}

export function revisionsOfJobs(db: Db, jobIds: string[]): Promise<RevisionRow[]> {
  return inSlices(jobIds, (slice) =>
    db.selectFrom("revisions").selectAll().where("job_id", "in", slice).orderBy("pk").execute(),
  );
}

export type RevisionKey = Pick<RevisionRow, "pk" | "memory_pk">;

/** The revisions that came of these events or of these revisions. */
export function revisionsFrom(db: Db, column: "event_pk" | "basis_pk", pks: number[]): Promise<RevisionKey[]> {
  return inSlices(pks, (slice) =>
    db
      .selectFrom("sources")
      .innerJoin("revisions", "revisions.pk", "revision_pk")
      .select(["revisions.pk", "memory_pk"])
      .distinct()
      .where(column, "in", slice)
      .execute(),
  );
}

export interface QuoteRow {
  revision_pk: number;
  event_pk: number;
  start: number;
  end: number;
}

export function quotesOf(db: Db, revisionPks: number[]): Promise<QuoteRow[]> {
  return inSlices(revisionPks, (slice) =>
    db
      .selectFrom("sources")
      .select(["revision_pk", "event_pk", "quote_start as start", "quote_end as end"])
      .where("revision_pk", "in", slice)
      .where("quote_start", "is not", null)
      .orderBy("pk")
      .$castTo<QuoteRow>()
      .execute(),
  );
}

/** Every event that these revisions quoted or saw. */
export async function sourceEventPks(db: Db, revisionPks: number[]): Promise<EventRow["pk"][]> {
  const rows = await inSlices(revisionPks, (slice) =>
    db.selectFrom("sources").select("event_pk").where("revision_pk", "in", slice).execute(),
  );
  return [...new Set(rows.flatMap((row) => row.event_pk ?? []))];
}
