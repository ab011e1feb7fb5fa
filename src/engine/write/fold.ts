import {
  advance,
  type Claim,
  comparePlaces,
  type FoldState,
  fold,
  mayRevive,
  partsOf,
  valueIdentity,
} from "../../core/claim.ts";
import { digest } from "../../core/ids.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { entityFields, isAttribute, isInternal, kinds } from "../../core/kinds.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { comparable, storable } from "../../core/text.ts";
import { attributeClaimsOf, factsBehind } from "../../store/attributes.ts";
import { type MemoryChange, memoriesByPk, memoriesWhere, updateMemory } from "../../store/memories.ts";
import {
  deleteRevisions,
  holdingRevisions,
  lastRevisions,
  type RevisionKey,
  revisionsOf,
  revisionsSetting,
  setHolding,
  sourcesOf,
  storesValue,
  updateRevision,
} from "../../store/revisions.ts";
import { updateScope } from "../../store/scopes.ts";
import type { MemoryRecord, ProfileCopy, RevisionRecord } from "../../store/tables.ts";
import { deleteRows, type ScopeView, withExpired } from "../../store/view.ts";
import { noteDropped, noteSaved } from "./changes.ts";
import type { ScopeWrite } from "./scope.ts";

/** Folds a memory's revisions again, and brings everything that copies its value up to date. */
export async function refold(
  write: ScopeWrite,
  memory: MemoryRecord,
  change: MemoryChange = {},
): Promise<MemoryRecord> {
  const history = await revisionsOf(write, [memory.pk]);
  const folded = fold(history);
  const { state, expiry } = history.some(({ ofFact }) => ofFact)
    ? await asViewOfFacts(write, history)
    : { state: folded };
  const holding = new Set(state.holding);
  for (const { claim, value = null } of folded.steps) {
    const holds = holding.has(claim);
    const unchanged = holds === claim.holds && (!storesValue(claim) || sameJson(value, claim.value));
    if (unchanged && claim.valueHash !== null) continue;
    const restored = claim.restores && ({ op: value === null ? "clear" : "set", fragment: value } as const);
    const stored = storesValue(claim) ? value : null;
    await updateRevision(write, claim.pk, { value: stored, valueHash: valueHashOf(claim), holds, ...restored });
  }
  return saveFolded(write, memory, state, { saidAt: history.at(-1)?.saidAt, ...change, ...expiry });
}

/** For when no claim is new, so the memory does not count as edited. */
export function refoldQuietly(write: ScopeWrite, memory: MemoryRecord): Promise<MemoryRecord> {
  return refold(write, memory, { version: memory.version, updatedAt: memory.updatedAt });
}

/** Whether a claim comes after all the others, so that {@link foldOnTop} gives what `refold` would. */
export async function isOnTop(view: ScopeView, memory: MemoryRecord, claim: Omit<Claim, "ordinal">): Promise<boolean> {
  if (claim.restores || isAttribute(memory)) return false;
  const [last] = await lastRevisions(view, memory.pk, 1);
  return !last || (last.valueHash !== null && comparePlaces(last, { ...claim, ordinal: memory.version }) < 0);
}

/** Applies the newest claim without reading the history, so that a write costs no more as that grows. */
export async function foldOnTop(write: ScopeWrite, memory: MemoryRecord, claim: RevisionRecord, change: MemoryChange) {
  const holding = await holdingRevisions(write, memory.pk);
  const before = { value: memory.value ?? undefined, ...partsOf(memory), forgotten: memory.forgotten, holding };
  const advanced = advance<Claim & { pk: number }>(before, claim);
  const equal =
    mayRevive(before, claim) && advanced.value !== undefined
      ? await revisionsSetting(write, memory.pk, hashOfValue(advanced.value))
      : [];
  const [was, is] = [new Set(pksOf(holding)), new Set(pksOf([...advanced.holding, ...equal]))];
  await setHolding(
    write,
    [...was].filter((pk) => !is.has(pk)),
    false,
  );
  await setHolding(
    write,
    [...is].filter((pk) => !was.has(pk)),
    true,
  );
  await updateRevision(write, claim.pk, {
    value: storesValue(claim) ? (advanced.value ?? null) : null,
    valueHash: valueHashOf(claim),
  });
  return saveFolded(write, memory, advanced, { saidAt: claim.saidAt, ...change });
}

const hashOfValue = (value: Json) => digest(valueIdentity(value));
const valueHashOf = ({ op, restores, fragment }: Claim) =>
  op === "set" && !restores ? hashOfValue(fragment ?? null) : "";

async function saveFolded(write: ScopeWrite, memory: MemoryRecord, state: FoldState<Claim>, change: MemoryChange) {
  const { value = null, happenedOn, endsOn, standing = false, cues = [], forgotten = false } = state;
  const text = await lineOf(write, memory, value);
  return saveMemory(write, memory, {
    ...{ value, text, standing, cues, forgotten, happenedOn: happenedOn || null, endsOn: endsOn || null },
    textHash: memory.kind === "fact" && value !== null ? textHash(text) : null,
    version: memory.version + 1,
    updatedAt: write.now,
    ...change,
  });
}

export const textHash = (text: string) => digest(comparable(text));

/** An attribute's claim counts only while a fact that states it holds, and the attribute expires with those facts. */
async function asViewOfFacts(view: ScopeView, history: RevisionRecord[]) {
  const facts = groupBy(
    await factsBehind(view, pksOf(history.filter(({ ofFact }) => ofFact))),
    (fact) => fact.revisionPk,
  );
  const hasLapsed = (claim: RevisionRecord) => claim.ofFact && !facts.has(claim.pk);
  // A value that a lapsed claim replaced must not come back, unless a fact of its own still states it.
  const lastLapsed = history.findLastIndex((claim) => hasLapsed(claim) && claim.op === "set");
  const counted = history.filter((claim, index) => (claim.ofFact ? !hasLapsed(claim) : index > lastLapsed));
  const state = fold(counted);
  const expiries = [...facts.values()].flat().map(({ expiresAt }) => expiresAt ?? Number.POSITIVE_INFINITY);
  const latest = Math.max(...expiries);
  const follows = expiries.length > 0 && state.holding.every(({ ofFact }) => ofFact);
  return { state, expiry: follows ? { expiresAt: Number.isFinite(latest) ? latest : null } : undefined };
}

/** Runs a change to memories, then folds again the attributes that are views of the facts among them. */
export async function withAttributes<T>(
  write: ScopeWrite,
  memories: MemoryRecord[],
  change: () => Promise<T>,
): Promise<T> {
  const facts = pksOf(memories.filter(({ kind }) => kind === "fact"));
  const claims = await attributeClaimsOf(write, facts);
  const result = await change();
  if (claims.length === 0) return result;
  const tied = new Set(
    (await sourcesOf(write, pksOf(claims))).flatMap(({ revisionPk, basisPk }) => (basisPk ? revisionPk : [])),
  );
  await deleteRevisions(
    write,
    pksOf(claims).filter((pk) => !tied.has(pk)),
  );
  await refoldOrDrop(
    write,
    claims.map(({ memoryPk }) => memoryPk),
  );
  return result;
}

/** Every change to a memory goes through here. */
export async function saveMemory(write: ScopeWrite, before: MemoryRecord, change: MemoryChange): Promise<MemoryRecord> {
  const affectsViews = before.version > 0 && (change.value !== undefined || change.expiresAt !== undefined);
  const memory = await withAttributes(write, affectsViews ? [before] : [], () =>
    updateMemory(write, before.pk, change),
  );
  await noteSaved(write, before, memory);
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
  await noteDropped(write, memories);
  await withAttributes(write, memories, () => deleteRows(write, "memories", pks));
  if (memories.some(({ kind }) => kind === "profile")) await copyProfiles(write);
  for (const names of memories.filter(isNames)) await renameAttributes(write, names);
}

/** Whether a memory with only these revisions still has anything to say or to restore. */
export function hasContent(revisions: Pick<Claim, "op" | "restores">[]): boolean {
  return revisions.some(({ op, restores }) => !restores && op !== "clear");
}

/** Deletes claims as if they had never been made, and folds what remains. */
export async function withdrawClaims(write: ScopeWrite, revisions: RevisionKey[]): Promise<void> {
  const memoryPks = revisions.map(({ memoryPk }) => memoryPk);
  await withAttributes(write, await memoriesByPk(withExpired(write), memoryPks), async () => {
    await deleteRevisions(write, pksOf(revisions));
    await refoldOrDrop(write, memoryPks);
  });
}

/** A memory that is left with nothing goes. */
async function refoldOrDrop(write: ScopeWrite, memoryPks: number[]): Promise<void> {
  const emptied = [];
  for (const pk of unique(memoryPks)) {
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
  const owner = isAttribute(memory) ? `${await entityName(view, subject ?? "")}, ` : "";
  return storable(kinds[kind].line(value, owner + field));
}

async function entityName(view: ScopeView, subject: string): Promise<string> {
  if (subject === selfEntity) return "User";
  const [names] = await memoriesWhere(view, { kind: "entity", subject, field: entityFields.names });
  return String([names?.value].flat()[0] ?? "Unnamed");
}
