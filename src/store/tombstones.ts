import { digest } from "../core/ids.ts";
import { slices } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import type { ScopeRow } from "./tables.ts";

type Owner = Pick<ScopeRow, "bank" | "key">;

export async function addTombstones(tx: Db, scope: Owner, ids: string[]): Promise<void> {
  for (const slice of slices(ids)) {
    const rows = slice.map((id) => ({ bank: scope.bank, hash: digest(scope.key, id) }));
    await tx
      .insertInto("tombstones")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** Which of these event ids have been erased from the scope. */
export async function erasedIds(db: Db, scope: Owner, ids: string[]): Promise<Set<string>> {
  const erased = await inSlices(ids, async (slice) => {
    const hashes = slice.map((id) => digest(scope.key, id));
    const rows = await db
      .selectFrom("tombstones")
      .select("hash")
      .where("bank", "=", scope.bank)
      .where("hash", "in", hashes)
      .execute();
    const found = new Set<string | undefined>(rows.map((row) => row.hash));
    return slice.filter((_, index) => found.has(hashes[index]));
  });
  return new Set(erased);
}
