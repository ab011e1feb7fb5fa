import { digest } from "../core/ids.ts";
import type { ItemAddress } from "./items.ts";
import { type Db, inSlices } from "./store.ts";
import { rowsPerRead, type ScopeView } from "./view.ts";

// A tombstone is the hash of something erased, which keeps a retry or an import from bringing it back.

/** An event's id, or the kind of thing followed by what names it. */
export type ErasedName = string | [kind: "claim" | "memory" | "session" | "item" | "document", ...parts: string[]];

export interface Tombstone {
  hash: string;
  /** For a name that can be used again. What is written after this time is not what was erased. */
  erasedAt?: number | null;
}

const hashOf = (scopeKey: string, name: ErasedName) => digest(scopeKey, ...[name].flat());

/** Returns the hashes that were new, or erased anew. */
export async function insertTombstones(db: Db, bank: string, tombstones: Tombstone[]): Promise<Set<string>> {
  const rows = new Map(tombstones.map(({ hash, erasedAt = null }) => [hash, { bank, hash, erased_at: erasedAt }]));
  const upsert = db.insertInto("tombstones").onConflict((conflict) =>
    conflict
      .columns(["bank", "hash"])
      .doUpdateSet((eb) => ({ erased_at: eb.ref("excluded.erased_at") }))
      .whereRef("excluded.erased_at", ">", "tombstones.erased_at"),
  );
  const written = await inSlices([...rows.values()], (slice) => upsert.values(slice).returning("hash").execute());
  return new Set(written.map(({ hash }) => hash));
}

export async function addTombstones({ db, scope }: ScopeView, names: ErasedName[], erasedAt?: number): Promise<void> {
  await insertTombstones(
    db,
    scope.bank,
    names.map((name) => ({ hash: hashOf(scope.key, name), erasedAt })),
  );
}

const tombstonesIn = (db: Db, bank: string) =>
  db.selectFrom("tombstones").select(["hash", "erased_at as erasedAt"]).where("bank", "=", bank);

/** Which of these have been erased from the scope. With `writtenAt`, only those erased since then. */
export async function erasedIds<Name extends ErasedName>({ db, scope }: ScopeView, names: Name[], writtenAt = 0) {
  const byHash = new Map(names.map((name) => [hashOf(scope.key, name), name]));
  const read = (slice: string[]) => tombstonesIn(db, scope.bank).where("hash", "in", slice).execute();
  const found = (await inSlices([...byHash.keys()], read)).filter(
    ({ erasedAt }) => (erasedAt ?? writtenAt) >= writtenAt,
  );
  return new Set(found.map(({ hash }) => byHash.get(hash)));
}

export async function wasErased(view: ScopeView, name: ErasedName, writtenAt: number): Promise<boolean> {
  return (await erasedIds(view, [name], writtenAt)).size > 0;
}

/** Call this on using a name again, so that a write in the erasure's own millisecond counts as after it. */
export async function reuseName({ db, scope, now }: ScopeView, name: ErasedName): Promise<void> {
  const update = db
    .updateTable("tombstones")
    .set({ erased_at: now - 1 })
    .where("bank", "=", scope.bank);
  await update.where("hash", "=", hashOf(scope.key, name)).where("erased_at", ">=", now).execute();
}

export function tombstonesAfter(db: Db, bank: string, hash: string): Promise<Tombstone[]> {
  return tombstonesIn(db, bank).where("hash", ">", hash).orderBy("hash").limit(rowsPerRead).execute();
}

/** A claim's id is unique in its memory, and a field keeps its claims when an import gives it another id. */
export function claimName({ id, field }: { id: string; field?: string | null }, claim: { id: string }): ErasedName {
  return ["claim", field ?? id, claim.id];
}

export const itemName = ({ namespace, key }: ItemAddress): ErasedName => ["item", ...namespace, key];
