import type { Db } from "./store.ts";
import { type CollectionRecord, collectionTable } from "./tables.ts";

const prefix = "collection:";

/** The key of a collection's row in `scopes`. */
export const collectionKey = (name: string) => prefix + name;

/** In name order. With no `names`, all of the bank's. */
export async function readCollections(db: Db, bank: string, names?: string[]): Promise<CollectionRecord[]> {
  const query = db
    .selectFrom("collections")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .selectAll("collections")
    .select("key")
    .where("bank", "=", bank)
    .orderBy("key");
  const rows = await (names ? query.where("key", "in", names.map(collectionKey)) : query).execute();
  return rows.map(({ key, ...row }) => ({ ...collectionTable.decode(row), name: key.slice(prefix.length) }));
}

export async function saveCollection(tx: Db, collection: Omit<CollectionRecord, "name">): Promise<void> {
  const row = collectionTable.encode(collection);
  await tx
    .insertInto("collections")
    .values(row)
    .onConflict((conflict) => conflict.column("scope_pk").doUpdateSet(row))
    .execute();
}
