import { IngatError } from "../../core/errors.ts";
import { groupBy, unique } from "../../core/lists.ts";
import { type Entity, selfEntity } from "../../core/memory.ts";
import { entityFields, isInternal } from "../../core/slot.ts";
import { hasExpired } from "../../store/conditions.ts";
import { memoriesWhere } from "../../store/memories.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { existingScope } from "../scopes.ts";

import { Directory, resolveEntity } from "./directory.ts";

export async function entityRows(db: Db, scopePk: number, ids: string[]): Promise<MemoryRow[]> {
  const rows = [];
  for (const subject of ids) rows.push(...(await memoriesWhere(db, scopePk, { kind: "entity", subject })));
  return rows;
}

/** Undefined once all its attributes have expired, swept or not. */
async function assemble(
  db: Db,
  scopePk: number,
  directory: Directory,
  id: string,
  now: number,
): Promise<Entity | undefined> {
  const members = directory.members(id);
  const stored = await entityRows(db, scopePk, members);
  const rows = stored.filter((row) => !hasExpired(row, now));
  if (id !== selfEntity && rows.length < stored.length && rows.every(isInternal)) return undefined;
  // Where merged entities disagree, the newest statement wins.
  const newest = [...groupBy(rows, (row) => row.field ?? "")].flatMap(([field, versions]) => {
    const row = versions.reduce((a, b) => (b.said_at >= a.said_at ? b : a));
    return row.value === null ? [] : [{ row, field, value: JSON.parse(row.value) }];
  });
  const attributes = Object.fromEntries(
    newest.filter(({ row }) => !isInternal(row)).map(({ field, value }) => [field, value]),
  );
  const [name = "User", ...aliases] = unique([
    ...(id === selfEntity ? ["User"] : []),
    ...members.flatMap((member) => directory.namesOf(member)),
  ]);
  const type =
    id === selfEntity ? "person" : (newest.find(({ field }) => field === entityFields.type)?.value ?? "other");
  return { id, type, name, aliases, attributes, merged: members.slice(1) };
}

async function readEntities(ref: ScopeRef, choose: (directory: Directory) => string[]): Promise<Entity[]> {
  const { store, clock } = ref.engine;
  const scopePk = (await existingScope(ref))?.pk ?? 0;
  const directory = await Directory.read(store.db, scopePk);
  const entities = [];
  for (const id of unique(choose(directory)))
    entities.push(await assemble(store.db, scopePk, directory, id, clock.now()));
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
