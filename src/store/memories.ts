import type { Insertable, Updateable } from "kysely";
import { slices } from "../core/lists.ts";
import type { MemoryKind } from "../core/memory.ts";
import { unexpired } from "./conditions.ts";
import { type Db, inSlices } from "./store.ts";
import type { MemoryRow, Tables } from "./tables.ts";

export type MemoryChange = Updateable<Tables["memories"]>;

/** Undefined when the id is taken. */
export function insertMemory(tx: Db, memory: Insertable<Tables["memories"]>): Promise<MemoryRow | undefined> {
  return tx
    .insertInto("memories")
    .values(memory)
    .onConflict((conflict) => conflict.columns(["bank", "id"]).doNothing())
    .returningAll()
    .executeTakeFirst();
}

export function updateMemory(tx: Db, pk: number, change: MemoryChange): Promise<MemoryRow> {
  return tx.updateTable("memories").set(change).where("pk", "=", pk).returningAll().executeTakeFirstOrThrow();
}

export async function deleteMemories(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("memories").where("pk", "in", slice).execute();
}

export function memoryById(db: Db, bank: string, id: string): Promise<MemoryRow | undefined> {
  return db.selectFrom("memories").selectAll().where("bank", "=", bank).where("id", "=", id).executeTakeFirst();
}

export function memoriesByPk(db: Db, pks: number[]): Promise<MemoryRow[]> {
  return inSlices(pks, (slice) => db.selectFrom("memories").selectAll().where("pk", "in", slice).execute());
}

export type MemoryMatch = Partial<{ kind: MemoryKind; subject: string; field: string; text_hash: string }>;

/** Every row that matches, deleted and expired ones too, oldest first. */
export async function memoriesWhere(db: Db, scopePk: number, match: MemoryMatch): Promise<MemoryRow[]> {
  const rows = await db
    .selectFrom("memories")
    .selectAll()
    .where((eb) => eb.and({ scope_pk: scopePk, ...match }))
    .execute();
  return rows.sort((a, b) => a.pk - b.pk);
}

export interface MemoryQuery {
  kinds?: MemoryKind[];
  subject?: string;
  field?: string;
  state?: "active" | "archived" | "deleted";
  beforePk?: number;
  limit: number;
}

/** Newest first. Without `state`: all that have a value. */
export function newestMemories(db: Db, scopePk: number, now: number, filter: MemoryQuery): Promise<MemoryRow[]> {
  const { kinds, subject, field, state, beforePk, limit } = filter;
  let query = db
    .selectFrom("memories")
    .selectAll()
    .where((eb) => eb.and({ scope_pk: scopePk, subject, field }))
    .where(unexpired(now))
    .where("value", state === "deleted" ? "is" : "is not", null);
  if (kinds) query = query.where("kind", "in", kinds);
  if (state === "active" || state === "archived") query = query.where("archived", "=", state === "archived" ? 1 : 0);
  if (beforePk !== undefined) query = query.where("pk", "<", beforePk);
  return query.orderBy("pk", "desc").limit(limit).execute();
}

/** Facts that were retired or deleted after a time, the latest first. */
export function retiredFacts(
  db: Db,
  scopePk: number,
  { since, now, limit }: { since: number; now: number; limit: number },
): Promise<MemoryRow[]> {
  return db
    .selectFrom("memories")
    .selectAll()
    .where((eb) => eb.and({ scope_pk: scopePk, kind: "fact" }))
    .where("value", "is", null)
    .where("said_at", ">", since)
    .where(unexpired(now))
    .orderBy("said_at", "desc")
    .limit(limit)
    .execute();
}
