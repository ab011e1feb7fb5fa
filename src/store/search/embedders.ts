import type { Selectable } from "kysely";
import type { Db, Store } from "../store.ts";
import type { SearchTables } from "./tables.ts";
import type { WaitingEntry } from "./vectors.ts";

export type EmbedderRow = Selectable<SearchTables["embedders"]>;
export type EmbedderRole = NonNullable<EmbedderRow["role"]>;

export function readEmbedders(db: Db): Promise<EmbedderRow[]> {
  return db.selectFrom("embedders").selectAll().execute();
}

/** Whether the embedder has this role, which it then keeps until the transaction ends. */
export async function holdRole(store: Store, tx: Db, { pk, id, role }: EmbedderRow): Promise<boolean> {
  const row = tx
    .selectFrom("embedders")
    .select("pk")
    .where((eb) => eb.and({ pk, id, role }));
  return (await (store.kind === "postgres" ? row.forShare() : row).executeTakeFirst()) !== undefined;
}

/** Returns whoever has the role afterwards, since another process may have been first. */
export async function claimRole(tx: Db, embedder: Omit<EmbedderRow, "pk">): Promise<EmbedderRow> {
  await tx
    .insertInto("embedders")
    .values(embedder)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return tx.selectFrom("embedders").selectAll().where("role", "=", embedder.role).executeTakeFirstOrThrow();
}

export async function setRole(tx: Db, pk: number, role: EmbedderRow["role"]): Promise<void> {
  await tx.updateTable("embedders").set({ role }).where("pk", "=", pk).execute();
}

export async function hasVectors(db: Db, embedderPk: number): Promise<boolean> {
  const row = db.selectFrom("search_codes").select("entry_pk").where("embedder_pk", "=", embedderPk).limit(1);
  return (await row.executeTakeFirst()) !== undefined;
}

/** The entries, anywhere in the store, that this embedder was not the last to embed. */
export function readNotEmbeddedBy(db: Db, embedderPk: number, afterPk: number, limit: number): Promise<WaitingEntry[]> {
  return db
    .selectFrom("search_entries")
    .select(["pk", "scope_pk", "text", "record"])
    .where("pk", ">", afterPk)
    .where("embedder_pk", "!=", embedderPk)
    .orderBy("pk")
    .limit(limit)
    .execute();
}

export async function countEntries(db: Db, embedderPk: number): Promise<{ total: number; done: number }> {
  return db
    .selectFrom("search_entries")
    .select((eb) => [
      eb.fn.countAll<number>().as("total"),
      eb.fn.countAll<number>().filterWhere("embedder_pk", "=", embedderPk).as("done"),
    ])
    .executeTakeFirstOrThrow();
}

/** Once `activePk` is the only embedder with a role: whatever lacks its vectors waits for them. */
export async function requeueMissing(tx: Db, activePk: number): Promise<void> {
  await tx
    .updateTable("search_entries")
    .set((eb) => ({
      embedder_pk: eb.fn.coalesce(
        eb
          .selectFrom("search_codes")
          .select("search_codes.embedder_pk")
          .whereRef("entry_pk", "=", "search_entries.pk")
          .where("search_codes.embedder_pk", "=", activePk),
        eb.lit(0),
      ),
    }))
    .where("embedder_pk", "not in", [0, activePk])
    .execute();
}

/** Deletes a slice of a retired embedder's vectors and returns where to go on; at the end, deletes the embedder. */
export async function dropVectors(tx: Db, embedderPk: number, afterPk: number): Promise<number | undefined> {
  const rows = await tx
    .selectFrom("search_codes")
    .select("entry_pk")
    .where("embedder_pk", "=", embedderPk)
    .where("entry_pk", ">", afterPk)
    .orderBy("entry_pk")
    .limit(500)
    .execute();
  const pks = rows.map((row) => row.entry_pk);
  if (pks.length === 0) {
    await tx.deleteFrom("embedders").where("pk", "=", embedderPk).execute();
    return undefined;
  }
  for (const table of ["search_codes", "search_vectors"] as const) {
    await tx.deleteFrom(table).where("embedder_pk", "=", embedderPk).where("entry_pk", "in", pks).execute();
  }
  return pks.at(-1);
}
