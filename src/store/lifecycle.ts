import { sql, type Updateable } from "kysely";
import { slices } from "../core/lists.ts";
import { unexpired } from "./conditions.ts";
import { type Db, inSlices } from "./store.ts";
import type { EventRow, Tables } from "./tables.ts";

export type EventChange = Updateable<Tables["events"]>;

export function updateEvents(tx: Db, pks: number[], change: EventChange): Promise<EventRow[]> {
  return inSlices(pks, (slice) =>
    tx.updateTable("events").set(change).where("pk", "in", slice).returningAll().execute(),
  );
}

/** Those of these events that a learning job still holds. */
export async function unlearnedEvents(db: Db, eventPks: number[]): Promise<Set<number>> {
  const rows = await inSlices(eventPks, (slice) =>
    db
      .selectFrom("job_events")
      .innerJoin("jobs", "jobs.pk", "job_pk")
      .select("event_pk")
      .where("kind", "=", "learn")
      .where("event_pk", "in", slice)
      .execute(),
  );
  return new Set(rows.map((row) => row.event_pk));
}

/** The ended sessions of these events whose turns wait to be archived. */
export function sessionsAwaitingArchive(db: Db, scopePk: number, eventPks: number[]) {
  return db
    .selectFrom("sessions")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("id", "in", db.selectFrom("events").select("session").where("pk", "in", eventPks))
    .where("archive_due", "=", 1)
    .execute();
}

/** A row that maintenance may have to act on. It is read again under its scope's lock. */
export interface Due {
  pk: number;
  scope_pk: number;
}

type Expiring = "events" | "memories" | "sessions" | "items";

/** Keys only, so that even a million of them are a small read, and the work on them can go in slices. */
function keysIn(db: Db, table: Expiring, bank: string) {
  return db
    .selectFrom(table)
    .select(["pk", "scope_pk"])
    .where((eb) => {
      const bankOfRow = db.selectFrom("scopes").select("bank").where("scopes.pk", "=", sql.ref<number>("scope_pk"));
      return eb(bankOfRow, "=", bank);
    });
}

export function expiredRows(db: Db, table: Expiring, bank: string, now: number): Promise<Due[]> {
  return keysIn(db, table, bank).where("expires_at", "<=", now).execute();
}

export function idleSessions(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  return keysIn(db, "sessions", bank)
    .where("ended_at", "is", null)
    .where("updated_at", "<=", since)
    .where(unexpired(now))
    .execute();
}

export function agedEvents(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  // SQLite uses a partial index only when the query spells its condition out.
  return keysIn(db, "events", bank)
    .where("state", "=", sql.lit("active"))
    .where("recalled_at", "<=", since)
    .where(unexpired(now))
    .execute();
}

/** Profiles and entities are read whole rather than searched, so they have no recalls to go by. */
export function agedMemories(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  return keysIn(db, "memories", bank)
    .where("archived", "=", 0)
    .where("recalled_at", "<=", since)
    .where("kind", "in", ["fact", "procedure", "summary"])
    .where(sql<boolean>`coalesce(field, '') not like '@%'`)
    .where("value", "is not", null)
    .where(unexpired(now))
    .execute();
}

/** Memories with an expired revision that is not their only one. */
export function memoriesWithExpiredHistory(db: Db, bank: string, now: number): Promise<Due[]> {
  return db
    .selectFrom("revisions")
    .innerJoin("memories", "memories.pk", "revisions.memory_pk")
    .select(["memories.pk", "memories.scope_pk"])
    .distinct()
    .where("bank", "=", bank)
    .where("revisions.expires_at", "<=", now)
    .where("version", ">", 1)
    .where(unexpired(now, "memories.expires_at"))
    .execute();
}

export function sessionsByPk(db: Db, pks: number[]) {
  return inSlices(pks, (slice) => db.selectFrom("sessions").selectAll().where("pk", "in", slice).execute());
}

export async function archivedKeys(db: Db, scopePk: number): Promise<{ events: Due[]; memories: Due[] }> {
  const keys = (table: "events" | "memories") =>
    db.selectFrom(table).select(["pk", "scope_pk"]).where("scope_pk", "=", scopePk);
  return {
    events: await keys("events").where("state", "=", "archived").execute(),
    memories: await keys("memories").where("archived", "=", 1).execute(),
  };
}

/** Removes the lines of context that were cut from these events. */
export async function blankContexts(tx: Db, eventPks: number[]): Promise<void> {
  for (const slice of slices(eventPks)) {
    const quoting = tx
      .selectFrom("sources")
      .select("revision_pk")
      .where("event_pk", "in", slice)
      .where("quote_start", "is not", null);
    await tx.updateTable("revisions").set({ context: null }).where("pk", "in", quoting).execute();
  }
}

/** Takes a bank's turn at maintenance, unless someone has had one after `since`. */
export async function claimMaintenance(db: Db, bank: string, since: number, now: number): Promise<boolean> {
  // Reading first keeps the usual case, where it is not due, from being a write.
  const due = db.selectFrom("banks").select("name").where("name", "=", bank).where("maintained_at", "<=", since);
  if (!(await due.executeTakeFirst())) return false;
  const result = await db
    .updateTable("banks")
    .set({ maintained_at: now })
    .where("name", "=", bank)
    .where("maintained_at", "<=", since)
    .executeTakeFirst();
  return result.numUpdatedRows > 0;
}

/** Hands back a turn that was not finished. */
export async function releaseMaintenance(db: Db, bank: string): Promise<void> {
  await db.updateTable("banks").set({ maintained_at: 0 }).where("name", "=", bank).execute();
}
