import { sql, type Updateable } from "kysely";
import type { Scope } from "../core/scope.ts";
import type { Db, Store } from "./store.ts";
import type { ScopeRow, Tables } from "./tables.ts";

const pairsOf = (scope: Scope) => Object.entries(scope).map((pair) => JSON.stringify(pair));

export function findScope(db: Db, bank: string, key: string): Promise<ScopeRow | undefined> {
  return db.selectFrom("scopes").selectAll().where("bank", "=", bank).where("key", "=", key).executeTakeFirst();
}

export function getScope(db: Db, pk: number): Promise<ScopeRow | undefined> {
  return db.selectFrom("scopes").selectAll().where("pk", "=", pk).executeTakeFirst();
}

/** Holds the scope's row until the transaction ends. An update locks on both stores; `for update` does not exist on SQLite. */
export function lockScope(
  tx: Db,
  which: { pk: number } | { bank: string; key: string },
): Promise<ScopeRow | undefined> {
  return tx
    .updateTable("scopes")
    .set({ sequence: sql.ref("sequence") })
    .where((eb) => eb.and(which))
    .returningAll()
    .executeTakeFirst();
}

export async function lockOrCreateScope(tx: Db, bank: string, key: string, now: number): Promise<ScopeRow> {
  for (;;) {
    const found = await lockScope(tx, { bank, key });
    if (found) return found;
    const made = await tx
      .insertInto("scopes")
      .values({ bank, key, created_at: now })
      .onConflict((conflict) => conflict.doNothing())
      .returningAll()
      .executeTakeFirst();
    if (!made) continue;
    if (key.startsWith("{")) {
      await tx
        .insertInto("scope_pairs")
        .values(pairsOf(JSON.parse(key)).map((pair) => ({ scope_pk: made.pk, pair })))
        .execute();
    }
    return made;
  }
}

export async function updateScope(db: Db, pk: number, change: Updateable<Tables["scopes"]>): Promise<void> {
  await db.updateTable("scopes").set(change).where("pk", "=", pk).execute();
}

/** Everything in the scope goes with it. */
export async function deleteScope(db: Db, pk: number): Promise<void> {
  await db.deleteFrom("scopes").where("pk", "=", pk).execute();
}

/** Users' scopes in key order. Internal ones are left out. */
export function scopesContaining(
  db: Db,
  bank: string,
  pairs: Scope,
  page: { after?: string; limit?: number } = {},
): Promise<ScopeRow[]> {
  let query = db
    .selectFrom("scopes")
    .selectAll()
    .where("bank", "=", bank)
    .where("key", ">", page.after ?? "{")
    .where("key", "<", "|")
    .orderBy("key");
  for (const pair of pairsOf(pairs)) {
    query = query.where("pk", "in", db.selectFrom("scope_pairs").select("scope_pk").where("pair", "=", pair));
  }
  return (page.limit === undefined ? query : query.limit(page.limit)).execute();
}

export async function scopePksOfBank(db: Db, bank: string): Promise<number[]> {
  return (await db.selectFrom("scopes").select("pk").where("bank", "=", bank).execute()).map((row) => row.pk);
}

interface ProfilesRow {
  config_tag: string;
  profiles: string | null;
}

const profileQueries = new WeakMap<Store, string>();

/** A scope's profiles and its bank's tag in one read, compiled once. No row means no bank. */
export function selectProfiles(store: Store, bank: string, key: string): Promise<ProfilesRow[]> {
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
  return store.query(text, [key, bank]);
}
