import type { Insertable, Updateable } from "kysely";
import type { Db } from "./store.ts";
import type { BankRow, Tables } from "./tables.ts";

export function findBank(db: Db, name: string): Promise<BankRow | undefined> {
  return db.selectFrom("banks").selectAll().where("name", "=", name).executeTakeFirst();
}

export function allBanks(db: Db): Promise<BankRow[]> {
  return db.selectFrom("banks").selectAll().orderBy("name").execute();
}

/** Undefined when the name is taken. */
export function insertBank(db: Db, bank: Insertable<Tables["banks"]>): Promise<BankRow | undefined> {
  return db
    .insertInto("banks")
    .values(bank)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
}

/** Undefined when someone else has written since `bank` was read. */
export function replaceBank(db: Db, bank: BankRow, change: Updateable<Tables["banks"]>): Promise<BankRow | undefined> {
  return db
    .updateTable("banks")
    .set(change)
    .where("name", "=", bank.name)
    .where("config_tag", "=", bank.config_tag)
    .returningAll()
    .executeTakeFirst();
}

/** Everything under the bank goes with it. */
export async function deleteBank(db: Db, name: string): Promise<void> {
  await db.deleteFrom("banks").where("name", "=", name).execute();
}
