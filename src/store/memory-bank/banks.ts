import type { Db } from "../store.ts";
import { type BankRecord, bankTable } from "../tables.ts";
import { unexpired } from "../view.ts";

/** By its id, or else by its name. */
export async function findBankByEither(db: Db, given: string): Promise<BankRecord | undefined> {
  const rows = await db
    .selectFrom("banks")
    .selectAll()
    .where((eb) => eb("id", "=", given).or("name", "=", given))
    .execute();
  const row = rows.find(({ id }) => id === given) ?? rows[0];
  return row && bankTable.decode(row);
}

/** Whether the bank has a memory, an event, a session, or an internal scope such as a collection's. */
export async function holdsData(db: Db, bank: string, now: number): Promise<boolean> {
  const scopes = db.selectFrom("scopes").select("pk").where("bank", "=", bank);
  const rowsOf = (table: "memories" | "events" | "sessions") =>
    db.selectFrom(table).select("pk").where("scope_pk", "in", scopes).where(unexpired(now));
  for (const query of [
    rowsOf("memories").where("value", "is not", null),
    rowsOf("events").where("state", "!=", "expired"),
    rowsOf("sessions"),
    scopes.where("key", "not like", "{%"),
  ]) {
    if (await db.selectFrom(query.as("rows")).select("pk").limit(1).executeTakeFirst()) return true;
  }
  return false;
}
