import { type Claim, fold } from "../../core/claim.ts";
import { digest } from "../../core/ids.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { entityFields, isInternal, kinds } from "../../core/kinds.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { comparable, storable } from "../../core/text.ts";
import { type MemoryChange, memoriesByPk, memoriesWhere, updateMemory } from "../../store/memories.ts";
import { deleteRevisions, type RevisionKey, revisionsOf, updateRevision } from "../../store/revisions.ts";
import { updateScope } from "../../store/scopes.ts";
import type { MemoryRecord, ProfileCopy } from "../../store/tables.ts";
import { deleteRows, type ScopeView, withExpired } from "../../store/view.ts";
import type { ScopeWrite } from "./scope.ts";

/** Folds a memory's revisions again, and brings everything that copies its value up to date. */
export async function refold(
  write: ScopeWrite,
  memory: MemoryRecord,
  change: MemoryChange = {},
): Promise<MemoryRecord> {
  const { value = null, happenedOn = null, holding, steps } = fold(await revisionsOf(write, [memory.pk]));
  const held = new Set(holding);
  for (const { claim, value = null } of steps) {
    const holds = held.has(claim);
    if (holds === claim.holds && sameJson(value, claim.value)) continue;
    const restored = claim.restores && ({ op: value === null ? "clear" : "set", fragment: value } as const);
    await updateRevision(write, claim.pk, { value, holds, ...restored });
  }
  const text = await lineOf(write, memory, value);
  return saveMemory(write, memory, {
    value,
    text,
    textHash: memory.kind === "fact" && value !== null ? textHash(text) : null,
    saidAt: steps.at(-1)?.claim.saidAt ?? memory.saidAt,
    happenedOn,
    version: memory.version + 1,
    updatedAt: write.now,
    ...change,
  });
}

export const textHash = (text: string) => digest(comparable(text));

/** Every change to a memory goes through here. */
export async function saveMemory(write: ScopeWrite, before: MemoryRecord, change: MemoryChange): Promise<MemoryRecord> {
  const memory = await updateMemory(write, before.pk, change);
  if (!isInternal(memory)) await write.engine.index.put(write.db, write.scope.pk, { memories: [memory] });
  if (memory.kind === "profile") await copyProfiles(write);
  if (isNames(memory) && !sameJson(memory.value, before.value)) await renameAttributes(write, memory);
  return memory;
}

/** Removes memories for good, with their revisions. */
export async function dropMemories(write: ScopeWrite, memories: MemoryRecord[]): Promise<void> {
  if (memories.length === 0) return;
  const pks = unique(pksOf(memories));
  await write.engine.index.remove(write.db, write.scope.pk, { memories: pks });
  await deleteRows(write, "memories", pks);
  if (memories.some(({ kind }) => kind === "profile")) await copyProfiles(write);
  for (const names of memories.filter(isNames)) await renameAttributes(write, names);
}

/** Whether a memory with only these revisions still has anything to say or to restore. */
export function hasContent(revisions: Pick<Claim, "op" | "restores">[]): boolean {
  return revisions.some(({ op, restores }) => !restores && op !== "clear");
}

/** Deletes claims as if they had never been made, and folds what remains. A memory left with nothing goes too. */
export async function withdrawClaims(write: ScopeWrite, revisions: RevisionKey[]): Promise<void> {
  await deleteRevisions(write, pksOf(revisions));
  const emptied = [];
  for (const pk of unique(revisions.map((revision) => revision.memoryPk))) {
    const [memory] = await memoriesByPk(withExpired(write), [pk]);
    if (!memory) continue;
    if (hasContent(await revisionsOf(write, [pk]))) await refold(write, memory);
    else emptied.push(memory);
  }
  await dropMemories(write, emptied);
}

export const isNames = ({ kind, field }: MemoryRecord) => kind === "entity" && field === entityFields.names;

async function copyProfiles(write: ScopeWrite): Promise<void> {
  const fields = (await memoriesWhere(write, { kind: "profile" })).filter(({ value }) => value !== null);
  const profiles: ProfileCopy = fields.map((each) => [
    each.subject ?? "",
    each.field ?? "",
    each.value,
    each.expiresAt,
  ]);
  await updateScope(write, { profiles });
}

/** An attribute's text holds its entity's name, which must not outlive an erasure. */
async function renameAttributes(write: ScopeWrite, names: MemoryRecord): Promise<void> {
  for (const memory of await memoriesWhere(withExpired(write), { kind: "entity", subject: names.subject ?? "" })) {
    const text = isInternal(memory) ? memory.text : await lineOf(write, memory, memory.value);
    if (text !== memory.text) await saveMemory(write, memory, { text });
  }
}

async function lineOf(view: ScopeView, memory: MemoryRecord, value: Json): Promise<string> {
  if (value === null) return "";
  const { kind, subject, field } = memory;
  const owner = kind === "entity" && !isInternal(memory) ? `${await entityName(view, subject ?? "")}, ` : "";
  return storable(kinds[kind].line(value, owner + field));
}

async function entityName(view: ScopeView, subject: string): Promise<string> {
  if (subject === selfEntity) return "User";
  const [names] = await memoriesWhere(view, { kind: "entity", subject, field: entityFields.names });
  return String([names?.value].flat()[0] ?? "Unnamed");
}
