import { type Db, inSlices } from "../store.ts";

/** The hashes that were new. */
export async function insertTombstones(tx: Db, bank: string, hashes: string[]): Promise<Set<string>> {
  const rows = await inSlices(hashes, (slice) =>
    tx
      .insertInto("tombstones")
      .values(slice.map((hash) => ({ bank, hash })))
      .onConflict((conflict) => conflict.doNothing())
      .returning("hash")
      .execute(),
  );
  return new Set(rows.map(({ hash }) => hash));
}

export async function takenPositions(db: Db, scopePk: number, session: string, positions: number[]) {
  const rows = await inSlices(positions, (slice) =>
    db
      .selectFrom("events")
      .select("position")
      .where("scope_pk", "=", scopePk)
      .where("session", "=", session)
      .where("position", "in", slice)
      .execute(),
  );
  return new Set(rows.map(({ position }) => position));
}

export async function revisionPk(db: Db, scope: { pk: number; bank: string }, memory: string, revision: string) {
  const row = await db
    .selectFrom("memories")
    .innerJoin("revisions", "revisions.memory_pk", "memories.pk")
    .select(["revisions.pk", "scope_pk"])
    .where("bank", "=", scope.bank)
    .where("memories.id", "=", memory)
    .where("revisions.id", "=", revision)
    .executeTakeFirst();
  return row?.scope_pk === scope.pk ? row.pk : undefined;
}

/** False when the link was there already. */
export async function linkBasis(tx: Db, revision_pk: number, basis_pk: number): Promise<boolean> {
  const links = await tx.selectFrom("sources").select("basis_pk").where("revision_pk", "=", revision_pk).execute();
  if (links.some((link) => link.basis_pk === basis_pk)) return false;
  await tx.insertInto("sources").values({ revision_pk, basis_pk }).execute();
  return true;
}

/** Whether the scope has a job with one of these ids, or a revision that one made. */
export async function knowsJob(db: Db, scopePk: number, ids: string[]): Promise<boolean> {
  const queued = db.selectFrom("jobs").select("scope_pk").where("id", "in", ids);
  const done = db
    .selectFrom("revisions")
    .innerJoin("memories", "memories.pk", "memory_pk")
    .select("scope_pk")
    .where("job_id", "in", ids);
  return (await queued.union(done).execute()).some((row) => row.scope_pk === scopePk);
}
