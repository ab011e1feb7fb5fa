import { sql } from "kysely";
import type { Db } from "./store.ts";
import { type WebhookRecord, webhookTable } from "./tables.ts";

export const longestBackoffMs = 3_600_000;

/** A time further off than any backoff was set by a wrong clock. */
const isDue = (now: number) =>
  sql<boolean>`(webhooks.due_at is null or webhooks.due_at not between ${now + 1} and ${now + 2 * longestBackoffMs})`;

/** The banks that have changes for this endpoint and that nobody is delivering. */
export async function banksToDeliver(db: Db, id: string, now: number): Promise<string[]> {
  const rows = await db
    .selectFrom("banks")
    .leftJoin("feeds", "feeds.bank", "banks.name")
    .leftJoin("webhooks", (join) => join.onRef("webhooks.bank", "=", "banks.name").on("webhooks.id", "=", id))
    .select("banks.name")
    .where(isDue(now))
    .where((eb) =>
      eb.or([
        eb("head", ">", eb.fn.coalesce("webhooks.position", eb.lit(0))),
        eb.exists(
          eb
            .selectFrom("changes")
            .select("pk")
            .whereRef("changes.bank", "=", "banks.name")
            .where("changes.position", "is", null),
        ),
      ]),
    )
    .execute();
  return rows.map((row) => row.name);
}

/** Takes the turn to deliver, until `dueAt`. Undefined when another process has it. */
export async function leaseWebhook(
  db: Db,
  webhook: Pick<WebhookRecord, "bank" | "id" | "origin" | "dueAt">,
  now: number,
) {
  const row = await db
    .insertInto("webhooks")
    .values(webhookTable.encode({ ...webhook, position: 0, attempts: 0 }))
    .onConflict((conflict) => conflict.columns(["bank", "id"]).doUpdateSet({ due_at: webhook.dueAt }).where(isDue(now)))
    .returningAll()
    .executeTakeFirst();
  return row && webhookTable.decode(row);
}

/** Undefined when the lease has passed on since `held` was read. */
export async function updateWebhook(db: Db, held: WebhookRecord, change: Partial<WebhookRecord>) {
  const row = await db
    .updateTable("webhooks")
    .set(webhookTable.encode(change))
    .where((eb) => eb.and({ bank: held.bank, id: held.id, due_at: held.dueAt }))
    .returningAll()
    .executeTakeFirst();
  return row && webhookTable.decode(row);
}

/** Each with the number of changes that it has not accepted yet. */
export async function webhooksOf(db: Db, bank: string) {
  const rows = await db
    .selectFrom("webhooks")
    .selectAll()
    .select((eb) =>
      eb
        .selectFrom("changes")
        .select(eb.fn.countAll<number>().as("count"))
        .where("changes.bank", "=", bank)
        .where((eb) => eb("changes.position", "is", null).or("changes.position", ">", eb.ref("webhooks.position")))
        .as("pending"),
    )
    .where("bank", "=", bank)
    .orderBy("origin")
    .execute();
  return rows.map(webhookTable.decode);
}

/** Ends the backoff of the bank's failing endpoints. */
export async function resumeWebhooks(db: Db, bank: string, now: number): Promise<void> {
  await db.updateTable("webhooks").set({ due_at: now }).where("bank", "=", bank).where("attempts", ">", 0).execute();
}

/** Forgets endpoints that no process has tried since `time`. */
export async function dropIdleWebhooks(db: Db, bank: string, time: number): Promise<void> {
  await db.deleteFrom("webhooks").where("bank", "=", bank).where("due_at", "<", time).execute();
}
