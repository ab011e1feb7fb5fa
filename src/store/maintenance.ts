import { sql } from "kysely";
import { kinds, memoryKinds } from "../core/kinds.ts";
import type { Db } from "./store.ts";
import { type ExpiringTable, unexpired } from "./view.ts";

/** A row that maintenance may have to act on. It is read again under its scope's lock. */
export interface Due {
  pk: number;
  scopePk: number;
}

/** Keys only, so that even a million of them are a small read, and the work on them can go in slices. */
function keysIn(db: Db, table: ExpiringTable, bank: string) {
  const bankOfRow = db.selectFrom("scopes").select("bank").where("scopes.pk", "=", sql.ref<number>("scope_pk"));
  return db.selectFrom(table).select(["pk", "scope_pk as scopePk"]).where(bankOfRow, "=", bank);
}

export function expiredRows(db: Db, table: ExpiringTable, bank: string, now: number): Promise<Due[]> {
  return keysIn(db, table, bank).where("expires_at", "<=", now).execute();
}

export function idleSessions(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  const open = keysIn(db, "sessions", bank).where("ended_at", "is", null);
  return open.where("updated_at", "<=", since).where(unexpired(now)).execute();
}

export function agedEvents(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  // SQLite uses a partial index only when the query spells its condition out.
  const active = keysIn(db, "events", bank).where("state", "=", sql.lit("active"));
  return active.where("recalled_at", "<=", since).where(unexpired(now)).execute();
}

export function agedMemories(db: Db, bank: string, since: number, now: number): Promise<Due[]> {
  const ageing = memoryKinds.filter((kind) => kinds[kind].ages);
  return keysIn(db, "memories", bank)
    .where("archived", "=", 0)
    .where("recalled_at", "<=", since)
    .where("kind", "in", ageing)
    .where("is_standing", "=", 0)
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
    .select(["memories.pk", "memories.scope_pk as scopePk"])
    .distinct()
    .where("bank", "=", bank)
    .where("revisions.expires_at", "<=", now)
    .where("version", ">", 1)
    .where(unexpired(now, "memories.expires_at"))
    .execute();
}

/** Takes a bank's turn at maintenance, unless someone has had one after `since`. One far ahead was a wrong clock's. */
export async function claimMaintenance(db: Db, bank: string, since: number, now: number): Promise<boolean> {
  const isDue = sql<boolean>`name = ${bank} and (maintained_at <= ${since} or maintained_at > ${now + (now - since)})`;
  // Reading first keeps the usual case, where it is not due, from being a write.
  if (!(await db.selectFrom("banks").select("name").where(isDue).executeTakeFirst())) return false;
  return (await db.updateTable("banks").set({ maintained_at: now }).where(isDue).executeTakeFirst()).numUpdatedRows > 0;
}

/** Hands back a turn that was not finished. */
export async function releaseMaintenance(db: Db, bank: string): Promise<void> {
  await db.updateTable("banks").set({ maintained_at: 0 }).where("name", "=", bank).execute();
}
