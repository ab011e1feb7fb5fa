import { z } from "zod";
import { type Json, plainText, present } from "../../core/json.ts";
import { jsonResult, timeResult } from "../../core/shapes.ts";
import { storable } from "../../core/text.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { type Address, deleteItems, itemAt, saveItem } from "../../store/values/items.ts";
import type { ItemRow } from "../../store/values/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { type ExpiryOptions, expiryOf } from "../expiry.ts";
import { redacted } from "../redaction.ts";
import { existingScope, type ScopeWrite, writeScope } from "../scopes.ts";

export const itemResult = z.object({
  namespace: z.array(z.string()),
  key: z.string(),
  value: jsonResult,
  createdAt: timeResult,
  updatedAt: timeResult,
  expiresAt: timeResult.optional(),
});

/** A value, kept exactly as it was put. */
export type Item = z.infer<typeof itemResult>;

export function describeItem(row: ItemRow): Item {
  return {
    namespace: JSON.parse(row.namespace),
    key: row.key,
    value: JSON.parse(row.value),
    createdAt: formatTime(row.created_at),
    updatedAt: formatTime(row.updated_at),
    ...present({ expiresAt: formatOptionalTime(row.expires_at) }),
  };
}

export async function getItem(ref: ScopeRef, address: Address): Promise<Item | null> {
  const scope = await existingScope(ref);
  const row = scope && (await itemAt(ref.engine.store.db, scope.pk, address));
  return row && !hasExpired(row, ref.engine.clock.now()) ? describeItem(row) : null;
}

export async function putItem(
  ref: ScopeRef,
  item: Address & ExpiryOptions & { value: Json; text?: string | false },
): Promise<Item> {
  const value = await redacted(ref.engine, item.value);
  const text = item.text === undefined ? plainText(value) : await redacted(ref.engine, item.text || "");
  return writeScope(ref, async (write) => {
    const { tx, scope, now } = write;
    const before = await itemAt(tx, scope.pk, item);
    const expired = before && hasExpired(before, now);
    if (expired) await removeItems(write, [before.pk]);
    const createdAt = before && !expired ? before.created_at : now;
    const expiresAt = expiryOf(item, now) ?? null;
    return describeItem(await writeItem(write, { ...item, value, text, createdAt, updatedAt: now, expiresAt }));
  });
}

/** Stores and indexes an item that is already redacted, in the caller's transaction. */
export async function writeItem(
  { engine, tx, scope }: ScopeWrite,
  item: Address & { value: Json; text: string; createdAt: number; updatedAt: number; expiresAt: number | null },
): Promise<ItemRow> {
  const { createdAt, updatedAt, expiresAt } = item;
  const text = storable(item.text);
  const row = await saveItem(tx, scope.pk, item, {
    value: JSON.stringify(item.value),
    text,
    created_at: createdAt,
    updated_at: updatedAt,
    expires_at: expiresAt,
  });
  await engine.index.putEntries(tx, scope.pk, "item", [{ kind: "item", pk: row.pk, text, time: updatedAt, expiresAt }]);
  return row;
}

/** Deletes items with their words and vectors, in the caller's transaction. */
export async function removeItems({ engine, tx, scope }: ScopeWrite, pks: number[]): Promise<void> {
  await engine.index.removeEntries(tx, scope.pk, "item", pks);
  await deleteItems(tx, pks);
}

export async function deleteItem(ref: ScopeRef, address: Address): Promise<{ deleted: boolean }> {
  if (!(await existingScope(ref))) return { deleted: false };
  return writeScope(ref, async (write) => {
    const row = await itemAt(write.tx, write.scope.pk, address);
    if (row) await removeItems(write, [row.pk]);
    return { deleted: row !== undefined && !hasExpired(row, write.now) };
  });
}
