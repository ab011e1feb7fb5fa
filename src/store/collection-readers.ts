import type { Scope } from "../core/scope.ts";
import { collectionKey } from "./collections.ts";
import type { Db } from "./store.ts";
import { collectionReaderTable } from "./tables.ts";

/** By the collection's name, for those that are shared. */
export async function readersByCollection(db: Db, bank: string): Promise<Map<string, Scope[]>> {
  const prefix = collectionKey("");
  const rows = await db
    .selectFrom("scopes")
    .innerJoin("collection_readers", "scope_pk", "scopes.pk")
    .select(["key", "readers"])
    .where("bank", "=", bank)
    .where("key", ">", prefix)
    .where("key", "<", "{")
    .orderBy("key")
    .execute();
  return new Map(rows.map(collectionReaderTable.decode).map(({ key, readers }) => [key.slice(prefix.length), readers]));
}

/** Needs the lock of the collection's scope. */
export async function saveReaders(tx: Db, scopePk: number, readers: Scope[]): Promise<void> {
  await tx.deleteFrom("collection_readers").where("scope_pk", "=", scopePk).execute();
  if (readers.length === 0) return;
  await tx.insertInto("collection_readers").values(collectionReaderTable.encode({ scopePk, readers })).execute();
}
