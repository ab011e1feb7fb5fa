import { IngatError } from "../../core/errors.ts";
import { entityFields, isInternal } from "../../core/kinds.ts";
import { groupBy, unique } from "../../core/lists.ts";
import { type Entity, entityTypeShape, selfEntity } from "../../core/memory.ts";
import { memoriesWhere } from "../../store/memories.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { dropExpired } from "../write/expiry.ts";
import { type ScopeWrite, viewOf } from "../write/scope.ts";
import { Directory, resolveEntity } from "./entity-directory.ts";

export async function entityMemories(view: ScopeView, ids: string[]): Promise<MemoryRecord[]> {
  const memories = [];
  for (const subject of ids) memories.push(...(await memoriesWhere(view, { kind: "entity", subject })));
  return memories;
}

/** An entity goes with its last attribute. */
export async function expireMemories(write: ScopeWrite, memories: MemoryRecord[]): Promise<void> {
  await dropExpired(write, memories);
  const subjects = memories.flatMap(({ kind, subject }) => (kind === "entity" && subject ? [subject] : []));
  if (subjects.length === 0) return;
  const directory = await Directory.read(write);
  for (const root of unique(subjects.map((subject) => directory.root(subject)))) {
    const left = await entityMemories(withExpired(write), directory.members(root));
    if (root !== selfEntity && left.every(isInternal)) await dropExpired(write, left);
  }
}

/** Undefined once all its attributes have expired, swept or not. */
async function assemble(view: ScopeView, directory: Directory, id: string): Promise<Entity | undefined> {
  const members = directory.members(id);
  const stored = await entityMemories(withExpired(view), members);
  const rows = stored.filter((row) => !hasExpired(row, view.now));
  if (id !== selfEntity && rows.length < stored.length && rows.every(isInternal)) return undefined;
  // Where merged entities disagree, the newest statement wins.
  const newest = [...groupBy(rows, (row) => row.field ?? "")].flatMap(([field, versions]) => {
    const row = versions.reduce((a, b) => (b.saidAt >= a.saidAt ? b : a));
    return row.value === null ? [] : [{ row, field, value: row.value }];
  });
  const attributes = Object.fromEntries(
    newest.filter(({ row }) => !isInternal(row)).map(({ field, value }) => [field, value]),
  );
  const [name = "User", ...aliases] = unique([
    ...(id === selfEntity ? ["User"] : []),
    ...members.flatMap((member) => directory.namesOf(member)),
  ]);
  const stated = entityTypeShape.safeParse(newest.find(({ field }) => field === entityFields.type)?.value).data;
  const type = id === selfEntity ? "person" : (stated ?? "other");
  return { id, type, name, aliases, attributes, merged: members.slice(1) };
}

async function readEntities(ref: ScopeRef, choose: (directory: Directory) => string[]): Promise<Entity[]> {
  const view = await viewOf(ref);
  const directory = await Directory.read(view);
  const entities = [];
  for (const id of unique(choose(directory))) entities.push(await assemble(view, directory, id));
  return entities.filter((entity) => entity !== undefined);
}

const isKnown = (entity: Entity) => entity.id !== selfEntity || Object.keys(entity.attributes).length > 0;

export async function listEntities(ref: ScopeRef): Promise<Entity[]> {
  return (await readEntities(ref, (directory) => directory.roots())).filter(isKnown);
}

/** The entities that a text names, and the user's own once it has attributes. */
export async function entitiesIn(ref: ScopeRef, text: string): Promise<Entity[]> {
  return (await readEntities(ref, (directory) => [selfEntity, ...directory.namedIn(text)])).filter(isKnown);
}

export async function getEntity(ref: ScopeRef, idOrName: string): Promise<Entity> {
  const [entity] = await readEntities(ref, (directory) => [directory.root(resolveEntity(directory, idOrName))]);
  if (!entity) throw new IngatError("not_found", `There is no entity "${idOrName}" in this scope.`);
  return entity;
}
