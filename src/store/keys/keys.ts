import type { Db, Store } from "../store.ts";
import type { KeyRow } from "./tables.ts";

export async function insertKey(db: Db, key: KeyRow): Promise<void> {
  await db.insertInto("api_keys").values(key).execute();
}

export function allKeys(db: Db): Promise<KeyRow[]> {
  return db.selectFrom("api_keys").selectAll().orderBy("created_at").orderBy("id").execute();
}

/** The two reads that come before every request, compiled once. */
export function keyReads(store: Store) {
  const keys = store.db.selectFrom("api_keys");
  const any = keys.select("id").limit(1).compile();
  const byHash = keys.selectAll().where("hash", "=", "").where("revoked_at", "is", null).compile();
  return {
    /** Revoked keys count. */
    hasHadKeys: async () => (await store.query(any.sql, any.parameters)).length > 0,
    findActive: async (hash: string) => (await store.query<KeyRow>(byHash.sql, [hash]))[0],
  };
}

/** A key that was revoked before keeps its time. */
export function markRevoked(db: Db, id: string, now: number): Promise<KeyRow | undefined> {
  return db
    .updateTable("api_keys")
    .set((eb) => ({ revoked_at: eb.fn.coalesce("revoked_at", eb.val(now)) }))
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
}
