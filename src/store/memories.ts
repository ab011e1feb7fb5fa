import type { SelectQueryBuilder } from "kysely";
import type { MemoryAddress, MemoryKind } from "../core/kinds.ts";
import { unique } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import { type MemoryRecord, memoryTable, type Tables } from "./tables.ts";
import { rowsIn, rowsPerRead, type ScopeView } from "./view.ts";

export type MemoryChange = Partial<MemoryRecord>;

async function readMemories(query: SelectQueryBuilder<Tables, "memories", object>): Promise<MemoryRecord[]> {
  return (await query.selectAll().execute()).map(memoryTable.decode);
}

/** Undefined when the id is taken. */
export async function insertMemory({ db, scope }: ScopeView, memory: Omit<MemoryRecord, "pk" | "bank" | "scopePk">) {
  const row = await db
    .insertInto("memories")
    .values(memoryTable.encode({ ...memory, bank: scope.bank, scopePk: scope.pk }))
    .onConflict((conflict) => conflict.columns(["bank", "id"]).doNothing())
    .returningAll()
    .executeTakeFirst();
  return row && memoryTable.decode(row);
}

export async function updateMemory({ db, scope }: ScopeView, pk: number, change: MemoryChange): Promise<MemoryRecord> {
  const update = db.updateTable("memories").set(memoryTable.encode(change)).where("scope_pk", "=", scope.pk);
  return memoryTable.decode(await update.where("pk", "=", pk).returningAll().executeTakeFirstOrThrow());
}

export async function memoryById(view: ScopeView, id: string): Promise<MemoryRecord | undefined> {
  return (await readMemories(rowsIn(view, "memories").where("bank", "=", view.scope.bank).where("id", "=", id)))[0];
}

/** An id is unique in its bank. This says which scope has it, and until when. */
export function holderOfMemoryId(db: Db, bank: string, id: string) {
  const query = db.selectFrom("memories").select(["pk", "scope_pk as scopePk", "expires_at as expiresAt"]);
  return query.where("bank", "=", bank).where("id", "=", id).executeTakeFirst();
}

export function memoriesByPk(view: ScopeView, pks: number[]): Promise<MemoryRecord[]> {
  return inSlices(unique(pks), (slice) => readMemories(rowsIn(view, "memories").where("pk", "in", slice)));
}

type MemoryMatch = Partial<MemoryAddress & { textHash: string; archived: boolean }>;

/** Every memory that matches, deleted ones too, oldest first. */
export async function memoriesWhere(view: ScopeView, match: MemoryMatch): Promise<MemoryRecord[]> {
  const found = await readMemories(rowsIn(view, "memories").where((eb) => eb.and(memoryTable.encode(match))));
  return found.sort((a, b) => a.pk - b.pk);
}

/** In the order that they were made. */
export function memoriesAfter(view: ScopeView, pk: number): Promise<MemoryRecord[]> {
  return readMemories(rowsIn(view, "memories").where("pk", ">", pk).orderBy("pk").limit(rowsPerRead));
}

export interface MemoryQuery {
  kinds?: MemoryKind[];
  subject?: string;
  field?: string;
  state?: "active" | "archived" | "deleted";
  beforePk?: number;
  limit: number;
}

/** Newest first, without internal ones. Without `state`: all that have a value. */
export function newestMemories(view: ScopeView, filter: MemoryQuery): Promise<MemoryRecord[]> {
  const { kinds, subject, field, state, beforePk, limit } = filter;
  let query = rowsIn(view, "memories")
    .where((eb) => eb.and({ subject, field }))
    .where((eb) => eb.or([eb("field", "is", null), eb("field", "not like", "@%"), eb("kind", "=", "profile")]))
    .where("value", state === "deleted" ? "is" : "is not", null);
  if (kinds) query = query.where("kind", "in", kinds);
  if (state === "active" || state === "archived") query = query.where("archived", "=", state === "archived" ? 1 : 0);
  if (beforePk !== undefined) query = query.where("pk", "<", beforePk);
  return readMemories(query.orderBy("pk", "desc").limit(limit));
}

/** Facts that were retired or deleted after a time, the latest first. */
export function retiredFacts(view: ScopeView, since: number, limit: number): Promise<MemoryRecord[]> {
  const retired = rowsIn(view, "memories").where("kind", "=", "fact").where("value", "is", null);
  return readMemories(retired.where("said_at", ">", since).orderBy("said_at", "desc").limit(limit));
}
