import { digest } from "../core/ids.ts";
import { pksOf, slices } from "../core/lists.ts";
import { pauseIfBusy } from "../core/pause.ts";
import type { Scope } from "../core/scope.ts";
import { scopeOf } from "./scopes.ts";
import type { Db, Store } from "./store.ts";
import { type ChangeRecord, changeTable } from "./tables.ts";
import type { ScopeView } from "./view.ts";

export type NewChange = Pick<ChangeRecord, "type" | "kind"> &
  Partial<Pick<ChangeRecord, "memoryId" | "profile" | "field" | "events">>;

/** `key` is its scope's, until that is erased. */
export type PlacedChange = ChangeRecord & { position: number; key: string | null };

/** In hexadecimal, which holds no wildcard of `like`. */
const pairHashes = (scope: Scope) =>
  Object.entries(scope).map((pair) => Buffer.from(digest(...pair), "base64url").toString("hex", 0, 12));

const noReferences = { memoryId: null, profile: null, field: null, events: null };

export async function insertChanges(store: Store, { db, scope, now }: ScopeView, changes: NewChange[]): Promise<void> {
  const { bank, pk, key } = scope;
  const pairs = pairHashes(scopeOf(scope)).join(" ");
  const shared = { bank, scopePk: pk, scopeId: digest(bank, key), pairs, createdAt: now };
  for (const slice of slices(changes, 200)) {
    // SQLite has one writer at a time, so its rows commit in the order of their positions.
    const first = store.kind === "sqlite" ? await takePositions(db, bank, slice.length, now) : undefined;
    const rows = slice.map((change, i) => ({ ...change, ...shared, position: first === undefined ? null : first + i }));
    await db
      .insertInto("changes")
      .values(rows.map((row) => changeTable.encode({ ...noReferences, ...row })))
      .execute();
  }
}

/**
 * Locks the bank's feed and returns the first of `count` new positions. They follow the clock, so a cursor
 * from before a restore from backup is still behind all that is written after it.
 */
async function takePositions(tx: Db, bank: string, count: number, now: number): Promise<number> {
  const floor = Math.floor(now) * 1000;
  const { head } = await tx
    .insertInto("feeds")
    .values({ bank, head: floor + count, pruned: 0 })
    .onConflict((conflict) =>
      conflict.column("bank").doUpdateSet((eb) => ({
        head: eb
          .case()
          .when("feeds.head", ">", floor)
          .then(eb("feeds.head", "+", count))
          .else(eb.ref("excluded.head"))
          .end(),
      })),
    )
    .returning("head")
    .executeTakeFirstOrThrow();
  return head - count + 1;
}

/**
 * On PostgreSQL, transactions commit in another order than they took their keys, so a reader that followed keys
 * would pass over a slow writer's rows. Rows are therefore written with no position, and get one here once they
 * have committed. Writers never wait for each other over it.
 */
export async function placeChanges(store: Store, bank: string, now: number): Promise<void> {
  const unplaced = (db: Db, limit: number) =>
    db
      .selectFrom("changes")
      .select("pk")
      .where("bank", "=", bank)
      .where("position", "is", null)
      .orderBy("position")
      .orderBy("pk")
      .limit(limit)
      .execute();
  const batch = 1000;
  for (let more = (await unplaced(store.db, 1)).length > 0; more; ) {
    more = await store.transaction(async (tx) => {
      await takePositions(tx, bank, 0, now);
      const pks = pksOf(await unplaced(tx, batch));
      const [lowest, highest] = [pks[0], pks.at(-1)];
      if (lowest === undefined || highest === undefined) return false;
      const first = await takePositions(tx, bank, highest - lowest + 1, now);
      const update = tx.updateTable("changes").set((eb) => ({ position: eb("pk", "+", first - lowest) }));
      await update.where("pk", "in", pks).execute();
      return pks.length === batch;
    });
  }
}

export async function feedOf(db: Db, bank: string): Promise<{ head: number; pruned: number }> {
  const feed = await db.selectFrom("feeds").select(["head", "pruned"]).where("bank", "=", bank).executeTakeFirst();
  return feed ?? { head: 0, pruned: 0 };
}

const rowsPerScan = 5000;

/** Up to `limit` changes, oldest first, of the scopes that have these pairs. */
export async function changesBetween(
  db: Db,
  bank: string,
  { after, until, containing, limit }: { after: number; until: number; containing: Scope; limit: number },
): Promise<PlacedChange[]> {
  const found: PlacedChange[] = [];
  const hashes = pairHashes(containing);
  for (let from = after; from < until && found.length < limit; await pauseIfBusy()) {
    const rest = db.selectFrom("changes").where("changes.bank", "=", bank).where("position", ">", from);
    const ordered = rest.where("position", "<=", until).orderBy("position");
    // One user's changes can be rare among everyone's, so each statement looks through a bounded stretch.
    const edge = hashes.length > 0 && (await ordered.select("position").limit(1).offset(rowsPerScan).execute())[0];
    from = (edge ? edge.position : null) ?? until;
    let query = rest.where("position", "<=", from).orderBy("position");
    for (const hash of hashes) query = query.where("pairs", "like", `%${hash}%`);
    const rows = await query
      .leftJoin("scopes", "scopes.pk", "scope_pk")
      .selectAll("changes")
      .select("scopes.key")
      .limit(limit - found.length)
      .execute();
    found.push(...rows.map((row) => ({ ...changeTable.decode(row), position: row.position ?? 0 })));
  }
  return found;
}

/** Removes the oldest changes, as far as they were made before `before` and lie at or before `until`. */
export async function pruneChanges(store: Store, bank: string, before: number, until: number): Promise<void> {
  for (;;) {
    const oldest = await changesBetween(store.db, bank, { after: 0, until, containing: {}, limit: 1000 });
    const young = oldest.findIndex((change) => change.createdAt >= before);
    const pruned = (young < 0 ? oldest : oldest.slice(0, young)).at(-1)?.position;
    if (pruned === undefined) return;
    await store.transaction(async (tx) => {
      await tx.updateTable("feeds").set({ pruned }).where("bank", "=", bank).where("pruned", "<", pruned).execute();
      await tx.deleteFrom("changes").where("bank", "=", bank).where("position", "<=", pruned).execute();
    });
  }
}
