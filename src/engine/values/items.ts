import { z } from "zod";
import { type Json, plainText } from "../../core/json.ts";
import { jsonResult, timeResult } from "../../core/shapes.ts";
import { storable } from "../../core/text.ts";
import { describeLifetime } from "../../core/time.ts";
import { type ItemAddress, itemAt, type NewItem, saveItem } from "../../store/items.ts";
import { type ItemRecord, itemTable } from "../../store/tables.ts";
import { itemName, reuseName } from "../../store/tombstones.ts";
import { deleteRows } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { type ExpiryOptions, expiryOf } from "../write/expiry.ts";
import { redactFields } from "../write/redaction.ts";
import { existingScope, type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";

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

export function describeItem(item: ItemRecord): Item {
  return { namespace: item.namespace, key: item.key, value: item.value, ...describeLifetime(item) };
}

export async function getItem(ref: ScopeRef, address: ItemAddress): Promise<Item | null> {
  const item = await itemAt(await viewOf(ref), address);
  return item ? describeItem(item) : null;
}

export async function putItem(
  ref: ScopeRef,
  given: ItemAddress & ExpiryOptions & { value: Json; text?: string | false },
) {
  const item = await redactFields(ref.engine, itemTable, given);
  const text = item.text === undefined ? plainText(item.value) : item.text || "";
  return writeScope(ref, async (write) => {
    const { now } = write;
    await reuseName(write, itemName(item));
    const createdAt = (await itemAt(write, item))?.createdAt ?? now;
    return describeItem(
      await writeItem(write, { ...item, text, createdAt, updatedAt: now, expiresAt: expiryOf(item, now) ?? null }),
    );
  });
}

/** Stores and indexes an item that is already redacted, in the caller's transaction. */
export async function writeItem(write: ScopeWrite, given: NewItem): Promise<ItemRecord> {
  const item = await saveItem(write, { ...given, text: storable(given.text) });
  const { pk, text, updatedAt: time, expiresAt } = item;
  await write.engine.index.putEntries(write.db, write.scope.pk, "item", [{ kind: "item", pk, text, time, expiresAt }]);
  return item;
}

/** Deletes items with their words and vectors, in the caller's transaction. */
export async function removeItems(write: ScopeWrite, pks: number[]): Promise<void> {
  await write.engine.index.removeEntries(write.db, write.scope.pk, "item", pks);
  await deleteRows(write, "items", pks);
}

export async function deleteItem(ref: ScopeRef, address: ItemAddress): Promise<{ deleted: boolean }> {
  if (!(await existingScope(ref))) return { deleted: false };
  return writeScope(ref, async (write) => {
    const item = await itemAt(write, address);
    if (item) await removeItems(write, [item.pk]);
    return { deleted: item !== undefined };
  });
}
