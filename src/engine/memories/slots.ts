import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { MemoryKind } from "../../core/memory.ts";
import { type Slot, textHash } from "../../core/slot.ts";
import { hasExpired } from "../../store/conditions.ts";
import { insertMemory, memoriesWhere, memoryById } from "../../store/memories.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRow } from "../../store/tables.ts";
import type { ScopeWrite } from "../scopes.ts";
import { dropExpired } from "./spent.ts";

/** A memory with no claim yet. Give it one in the same transaction. */
export async function newMemory(
  write: ScopeWrite,
  what: Partial<Slot> & { kind: MemoryKind; id?: string },
): Promise<MemoryRow> {
  const { tx, scope, now } = write;
  if (what.id !== undefined) await freeExpiredId(write, what.id);
  const { kind, subject = null, field = null, id = newId() } = what;
  const times = { said_at: now, created_at: now, updated_at: now, recalled_at: now };
  const blank = { text: "", topics: "[]", metadata: "{}", annotations: "{}", version: 0, archived: 0 } as const;
  const row = await insertMemory(tx, {
    bank: scope.bank,
    scope_pk: scope.pk,
    id,
    kind,
    subject,
    field,
    ...blank,
    ...times,
  });
  if (!row) throw new IngatError("conflict", `The memory id "${id}" is taken.`);
  return row;
}

/** An expired memory's id is free, swept or not. */
async function freeExpiredId(write: ScopeWrite, id: string): Promise<void> {
  const holder = await memoryById(write.tx, write.scope.bank, id);
  const scope = holder && hasExpired(holder, write.now) && (await lockScope(write.tx, { pk: holder.scope_pk }));
  if (scope) await dropExpired({ ...write, scope }, [holder]);
}

/** An expired memory is dropped here, or a new claim would bring its old value back. */
export async function memoryInSlot(write: ScopeWrite, slot: Slot): Promise<MemoryRow | undefined> {
  const [row] = await memoriesWhere(write.tx, write.scope.pk, slot);
  if (!row || !hasExpired(row, write.now)) return row;
  await dropExpired(write, [row]);
  return undefined;
}

export async function factsEqualTo({ tx, scope, now }: ScopeWrite, text: string): Promise<MemoryRow[]> {
  return (await memoriesWhere(tx, scope.pk, { text_hash: textHash(text) })).filter((row) => !hasExpired(row, now));
}
