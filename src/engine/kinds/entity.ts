import type { Entity } from "../../core/entity.ts";
import { IngatError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { entityFields, isInternal } from "../../core/kinds.ts";
import { groupBy, unique } from "../../core/lists.ts";
import { entityTypeShape, selfEntity } from "../../core/memory.ts";
import { memoriesWhere } from "../../store/memories.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { dropExpired } from "../write/expiry.ts";
import { type ScopeWrite, viewOf } from "../write/scope.ts";
import { Directory, nameKey, resolveEntity } from "./entity-directory.ts";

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

/** The memory that holds each field. Where merged entities disagree, the newest statement wins. */
export function newestByField(memories: MemoryRecord[]): Map<string, MemoryRecord> {
  const versions = [...groupBy(memories, (memory) => memory.field ?? "")];
  return new Map(versions.map(([field, all]) => [field, all.reduce((a, b) => (b.saidAt >= a.saidAt ? b : a))]));
}

function namesOf(directory: Directory, id: string): string[] {
  const stated = directory.members(id).flatMap((member) => directory.namesOf(member));
  return unique(id === selfEntity ? ["User", ...stated] : stated);
}

function relationsOf(directory: Directory, id: string, attributes: JsonObject): Entity["relations"] {
  return Object.entries(attributes).flatMap(([attribute, value]) => {
    const named = [value].flat().flatMap((item) => (typeof item === "string" && directory.named(item)) || []);
    const others = unique(named.map((member) => directory.root(member))).filter((other) => other !== id);
    return others.map((entity) => ({ attribute, entity }));
  });
}

/** Undefined once all its attributes have expired, swept or not. */
export async function assembleEntity(view: ScopeView, directory: Directory, id: string): Promise<Entity | undefined> {
  const [, ...merged] = directory.members(id);
  const stored = await entityMemories(withExpired(view), [id, ...merged]);
  const memories = stored.filter((memory) => !hasExpired(memory, view.now));
  if (id !== selfEntity && memories.length < stored.length && memories.every(isInternal)) return undefined;
  const newest = newestByField(memories);
  const attributes = Object.fromEntries(
    [...newest].flatMap(([field, memory]) =>
      isInternal(memory) || memory.value === null ? [] : [[field, memory.value]],
    ),
  );
  const [name = "", ...aliases] = namesOf(directory, id);
  const type =
    id === selfEntity ? "person" : (entityTypeShape.safeParse(newest.get(entityFields.type)?.value).data ?? "other");
  const parts = merged.map((part) => ({ id: part, name: directory.namesOf(part)[0] ?? "" }));
  return { id, type, name, aliases, attributes, relations: relationsOf(directory, id, attributes), merged, parts };
}

async function readEntities(ref: ScopeRef, choose: (directory: Directory) => string[]): Promise<Entity[]> {
  const view = await viewOf(ref);
  const directory = await Directory.read(view);
  const entities = [];
  for (const id of unique(choose(directory))) entities.push(await assembleEntity(view, directory, id));
  return entities.filter((entity) => entity !== undefined);
}

const isKnown = ({ id, attributes, aliases }: Entity) =>
  id !== selfEntity || Object.keys(attributes).length > 0 || aliases.length > 0;

export interface EntityQuery {
  /** Part of a name or an alias. */
  matching?: string;
  /** The id of the last entity of the page before. */
  after?: string;
  limit?: number;
}

export async function listEntities(
  ref: ScopeRef,
  { matching = "", after, limit }: EntityQuery = {},
): Promise<Entity[]> {
  const view = await viewOf(ref);
  const directory = await Directory.read(view);
  const wanted = nameKey(matching);
  const entities = [];
  for (const id of directory.roots(after)) {
    if (wanted && !namesOf(directory, id).some((name) => nameKey(name).includes(wanted))) continue;
    const entity = await assembleEntity(view, directory, id);
    if (entity && isKnown(entity)) entities.push(entity);
    if (entities.length === limit) break;
  }
  return entities;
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
