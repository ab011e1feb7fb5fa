import type { Selectable } from "kysely";
import { sql } from "kysely";
import { type Db, inSlices } from "../store.ts";
import type { Tables } from "../tables.ts";

export const rowsPerRead = 200;

/** A scope's rows in the order that they were made. */
export function rowsAfter<Table extends "events" | "sessions" | "memories" | "jobs">(
  db: Db,
  table: Table,
  scopePk: number,
  afterPk: number,
): Promise<Selectable<Tables[Table]>[]> {
  return db
    .selectFrom(table as "events")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("pk", ">", afterPk)
    .orderBy("pk")
    .limit(rowsPerRead)
    .execute() as Promise<never>;
}

export function itemsAfter(db: Db, scopePk: number, namespace: string, pk: number) {
  return db
    .selectFrom("items")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where(sql<boolean>`("namespace", "pk") > (${namespace}, ${pk})`)
    .orderBy("namespace")
    .orderBy("pk")
    .limit(rowsPerRead)
    .execute();
}

export function tombstonesAfter(db: Db, bank: string, hash: string) {
  const query = db.selectFrom("tombstones").select("hash").where("bank", "=", bank);
  return query.where("hash", ">", hash).orderBy("hash").limit(rowsPerRead).execute();
}

/** The scope's copied events, each with its origin. */
export function copiesAfter(db: Db, scopePk: number, afterPk: number) {
  return db
    .selectFrom("events as copy")
    .innerJoin("events as origin", "origin.pk", "copy.origin_pk")
    .innerJoin("scopes", "scopes.pk", "origin.scope_pk")
    .select(["copy.pk", "copy.id", "origin.id as origin", "scopes.key"])
    .where("copy.scope_pk", "=", scopePk)
    .where("copy.pk", ">", afterPk)
    .orderBy("copy.pk")
    .limit(rowsPerRead)
    .execute();
}

export function eventSources(db: Db, revisionPks: number[]) {
  return inSlices(revisionPks, (slice) =>
    db
      .selectFrom("sources")
      .innerJoin("events", "events.pk", "event_pk")
      .select(["revision_pk", "quote_start", "quote_end", "events.id", "state", "expires_at"])
      .where("revision_pk", "in", slice)
      .orderBy("sources.pk")
      .execute(),
  );
}

/** Which revisions these memories' revisions were made from. */
export function basisLinks(db: Db, memoryPks: number[]) {
  return inSlices(memoryPks, (slice) =>
    db
      .selectFrom("revisions")
      .innerJoin("sources", "sources.revision_pk", "revisions.pk")
      .innerJoin("revisions as basis", "basis.pk", "sources.basis_pk")
      .select(["revisions.memory_pk", "revision_pk", "basis.pk as basis_pk", "basis.memory_pk as basis_memory_pk"])
      .where("revisions.memory_pk", "in", slice)
      .orderBy("sources.pk")
      .execute(),
  );
}

export function eventsOfJob(db: Db, jobPk: number) {
  return db
    .selectFrom("job_events")
    .innerJoin("events", "events.pk", "event_pk")
    .select(["id", "state", "expires_at"])
    .where("job_pk", "=", jobPk)
    .orderBy("event_pk")
    .execute();
}
