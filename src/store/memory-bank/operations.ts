import type { Db } from "../store.ts";
import type { OperationRow } from "./tables.ts";

/** An id that is there already is left as it is: calls on one stream share an operation. */
export async function insertOperation(tx: Db, operation: OperationRow): Promise<void> {
  await tx
    .insertInto("memory_bank_operations")
    .values(operation)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function deleteOperationsBefore(tx: Db, bank: string, time: number): Promise<void> {
  await tx.deleteFrom("memory_bank_operations").where("bank", "=", bank).where("created_at", "<", time).execute();
}

export function findOperation(db: Db, bank: string, id: string) {
  return db
    .selectFrom("memory_bank_operations as operation")
    .leftJoin("scopes", (join) => join.onRef("scopes.pk", "=", "scope_pk").on("scopes.bank", "=", bank))
    .selectAll("operation")
    .select("scopes.key")
    .where("operation.bank", "=", bank)
    .where("id", "=", id)
    .executeTakeFirst();
}

/** Whether any process is running a job, in any bank. */
export async function anyLeaseHeld(db: Db, now: number): Promise<boolean> {
  const leased = await db
    .selectFrom("jobs")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .select("scopes.pk")
    .where("lease_until", ">", now)
    .limit(1)
    .executeTakeFirst();
  return leased !== undefined;
}
