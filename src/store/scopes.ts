import { type SelectQueryBuilder, sql } from "kysely";
import { pksOf } from "../core/lists.ts";
import type { Scope } from "../core/scope.ts";
import type { Db, Store } from "./store.ts";
import type { Tables } from "./tables.ts";
import { type ScopeRecord, scopeTable } from "./tables.ts";
import { hasExpired } from "./view.ts";

const pairsOf = (scope: Scope) => Object.entries(scope).map((pair) => JSON.stringify(pair));

export function scopeOf({ key }: Pick<ScopeRecord, "key">): Scope {
  return JSON.parse(key);
}

type WhichScope = { pk: number } | { bank: string; key: string };

export async function findScope(db: Db, which: WhichScope): Promise<ScopeRecord | undefined> {
  const row = await db
    .selectFrom("scopes")
    .selectAll()
    .where((eb) => eb.and(which))
    .executeTakeFirst();
  return row && scopeTable.decode(row);
}

/** Holds the scope's row until the transaction ends. An update locks on both stores; `for update` does not exist on SQLite. */
export async function lockScope(tx: Db, which: WhichScope): Promise<ScopeRecord | undefined> {
  const update = tx.updateTable("scopes").set({ sequence: sql.ref("sequence") });
  const row = await update
    .where((eb) => eb.and(which))
    .returningAll()
    .executeTakeFirst();
  return row && scopeTable.decode(row);
}

export async function lockOrCreateScope(tx: Db, bank: string, key: string, now: number): Promise<ScopeRecord> {
  for (;;) {
    const found = await lockScope(tx, { bank, key });
    if (found) return found;
    const made = await tx
      .insertInto("scopes")
      .values(
        scopeTable.encode({
          bank,
          key,
          sequence: 0,
          stampedAt: 0,
          erasures: 0,
          profiles: [],
          leaseUntil: 0,
          createdAt: now,
        }),
      )
      .onConflict((conflict) => conflict.doNothing())
      .returningAll()
      .executeTakeFirst();
    if (!made) continue;
    const pairs = key.startsWith("{") ? pairsOf(scopeOf(made)).map((pair) => ({ scope_pk: made.pk, pair })) : [];
    if (pairs.length > 0) await tx.insertInto("scope_pairs").values(pairs).execute();
    return scopeTable.decode(made);
  }
}

/** Changes the locked record too, since the rest of the transaction reads it. */
export async function updateScope({ db, scope }: { db: Db; scope: ScopeRecord }, change: Partial<ScopeRecord>) {
  await db.updateTable("scopes").set(scopeTable.encode(change)).where("pk", "=", scope.pk).execute();
  Object.assign(scope, change);
}

/** Moves a scope's lease, but only from the holder that the caller saw. False when that has changed. */
export async function passLease(db: Db, pk: number, from: string | null, to: string | null, until: number) {
  const update = db.updateTable("scopes").set({ lease: to, lease_until: until }).where("pk", "=", pk);
  return (await update.where("lease", from === null ? "is" : "=", from).executeTakeFirst()).numUpdatedRows > 0;
}

/** Everything in the scope goes with it. */
export async function deleteScope(db: Db, pk: number): Promise<void> {
  await db.deleteFrom("scopes").where("pk", "=", pk).execute();
}

/** Narrows a query to the scopes that have all these pairs. */
export function withPairs<Row>(db: Db, scopes: SelectQueryBuilder<Tables, "scopes", Row>, pairs: Scope) {
  const having = (pair: string) => db.selectFrom("scope_pairs").select("scope_pk").where("pair", "=", pair);
  return pairsOf(pairs).reduce((query, pair) => query.where("pk", "in", having(pair)), scopes);
}

/** Users' scopes in key order. Internal ones are left out. */
export async function scopesContaining(
  db: Db,
  bank: string,
  pairs: Scope,
  page: { after?: string; limit?: number } = {},
) {
  const inOrder = db
    .selectFrom("scopes")
    .select(["pk", "bank", "key"])
    .where("bank", "=", bank)
    .where("key", ">", page.after ?? "{")
    .where("key", "<", "|")
    .orderBy("key");
  const query = withPairs(db, inOrder, pairs);
  return (page.limit === undefined ? query : query.limit(page.limit)).execute();
}

export async function scopePksOfBank(db: Db, bank: string): Promise<number[]> {
  return pksOf(await db.selectFrom("scopes").select("pk").where("bank", "=", bank).execute());
}

const profileQueries = new WeakMap<Store, string>();

/** A scope's unexpired profile fields and its bank's tag in one read, compiled once. No tag means no bank. */
export async function selectProfiles(store: Store, bank: string, key: string, now: number) {
  let text = profileQueries.get(store);
  if (text === undefined) {
    text = store.db
      .selectFrom("banks")
      .leftJoin("scopes", (join) => join.onRef("scopes.bank", "=", "banks.name").on("scopes.key", "=", key))
      .select(["config_tag", "profiles"])
      .where("banks.name", "=", bank)
      .compile().sql;
    profileQueries.set(store, text);
  }
  const [row] = await store.query<{ config_tag: string; profiles: string | null }>(text, [key, bank]);
  const fields = scopeTable.columns.profiles.decode(row?.profiles ?? "[]");
  return { tag: row?.config_tag, fields: fields.filter((field) => !hasExpired({ expiresAt: field[3] }, now)) };
}
