import type { Db } from "../store.ts";
import type { KeyRow } from "./tables.ts";

export async function insertKey(db: Db, key: KeyRow): Promise<void> {
  await db.insertInto("api_keys").values(key).execute();
}

export function allKeys(db: Db): Promise<KeyRow[]> {
  return db.selectFrom("api_keys").selectAll().orderBy("created_at").orderBy("id").execute();
}

/** Revoked keys count. */
export async function hasHadKeys(db: Db): Promise<boolean> {
  return (await db.selectFrom("api_keys").select("id").limit(1).executeTakeFirst()) !== undefined;
}

export function findActiveKey(db: Db, hash: string): Promise<KeyRow | undefined> {
  return db
    .selectFrom("api_keys")
    .selectAll()
    .where("hash", "=", hash)
    .where("revoked_at", "is", null)
    .executeTakeFirst();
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
