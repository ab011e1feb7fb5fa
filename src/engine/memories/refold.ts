import { type Claim, fold } from "../../core/claim.ts";
import { isJsonObject, type Json, plainText } from "../../core/json.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { entityFields, isInternal, textHash } from "../../core/slot.ts";
import { storable } from "../../core/text.ts";
import { deleteMemories, type MemoryChange, memoriesWhere, updateMemory } from "../../store/memories.ts";
import { revisionsOf, updateRevision } from "../../store/revisions.ts";
import { updateScope } from "../../store/scopes.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import type { ScopeWrite } from "../scopes.ts";

/** `scopes.profiles`: each field's schema id, name, value and expiry. */
export type ProfileCopy = [schema: string, field: string, value: Json, expiresAt: number | null][];

export function asClaim(row: RevisionRow): Claim & { row: RevisionRow } {
  return {
    row,
    op: row.op,
    fragment: row.fragment === null ? undefined : JSON.parse(row.fragment),
    restates: row.restates === 1,
    restores: row.restores === null ? undefined : JSON.parse(row.restores),
    happenedOn: row.happened_on ?? undefined,
    saidAt: row.said_at,
    sequence: row.sequence,
    ordinal: row.ordinal,
  };
}

/** Folds a memory's revisions again, and brings everything that copies its value up to date. */
export async function refold(write: ScopeWrite, memory: MemoryRow, change: MemoryChange = {}): Promise<MemoryRow> {
  const { value, happenedOn, standing, steps } = fold((await revisionsOf(write.tx, [memory.pk])).map(asClaim));
  const stands = new Set(standing);
  for (const step of steps) {
    const { row, restores } = step.claim;
    const result = { value: JSON.stringify(step.value) ?? null, standing: stands.has(step.claim) ? 1 : 0 } as const;
    if (result.value === row.value && result.standing === row.standing) continue;
    const restored = restores && ({ op: result.value === null ? "clear" : "set", fragment: result.value } as const);
    await updateRevision(write.tx, row.pk, { ...result, ...restored });
  }
  const text = value === undefined ? "" : await render(write, memory, value);
  return saveMemory(write, memory, {
    value: JSON.stringify(value) ?? null,
    text,
    text_hash: memory.kind === "fact" && value !== undefined ? textHash(text) : null,
    said_at: steps.at(-1)?.claim.saidAt ?? memory.said_at,
    happened_on: happenedOn ?? null,
    version: memory.version + 1,
    updated_at: write.now,
    ...change,
  });
}

/** Every change to a memory's row goes through here. */
export async function saveMemory(write: ScopeWrite, memory: MemoryRow, change: MemoryChange): Promise<MemoryRow> {
  const row = await updateMemory(write.tx, memory.pk, change);
  if (!isInternal(row)) await write.engine.index.put(write.tx, write.scope.pk, { memories: [row] });
  if (row.kind === "profile") await copyProfiles(write);
  if (isNames(row) && row.value !== memory.value) await renameAttributes(write, row);
  return row;
}

/** Removes memories for good, with their revisions. */
export async function dropMemories(write: ScopeWrite, memories: MemoryRow[]): Promise<void> {
  if (memories.length === 0) return;
  const pks = unique(pksOf(memories));
  await write.engine.index.remove(write.tx, write.scope.pk, { memories: pks });
  await deleteMemories(write.tx, pks);
  if (memories.some((row) => row.kind === "profile")) await copyProfiles(write);
  for (const names of memories.filter(isNames)) await renameAttributes(write, names);
}

function isNames(row: MemoryRow): boolean {
  return row.kind === "entity" && row.field === entityFields.names;
}

async function copyProfiles({ tx, scope }: ScopeWrite): Promise<void> {
  const fields = await memoriesWhere(tx, scope.pk, { kind: "profile" });
  const copy: ProfileCopy = fields.flatMap(({ subject, field, value, expires_at }) =>
    value === null ? [] : [[subject ?? "", field ?? "", JSON.parse(value), expires_at]],
  );
  await updateScope(tx, scope.pk, { profiles: JSON.stringify(copy) });
}

/** An attribute's text holds its entity's name, which must not outlive an erasure. */
async function renameAttributes(write: ScopeWrite, names: MemoryRow): Promise<void> {
  for (const row of await memoriesWhere(write.tx, write.scope.pk, { kind: "entity", subject: names.subject ?? "" })) {
    if (isInternal(row) || row.value === null) continue;
    const text = await render(write, row, JSON.parse(row.value));
    if (text !== row.text) await saveMemory(write, row, { text });
  }
}

/** The line that is indexed, and shown in a context. */
async function render(write: ScopeWrite, memory: MemoryRow, value: Json): Promise<string> {
  const { kind, field } = memory;
  if (kind === "profile") return storable(`${field}: ${plainText(value)}`);
  if (kind === "entity" && !isInternal(memory))
    return storable(`${await entityName(write, memory)}, ${field}: ${plainText(value)}`);
  if (kind === "summary" && Array.isArray(value)) return storable(value.map(plainText).join("\n"));
  if (kind === "procedure" && isJsonObject(value) && Array.isArray(value.steps)) {
    const steps = value.steps.map((step, index) => `${index + 1}. ${plainText(step)}`);
    return storable([`${value.name}: ${value.when}`, ...steps].join("\n"));
  }
  return storable(plainText(value));
}

async function entityName({ tx, scope }: ScopeWrite, { subject }: MemoryRow): Promise<string> {
  if (subject === selfEntity) return "User";
  const [names] = await memoriesWhere(tx, scope.pk, {
    kind: "entity",
    subject: subject ?? "",
    field: entityFields.names,
  });
  return JSON.parse(names?.value ?? "[]")[0] ?? "Unnamed";
}
