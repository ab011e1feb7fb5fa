import type { Json } from "../../../core/json.ts";
import type { MemoryKind } from "../../../core/memory.ts";
import { formatOptionalTime, formatTime } from "../../../core/time.ts";
import { scopeOf } from "../../../engine/scopes.ts";
import { notFound } from "../../../memory-bank/errors.ts";
import { typedMetadata } from "../../../memory-bank/metadata.ts";
import { child } from "../../../memory-bank/path.ts";
import { type TopicId, topicId } from "../../../memory-bank/topics.ts";
import { findScopedMemory, type ScopedMemory } from "../../../store/memory-bank/memories.ts";
import type { MemoryRow } from "../../../store/tables.ts";
import { type BankCall, reaches } from "../call.ts";

/** Entities, procedures and summaries have no counterpart in this API. */
export const shownKinds = ["fact", "profile"] as const;

export const isShown = (kind: MemoryKind) => kind === "fact" || kind === "profile";

export function memoryTypeOf({ kind }: MemoryRow) {
  return kind === "profile" ? "STRUCTURED_PROFILE" : "NATURAL_LANGUAGE_COLLECTION";
}

export function topicsOf({ config }: BankCall, row: MemoryRow): TopicId[] {
  return (JSON.parse(row.topics) as string[]).map((name) => topicId(name, config));
}

export function memoryName(call: BankCall, id: string): string {
  return `${call.name}/${child("memories", id)}`;
}

export function revisionName(call: BankCall, memory: string, id: string): string {
  return `${memoryName(call, memory)}/${child("revisions", id)}`;
}

/** A profile field's value under its name. */
export function fieldData({ field }: MemoryRow, value: Json): Record<string, Json> {
  return value === null ? {} : { [field ?? ""]: value };
}

export function showMemory(call: BankCall, row: ScopedMemory): object {
  const { displayName, description, context } = JSON.parse(row.annotations);
  const topics = topicsOf(call, row);
  return {
    name: memoryName(call, row.id),
    displayName,
    description,
    context,
    ...(row.kind === "profile"
      ? { structuredContent: { schemaId: row.subject, data: fieldData(row, JSON.parse(row.value ?? "null")) } }
      : { fact: row.text }),
    scope: scopeOf(row),
    memoryType: memoryTypeOf(row),
    topics: topics.length > 0 ? topics : undefined,
    metadata: typedMetadata(JSON.parse(row.metadata)),
    createTime: formatTime(row.created_at),
    updateTime: formatTime(row.updated_at),
    expireTime: formatOptionalTime(row.expires_at),
  };
}

/** The memory that the path names, deleted or not. */
export async function findMemory(call: BankCall, id = call.path.ids[1] ?? ""): Promise<ScopedMemory | undefined> {
  const { store, clock } = call.engine;
  const row = await findScopedMemory(store.db, call.bank, id, clock.now());
  return row && isShown(row.kind) && reaches(call, scopeOf(row)) ? row : undefined;
}

export async function requireMemory(call: BankCall, { orDeleted = false } = {}): Promise<ScopedMemory> {
  const row = await findMemory(call);
  if (!row || (row.value === null && !orDeleted)) throw notFound(`memory "${call.path.ids[1]}"`);
  return row;
}
