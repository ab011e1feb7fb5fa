import { digest } from "../../core/ids.ts";
import { slices } from "../../core/lists.ts";
import { unexpired } from "../conditions.ts";
import { type Db, inSlices } from "../store.ts";
import type { ItemRow } from "./tables.ts";

export interface Address {
  namespace: string[];
  key: string;
}

const addressOf = ({ namespace, key }: Address) => digest(...namespace, key);

/** It may have expired. */
export function itemAt(db: Db, scopePk: number, address: Address): Promise<ItemRow | undefined> {
  return db
    .selectFrom("items")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("address", "=", addressOf(address))
    .executeTakeFirst();
}

export function saveItem(
  tx: Db,
  scopePk: number,
  address: Address,
  content: Pick<ItemRow, "value" | "text" | "created_at" | "updated_at" | "expires_at">,
): Promise<ItemRow> {
  const { namespace, key } = address;
  return tx
    .insertInto("items")
    .values({ scope_pk: scopePk, address: addressOf(address), namespace: JSON.stringify(namespace), key, ...content })
    .onConflict((conflict) => conflict.columns(["scope_pk", "address"]).doUpdateSet(content))
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function deleteItems(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("items").where("pk", "in", slice).execute();
}

export function itemsByPk(db: Db, pks: number[]): Promise<ItemRow[]> {
  return inSlices(pks, (slice) => db.selectFrom("items").selectAll().where("pk", "in", slice).execute());
}

/** The items whose namespace starts with these whole labels. */
export interface Branch {
  scopePk: number;
  prefix: string[];
  now: number;
}

function under(db: Db, { scopePk, prefix, now }: Branch) {
  const live = db.selectFrom("items").where("scope_pk", "=", scopePk).where(unexpired(now));
  if (prefix.length === 0) return live;
  // In JSON a label is followed by "," or by "]", which sorts after it.
  const exact = JSON.stringify(prefix);
  return live.where("namespace", ">", exact.slice(0, -1)).where("namespace", "<=", exact);
}

/** By namespace, then oldest first. */
export async function* itemsUnder(db: Db, branch: Branch, pageSize = 500): AsyncGenerator<ItemRow> {
  const first = under(db, branch).selectAll().orderBy("namespace").orderBy("pk").limit(pageSize);
  for (let query = first; ; ) {
    const rows = await query.execute();
    yield* rows;
    const last = rows[pageSize - 1];
    if (!last) return;
    query = first.where((eb) => eb(eb.refTuple("namespace", "pk"), ">", eb.tuple(last.namespace, last.pk)));
  }
}

/** In the same order, without reading the values. */
export async function itemPksUnder(db: Db, branch: Branch): Promise<number[]> {
  const rows = await under(db, branch).select("pk").orderBy("namespace").orderBy("pk").execute();
  return rows.map((row) => row.pk);
}

export async function namespacesUnder(db: Db, branch: Branch): Promise<string[][]> {
  const rows = await under(db, branch).select("namespace").distinct().orderBy("namespace").execute();
  return rows.map((row) => JSON.parse(row.namespace));
}
