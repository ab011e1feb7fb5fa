import type { MemoryKind } from "../../core/kinds.ts";
import type { Scope } from "../../core/scope.ts";
import type { Db } from "../store.ts";
import { type MemoryRecord, memoryTable } from "../tables.ts";
import { unexpired } from "../view.ts";
import { type Stretch, scopesWith, stretchOf } from "./listing.ts";

/** With its scope's key. */
export type ScopedMemory = MemoryRecord & { key: string };

function unexpiredMemories(db: Db, now: number) {
  return db
    .selectFrom("memories")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .selectAll("memories")
    .select("scopes.key")
    .where(unexpired(now));
}

/** Deleted or not. */
export async function findScopedMemory(
  db: Db,
  bank: string,
  id: string,
  now: number,
): Promise<ScopedMemory | undefined> {
  const row = await unexpiredMemories(db, now)
    .where("memories.bank", "=", bank)
    .where("id", "=", id)
    .executeTakeFirst();
  return row && memoryTable.decode(row);
}

export interface MemorySelection {
  kinds: readonly MemoryKind[];
  /** The key of one of the bank's scopes. */
  key?: string;
  containing?: Scope[];
}

export async function memoriesOfBank(
  db: Db,
  bank: string,
  now: number,
  { kinds, key, containing = [] }: MemorySelection,
  stretch: Stretch<"createdAt" | "updatedAt">,
): Promise<ScopedMemory[]> {
  let query = unexpiredMemories(db, now).where("kind", "in", kinds).where("value", "is not", null);
  // Naming the bank beside a scope would let the planner walk the whole bank in order.
  if (key === undefined && containing.length === 0) query = query.where("memories.bank", "=", bank);
  if (key !== undefined) query = query.where("scopes.bank", "=", bank).where("scopes.key", "=", key);
  if (containing.length > 0) query = query.where("scope_pk", "in", scopesWith(db, bank, containing));
  return (await stretchOf(query, "memories", stretch)).map(memoryTable.decode);
}
