import type { Insertable, Updateable } from "kysely";
import { pksOf, slices } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import type { EventRow, JobRow, Tables } from "./tables.ts";

export function insertJob(tx: Db, job: Insertable<Tables["jobs"]>): Promise<JobRow> {
  return tx.insertInto("jobs").values(job).returningAll().executeTakeFirstOrThrow();
}

export function updateJob(tx: Db, pk: number, change: Updateable<Tables["jobs"]>): Promise<JobRow | undefined> {
  return tx.updateTable("jobs").set(change).where("pk", "=", pk).returningAll().executeTakeFirst();
}

export async function deleteJob(tx: Db, pk: number): Promise<void> {
  await tx.deleteFrom("jobs").where("pk", "=", pk).execute();
}

/** The job that is still collecting events under this batch key. */
export function openBatch(db: Db, scopePk: number, batch: string): Promise<JobRow | undefined> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("batch", "=", batch)
    .executeTakeFirst();
}

/** Undefined when the batch has closed since it was read: a flush does not wait for the scope's lock. */
export function updateOpenBatch(tx: Db, pk: number, change: Updateable<Tables["jobs"]>): Promise<JobRow | undefined> {
  return tx
    .updateTable("jobs")
    .set(change)
    .where("pk", "=", pk)
    .where("batch", "is not", null)
    .returningAll()
    .executeTakeFirst();
}

export function jobsById(db: Db, ids: string[]): Promise<JobRow[]> {
  return inSlices(ids, (slice) => db.selectFrom("jobs").selectAll().where("id", "in", slice).execute());
}

export function jobsOfEvents(db: Db, eventPks: number[]): Promise<JobRow[]> {
  return inSlices(eventPks, (slice) =>
    db
      .selectFrom("jobs")
      .selectAll()
      .where("pk", "in", db.selectFrom("job_events").select("job_pk").where("event_pk", "in", slice))
      .execute(),
  );
}

/** Those of these events that wait in a parked job. */
export async function parkedEventPks(db: Db, eventPks: number[]): Promise<number[]> {
  const rows = await inSlices(eventPks, (slice) =>
    db
      .selectFrom("job_events")
      .innerJoin("jobs", "jobs.pk", "job_pk")
      .select("event_pk")
      .where("event_pk", "in", slice)
      .where("parked", "=", 1)
      .execute(),
  );
  return rows.map((row) => row.event_pk);
}

export function nextDueJob(db: Db, scopePk: number, now: number): Promise<JobRow | undefined> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("parked", "=", 0)
    .where("due_at", "<=", now)
    .orderBy("pk")
    .limit(1)
    .executeTakeFirst();
}

/** Which part of the queue. Left empty, all of it. */
export interface QueuePart {
  banks?: string[];
  scopePk?: number;
}

function jobsIn(db: Db, { banks, scopePk }: QueuePart) {
  let query = db.selectFrom("jobs").innerJoin("scopes", "scopes.pk", "jobs.scope_pk");
  if (banks) query = query.where("scopes.bank", "in", banks);
  return scopePk === undefined ? query : query.where("jobs.scope_pk", "=", scopePk);
}

/** Scopes with work that is due, the longest waiting first, with who holds them. */
export function dueScopes(db: Db, part: QueuePart, now: number) {
  return jobsIn(db, part)
    .select(["scopes.pk", "bank", "lease", "lease_until"])
    .where("parked", "=", 0)
    .where("due_at", "<=", now)
    .groupBy("scopes.pk")
    .orderBy((eb) => eb.fn.min("due_at"))
    .limit(256)
    .execute();
}

/** Makes batches due now, but not those that wait for a trigger of their own or for a retry. */
export async function flushJobs(db: Db, part: QueuePart, now: number): Promise<void> {
  const waiting = await jobsIn(db, part)
    .select("jobs.pk")
    .where("held", "=", 0)
    .where("attempts", "=", 0)
    .where("due_at", ">", now)
    .execute();
  await hurryJobs(db, pksOf(waiting), now);
}

/** Makes jobs due now. Closing their batches keeps a record in flight from putting the later time back. */
export async function hurryJobs(db: Db, pks: number[], now: number): Promise<void> {
  for (const slice of slices(pks)) {
    await db.updateTable("jobs").set({ due_at: now, batch: null }).where("pk", "in", slice).execute();
  }
}

/** Makes failed jobs due now, with a fresh count of attempts. Returns how many. */
export async function resumeJobs(db: Db, part: QueuePart, now: number, id?: string): Promise<number> {
  const failed = jobsIn(db, part).select("jobs.pk").where("attempts", ">", 0);
  const result = await db
    .updateTable("jobs")
    .set({ parked: 0, attempts: 0, due_at: now, error: null, error_code: null })
    .where("pk", "in", id === undefined ? failed : failed.where("jobs.id", "=", id))
    .executeTakeFirst();
  return Number(result.numUpdatedRows);
}

export function countJobs(db: Db, part: QueuePart) {
  return jobsIn(db, part)
    .select((eb) => ["parked", eb.fn.countAll<number>().as("jobs"), eb.fn.sum<number>("size").as("events")])
    .groupBy("parked")
    .execute();
}

/** Failures first, then in order. */
export function listJobs(db: Db, part: QueuePart, limit: number) {
  return jobsIn(db, part)
    .selectAll("jobs")
    .select("scopes.key")
    .orderBy("parked", "desc")
    .orderBy("attempts", "desc")
    .orderBy("jobs.pk")
    .limit(limit)
    .execute();
}

export async function addJobEvents(tx: Db, jobPk: number, eventPks: number[]): Promise<void> {
  for (const slice of slices(eventPks)) {
    await tx
      .insertInto("job_events")
      .values(slice.map((event_pk) => ({ job_pk: jobPk, event_pk })))
      .execute();
  }
}

export function firstJobEvents(db: Db, jobPk: number, limit: number): Promise<EventRow[]> {
  return db
    .selectFrom("job_events")
    .innerJoin("events", "events.pk", "event_pk")
    .selectAll("events")
    .where("job_pk", "=", jobPk)
    .orderBy("event_pk")
    .limit(limit)
    .execute();
}

/** Takes events out of one job, or of every job. A job that this empties is deleted. */
export async function releaseJobEvents(tx: Db, eventPks: number[], jobPk?: number): Promise<void> {
  const released = await inSlices(eventPks, (slice) =>
    tx
      .deleteFrom("job_events")
      .where("event_pk", "in", slice)
      .where((eb) => eb.and({ job_pk: jobPk }))
      .returning("job_pk")
      .execute(),
  );
  const counts = new Map<number, number>();
  for (const { job_pk } of released) counts.set(job_pk, (counts.get(job_pk) ?? 0) + 1);
  for (const [pk, count] of counts) {
    await tx
      .updateTable("jobs")
      .set((eb) => ({ size: eb("size", "-", count) }))
      .where("pk", "=", pk)
      .execute();
    await tx.deleteFrom("jobs").where("pk", "=", pk).where("size", "<=", 0).execute();
  }
}

/** A provider's error can echo what it was sent. */
export async function blankJobErrors(tx: Db, scopePk: number): Promise<void> {
  await tx.updateTable("jobs").set({ error: null }).where("scope_pk", "=", scopePk).execute();
}

export async function jobEventPks(db: Db, jobPk: number): Promise<number[]> {
  return (await db.selectFrom("job_events").select("event_pk").where("job_pk", "=", jobPk).execute()).map(
    (row) => row.event_pk,
  );
}
