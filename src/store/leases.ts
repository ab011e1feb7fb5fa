import type { Db } from "./store.ts";

/** Moves a scope's lease, but only from the holder that the caller saw. False when that has changed. */
export async function passLease(
  db: Db,
  scopePk: number,
  from: string | null,
  to: string | null,
  until: number,
): Promise<boolean> {
  const result = await db
    .updateTable("scopes")
    .set({ lease: to, lease_until: until })
    .where("pk", "=", scopePk)
    .where("lease", from === null ? "is" : "=", from)
    .executeTakeFirst();
  return result.numUpdatedRows > 0;
}
