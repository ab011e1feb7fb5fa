import type { MemoryKind } from "../../core/memory.ts";
import type { Scope } from "../../core/scope.ts";
import { unexpired } from "../conditions.ts";
import type { Db } from "../store.ts";
import type { MemoryRow } from "../tables.ts";
import { type Stretch, scopesWith, stretchOf } from "./listing.ts";

/** With its scope's key. */
export type ScopedMemory = MemoryRow & { key: string };

function unexpiredMemories(db: Db, bank: string, now: number) {
  return db
    .selectFrom("memories")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .selectAll("memories")
    .select("scopes.key")
    .where("memories.bank", "=", bank)
    .where(unexpired(now));
}

/** Deleted or not. */
export function findScopedMemory(db: Db, bank: string, id: string, now: number): Promise<ScopedMemory | undefined> {
  return unexpiredMemories(db, bank, now).where("id", "=", id).executeTakeFirst();
}

export interface MemorySelection {
  kinds: readonly MemoryKind[];
  /** One scope, by its key. */
  scopePk?: number;
  containing?: Scope[];
}

export function memoriesOfBank(
  db: Db,
  bank: string,
  now: number,
  { kinds, scopePk, containing = [] }: MemorySelection,
  stretch: Stretch<"created_at" | "updated_at">,
): Promise<ScopedMemory[]> {
  let query = unexpiredMemories(db, bank, now).where("kind", "in", kinds).where("value", "is not", null);
  if (scopePk !== undefined) query = query.where("scope_pk", "=", scopePk);
  if (containing.length > 0) query = query.where("scope_pk", "in", scopesWith(db, bank, containing));
  return stretchOf(query, "memories", stretch);
}
