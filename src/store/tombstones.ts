import { digest } from "../core/ids.ts";
import { type Db, inSlices } from "./store.ts";
import { rowsPerRead, type ScopeView } from "./view.ts";

// A tombstone is the hash of an erased id, which keeps a retry or an import from bringing it back.

/** Returns the hashes that were new. */
export async function insertTombstones(db: Db, bank: string, hashes: string[]): Promise<Set<string>> {
  const insert = db
    .insertInto("tombstones")
    .onConflict((conflict) => conflict.doNothing())
    .returning("hash");
  const rows = await inSlices(hashes, (slice) => insert.values(slice.map((hash) => ({ bank, hash }))).execute());
  return new Set(rows.map(({ hash }) => hash));
}

export async function addTombstones({ db, scope }: ScopeView, ids: string[]): Promise<void> {
  const hashes = ids.map((id) => digest(scope.key, id));
  await insertTombstones(db, scope.bank, hashes);
}

const hashesIn = (db: Db, bank: string) => db.selectFrom("tombstones").select("hash").where("bank", "=", bank);

/** Which of these event ids have been erased from the scope. */
export async function erasedIds({ db, scope }: ScopeView, ids: string[]): Promise<Set<string>> {
  const byHash = new Map(ids.map((id) => [digest(scope.key, id), id]));
  const read = (slice: string[]) => hashesIn(db, scope.bank).where("hash", "in", slice).execute();
  return new Set((await inSlices([...byHash.keys()], read)).flatMap(({ hash }) => byHash.get(hash) ?? []));
}

export function tombstonesAfter(db: Db, bank: string, hash: string) {
  return hashesIn(db, bank).where("hash", ">", hash).orderBy("hash").limit(rowsPerRead).execute();
}
