import { type SelectQueryBuilder, sql } from "kysely";
import { groupBy, pksOf, slices } from "../core/lists.ts";
import type { Scope } from "../core/scope.ts";
import { eventsByPk } from "./events.ts";
import { withPairs } from "./scopes.ts";
import { type Db, inSlices } from "./store.ts";
import { type EventRecord, type JobRecord, jobTable, type ScopeRecord, type Tables } from "./tables.ts";
import { rowsPerRead, type ScopeView } from "./view.ts";

async function readJobs(query: SelectQueryBuilder<Tables, "jobs", object>): Promise<JobRecord[]> {
  return (await query.selectAll().execute()).map(jobTable.decode);
}

/** As a literal, so that the indexes that leave parked jobs out apply. */
const unparked = sql<boolean>`parked = 0`;

const ownJobs = ({ db, scope }: ScopeView) => db.selectFrom("jobs").where("scope_pk", "=", scope.pk);

export async function insertJob({ db, scope }: ScopeView, job: Omit<JobRecord, "pk" | "scopePk">): Promise<JobRecord> {
  const insert = db.insertInto("jobs").values(jobTable.encode({ ...job, scopePk: scope.pk }));
  return jobTable.decode(await insert.returningAll().executeTakeFirstOrThrow());
}

/** With `ifOpen`, undefined when its batch has closed since it was read: a flush does not wait for the scope's lock. */
export async function updateJob({ db, scope }: ScopeView, pk: number, change: Partial<JobRecord>, ifOpen = false) {
  const update = db
    .updateTable("jobs")
    .set(jobTable.encode(change))
    .where("scope_pk", "=", scope.pk)
    .where("pk", "=", pk);
  const row = await (ifOpen ? update.where("batch", "is not", null) : update).returningAll().executeTakeFirst();
  return row && jobTable.decode(row);
}

export async function deleteJob({ db, scope }: ScopeView, pk: number): Promise<void> {
  await db.deleteFrom("jobs").where("scope_pk", "=", scope.pk).where("pk", "=", pk).execute();
}

/** The job that is still collecting events under this batch key. */
export async function openBatch(view: ScopeView, batch: string): Promise<JobRecord | undefined> {
  return (await readJobs(ownJobs(view).where("batch", "=", batch)))[0];
}

/** Job ids are random, and unique in the store. */
export function jobsById(db: Db, ids: string[]): Promise<JobRecord[]> {
  return inSlices(ids, (slice) => readJobs(db.selectFrom("jobs").where("id", "in", slice)));
}

/** In the order that they were queued. */
export function jobsAfter(view: ScopeView, pk: number, limit = rowsPerRead): Promise<JobRecord[]> {
  return readJobs(ownJobs(view).where("pk", ">", pk).orderBy("pk").limit(limit));
}

/** The jobs that hold these events, each with those of the events that it holds. */
export async function jobsOfEvents(view: ScopeView, eventPks: number[]) {
  const links = view.db.selectFrom("job_events").selectAll();
  const held = groupBy(
    await inSlices(eventPks, (slice) => links.where("event_pk", "in", slice).execute()),
    (link) => link.job_pk,
  );
  const jobs = await inSlices([...held.keys()], (slice) =>
    readJobs(ownJobs(view).where("pk", "in", slice).orderBy("pk")),
  );
  return jobs.map((job) => ({ ...job, eventPks: (held.get(job.pk) ?? []).map((link) => link.event_pk) }));
}

export async function nextDueJob(view: ScopeView): Promise<JobRecord | undefined> {
  return (await readJobs(ownJobs(view).where(unparked).where("due_at", "<=", view.now).orderBy("pk").limit(1)))[0];
}

/** Which part of the queue. Left empty, all of it. */
export interface QueuePart {
  banks?: string[];
  scopePk?: number;
  /** Only the scopes that have these pairs. */
  containing?: Scope;
}

export function scopesOfPart(db: Db, { banks, scopePk, containing = {} }: QueuePart) {
  let query = withPairs(db, db.selectFrom("scopes").select("pk"), containing);
  if (banks) query = query.where("bank", "in", banks);
  return scopePk === undefined ? query : query.where("pk", "=", scopePk);
}

function jobsIn(db: Db, { banks, scopePk, containing }: QueuePart) {
  // A cross join makes SQLite start from the jobs, and not from all of the bank's scopes.
  let query = db.selectFrom("jobs").crossJoin("scopes").whereRef("scopes.pk", "=", "jobs.scope_pk");
  if (banks) query = query.where("scopes.bank", "in", banks);
  if (containing) query = query.where("jobs.scope_pk", "in", scopesOfPart(db, { containing }));
  return scopePk === undefined ? query : query.where("jobs.scope_pk", "=", scopePk);
}

export type DueScope = Pick<ScopeRecord, "pk" | "bank" | "lease" | "leaseUntil">;

const jobsPerLook = 32;

/**
 * Scopes with work that is due and that `accepts`, in the order of their turns. Its cost does not grow with the
 * queue: once that is long, it goes round the scopes by key from `afterPk`, and stops when it has `wanted`.
 */
export async function dueScopes(
  db: Db,
  part: QueuePart,
  now: number,
  { afterPk, wanted, accepts }: { afterPk: number; wanted: number; accepts(scope: DueScope): boolean },
): Promise<DueScope[]> {
  const due = jobsIn(db, part)
    .select(["scopes.pk", "bank", "lease", "lease_until as leaseUntil"])
    .where(unparked)
    .where("due_at", "<=", now);
  if (part.scopePk !== undefined) return (await due.limit(1).execute()).filter(accepts);
  const scopesOf = (jobs: DueScope[]) => [...new Map(jobs.map((job) => [job.pk, job])).values()].filter(accepts);

  const oldest = await due.orderBy("due_at").limit(jobsPerLook).execute();
  if (oldest.length < jobsPerLook) return scopesOf(oldest).sort((a, b) => a.leaseUntil - b.leaseUntil);

  const found: DueScope[] = [];
  const byKey = due.orderBy("jobs.scope_pk").limit(jobsPerLook);
  for (const [from, rest] of [
    [afterPk, byKey],
    [0, byKey.where("jobs.scope_pk", "<=", afterPk)],
  ] as const) {
    for (let after: number | undefined = from; after !== undefined && found.length < wanted; ) {
      const jobs: DueScope[] = await rest.where("jobs.scope_pk", ">", after).execute();
      found.push(...scopesOf(jobs));
      after = jobs[jobsPerLook - 1]?.pk;
    }
  }
  return found;
}

/** Jobs that were queued, or put off after a failure, by a clock that was ahead of `latest`. */
export function postdatedJobs(db: Db, latest: number, scopePk?: number): Promise<{ id: string }[]> {
  return db
    .selectFrom("jobs")
    .select("id")
    .where(unparked)
    .$if(scopePk !== undefined, (jobs) => jobs.where("scope_pk", "=", scopePk ?? 0))
    .where("due_at", ">", latest)
    .where((eb) => eb("created_at", ">", latest).or("attempts", ">", 0))
    .execute();
}

/** Makes batches due now, but not those that wait for a trigger of their own or for a retry. */
export async function flushJobs(db: Db, part: QueuePart, now: number): Promise<void> {
  const waiting = jobsIn(db, part).select("jobs.id").where(unparked).where("held", "=", 0).where("attempts", "=", 0);
  await hurryJobs(db, await waiting.where("due_at", ">", now).execute(), now);
}

/** Makes jobs due now. Closing their batches keeps a record in flight from putting the later time back. */
export async function hurryJobs(db: Db, jobs: { id: string }[], now: number): Promise<void> {
  for (const slice of slices(jobs.map(({ id }) => id))) {
    await db.updateTable("jobs").set({ due_at: now, batch: null }).where("id", "in", slice).execute();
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
    .select((eb) => [
      "parked",
      eb.fn.countAll<number>().as("jobs"),
      eb.fn.sum<number>("size").as("events"),
      eb.fn.min("jobs.created_at").as("oldest"),
    ])
    .groupBy("parked")
    .execute();
}

/** Failures first, then in order. */
export async function listJobs(db: Db, part: QueuePart, limit: number) {
  const jobs = jobsIn(db, part).selectAll("jobs").select("scopes.key");
  const ordered = jobs.orderBy("parked", "desc").orderBy("attempts", "desc").orderBy("jobs.pk");
  return (await ordered.limit(limit).execute()).map(jobTable.decode);
}

export async function addJobEvents({ db }: ScopeView, jobPk: number, eventPks: number[]): Promise<void> {
  const rows = eventPks.map((eventPk) => ({ job_pk: jobPk, event_pk: eventPk }));
  for (const slice of slices(rows)) await db.insertInto("job_events").values(slice).execute();
}

/** In the order that they were stored. */
export async function jobEventPks({ db }: ScopeView, jobPk: number, limit?: number): Promise<number[]> {
  const query = db.selectFrom("job_events").select("event_pk as pk").where("job_pk", "=", jobPk).orderBy("event_pk");
  return pksOf(await (limit === undefined ? query : query.limit(limit)).execute());
}

export async function jobEvents(view: ScopeView, jobPk: number, limit?: number): Promise<EventRecord[]> {
  return (await eventsByPk(view, await jobEventPks(view, jobPk, limit))).sort((a, b) => a.pk - b.pk);
}

/** Takes events out of one job, or of every job. A job that this empties is deleted. */
export async function releaseJobEvents({ db }: ScopeView, eventPks: number[], jobPk?: number): Promise<void> {
  const release = db
    .deleteFrom("job_events")
    .where((eb) => eb.and({ job_pk: jobPk }))
    .returning("job_pk");
  const released = await inSlices(eventPks, (slice) => release.where("event_pk", "in", slice).execute());
  for (const [pk, { length }] of groupBy(released, (link) => link.job_pk)) {
    const shrink = db.updateTable("jobs").set((eb) => ({ size: eb("size", "-", length) }));
    await shrink.where("pk", "=", pk).execute();
    await db.deleteFrom("jobs").where("pk", "=", pk).where("size", "<=", 0).execute();
  }
}

export async function blankJobErrors({ db, scope }: ScopeView): Promise<void> {
  await db.updateTable("jobs").set({ error: null }).where("scope_pk", "=", scope.pk).execute();
}
