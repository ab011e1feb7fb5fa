import type { Db } from "./store.ts";
import { type BankRecord, bankTable } from "./tables.ts";

export async function findBank(db: Db, name: string): Promise<BankRecord | undefined> {
  const row = await db.selectFrom("banks").selectAll().where("name", "=", name).executeTakeFirst();
  return row && bankTable.decode(row);
}

export async function configTagOf(db: Db, name: string): Promise<string | undefined> {
  return (await db.selectFrom("banks").select("config_tag").where("name", "=", name).executeTakeFirst())?.config_tag;
}

export async function allBanks(db: Db): Promise<BankRecord[]> {
  return (await db.selectFrom("banks").selectAll().orderBy("name").execute()).map(bankTable.decode);
}

/** Undefined when the name is taken. */
export async function insertBank(db: Db, bank: BankRecord): Promise<BankRecord | undefined> {
  const insert = db.insertInto("banks").values(bankTable.encode(bank));
  return (
    (await insert
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst()) && bank
  );
}

/** Undefined when someone else has written since `bank` was read. */
export async function replaceBank(db: Db, bank: BankRecord, change: Partial<BankRecord>) {
  const update = db.updateTable("banks").set(bankTable.encode(change)).where("name", "=", bank.name);
  const row = await update.where("config_tag", "=", bank.configTag).returningAll().executeTakeFirst();
  return row && bankTable.decode(row);
}

/** Everything under the bank goes with it. */
export async function deleteBank(db: Db, name: string): Promise<void> {
  await db.deleteFrom("banks").where("name", "=", name).execute();
}
