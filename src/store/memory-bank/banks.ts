import { unexpired } from "../conditions.ts";
import type { Db } from "../store.ts";
import type { BankRow } from "../tables.ts";

/** By its id, or else by its name. */
export async function findBankByEither(db: Db, given: string): Promise<BankRow | undefined> {
  const rows = await db
    .selectFrom("banks")
    .selectAll()
    .where((eb) => eb("id", "=", given).or("name", "=", given))
    .execute();
  return rows.find((row) => row.id === given) ?? rows[0];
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
