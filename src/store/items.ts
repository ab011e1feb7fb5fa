import type { SelectQueryBuilder } from "kysely";
import { digest } from "../core/ids.ts";
import { pksOf } from "../core/lists.ts";
import { inSlices } from "./store.ts";
import { type ItemRecord, itemTable, type Tables } from "./tables.ts";
import { rowsIn, rowsPerRead, type ScopeView } from "./view.ts";

export type ItemAddress = Pick<ItemRecord, "namespace" | "key">;
export type NewItem = Omit<ItemRecord, "pk" | "scopePk" | "address">;

const addressOf = ({ namespace, key }: ItemAddress) => digest(...namespace, key);

async function readItems(query: SelectQueryBuilder<Tables, "items", object>): Promise<ItemRecord[]> {
  return (await query.selectAll().execute()).map(itemTable.decode);
}

export async function itemAt(view: ScopeView, address: ItemAddress): Promise<ItemRecord | undefined> {
  return (await readItems(rowsIn(view, "items").where("address", "=", addressOf(address))))[0];
}

export async function saveItem({ db, scope }: ScopeView, item: NewItem): Promise<ItemRecord> {
  const row = itemTable.encode({ ...item, scopePk: scope.pk, address: addressOf(item) });
  const insert = db.insertInto("items").values(row);
  const upsert = insert.onConflict((conflict) => conflict.columns(["scope_pk", "address"]).doUpdateSet(row));
  return itemTable.decode(await upsert.returningAll().executeTakeFirstOrThrow());
}

export function itemsByPk(view: ScopeView, pks: number[]): Promise<ItemRecord[]> {
  return inSlices(pks, (slice) => readItems(rowsIn(view, "items").where("pk", "in", slice)));
}

/** The items whose namespace starts with these whole labels. */
function under(view: ScopeView, prefix: string[]) {
  const items = rowsIn(view, "items").orderBy("namespace");
  // In JSON a label is followed by "," or by "]", which sorts after it.
  const exact = JSON.stringify(prefix);
  return prefix.length === 0
    ? items
    : items.where("namespace", ">", exact.slice(0, -1)).where("namespace", "<=", exact);
}

/** By namespace, then oldest first. `namespace` is in JSON. */
export function itemsAfter(view: ScopeView, prefix: string[], namespace: string, pk: number): Promise<ItemRecord[]> {
  const rest = under(view, prefix).where((eb) => eb(eb.refTuple("namespace", "pk"), ">", eb.tuple(namespace, pk)));
  return readItems(rest.orderBy("pk").limit(rowsPerRead));
}

export async function* itemsUnder(view: ScopeView, prefix: string[]): AsyncGenerator<ItemRecord> {
  for (let items = await itemsAfter(view, prefix, "", 0); ; ) {
    yield* items;
    const last = items[rowsPerRead - 1];
    if (!last) return;
    items = await itemsAfter(view, prefix, JSON.stringify(last.namespace), last.pk);
  }
}

/** In the same order, without reading the values. */
export async function itemPksUnder(view: ScopeView, prefix: string[]): Promise<number[]> {
  return pksOf(await under(view, prefix).select("pk").orderBy("pk").execute());
}

export async function namespacesUnder(view: ScopeView, prefix: string[]): Promise<string[][]> {
  const rows = await under(view, prefix).select("namespace").distinct().execute();
  return rows.map((row) => itemTable.decode(row).namespace);
}
