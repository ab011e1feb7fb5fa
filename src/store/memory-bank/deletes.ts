import type { Db } from "../store.ts";

export async function insertPendingDelete(tx: Db, revisionPk: number, dueAt: number): Promise<void> {
  await tx.insertInto("memory_bank_deletes").values({ revision_pk: revisionPk, due_at: dueAt }).execute();
}

export function dueDeletes(db: Db, bank: string, now: number) {
  return db
    .selectFrom("memory_bank_deletes")
    .crossJoin("revisions")
    .crossJoin("memories")
    .whereRef("revisions.pk", "=", "revision_pk")
    .whereRef("memories.pk", "=", "memory_pk")
    .select(["revision_pk as revisionPk", "memory_pk as memoryPk", "scope_pk as scopePk"])
    .where("bank", "=", bank)
    .where("due_at", "<=", now)
    .execute();
}

export async function removePendingDelete(tx: Db, revisionPk: number): Promise<void> {
  await tx.deleteFrom("memory_bank_deletes").where("revision_pk", "=", revisionPk).execute();
}
