import { IngatError } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { JsonObject } from "../core/json.ts";
import { groupBy, unique } from "../core/lists.ts";
import { type Entity, type EntityType, selfEntity } from "../core/memory.ts";
import { entityFields, isInternal } from "../core/slot.ts";
import { comparable, foldAccents } from "../core/text.ts";
import { hasExpired } from "../store/conditions.ts";
import { memoriesWhere } from "../store/memories.ts";
import type { Db } from "../store/store.ts";
import type { MemoryRow } from "../store/tables.ts";
import type { ScopeRef } from "./engine.ts";
import { addCallerClaim, type CallerOptions } from "./memories/claims.ts";
import { memoryInSlot } from "./memories/slots.ts";
import { redacted } from "./redaction.ts";
import { existingScope, type ScopeWrite, writeScope } from "./scopes.ts";

const nameKey = (name: string) => foldAccents(comparable(name));
const unspacedScript =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

function continuesWord(character: string): boolean {
  return /[\p{L}\p{N}]/u.test(character) && !unspacedScript.test(character);
}

function mentions(text: string, name: string): boolean {
  for (let at = name ? text.indexOf(name) : -1; at !== -1; at = text.indexOf(name, at + 1)) {
    if (!continuesWord(text.charAt(at - 1)) && !continuesWord(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** A scope's entities by name, and which are merged into which. */
export class Directory {
  readonly #names: Map<string, string[]>;
  readonly #mergedInto: Map<string, string>;

  private constructor(names: Map<string, string[]>, mergedInto: Map<string, string>) {
    this.#names = names;
    this.#mergedInto = mergedInto;
  }

  static async read(db: Db, scopePk: number): Promise<Directory> {
    const values = async <T>(field: string) => {
      const rows = (await memoriesWhere(db, scopePk, { field })).filter(
        (row) => row.kind === "entity" && row.value !== null,
      );
      return new Map<string, T>(rows.map((row) => [row.subject ?? "", JSON.parse(row.value ?? "")]));
    };
    return new Directory(await values(entityFields.names), await values(entityFields.mergedInto));
  }

  has(id: string): boolean {
    return id === selfEntity || this.#names.has(id);
  }

  namesOf(id: string): string[] {
    return this.#names.get(id) ?? [];
  }

  /** The very entity that bears the name, merged or not, so that undoing a merge parts their claims again. */
  named(name: string): string | undefined {
    const key = nameKey(name);
    return [...this.#names].find(([, names]) => names.some((known) => nameKey(known) === key))?.[0];
  }

  namedIn(text: string): string[] {
    const folded = nameKey(text);
    return unique(
      [...this.#names]
        .filter(([, names]) => names.some((name) => mentions(folded, nameKey(name))))
        .map(([id]) => this.root(id)),
    );
  }

  /** The name by which these texts call the bearer of `name`: itself, unless they use only another. */
  asSaid(name: string, texts: string[]): string {
    const id = this.named(name);
    if (id === undefined) return name;
    const folded = nameKey(texts.join("\n"));
    const names = [name, ...this.members(this.root(id)).flatMap((member) => this.namesOf(member))];
    return names.find((known) => mentions(folded, nameKey(known))) ?? name;
  }

  root(id: string): string {
    const into = this.#mergedInto.get(id);
    return into !== undefined && this.has(into) ? this.root(into) : id;
  }

  roots(): string[] {
    return unique([selfEntity, ...this.#names.keys()].map((id) => this.root(id)));
  }

  members(root: string): string[] {
    return [root, ...[...this.#mergedInto.keys()].filter((id) => id !== root && this.root(id) === root)];
  }

  require(id: string): string {
    if (!this.has(id)) throw new IngatError("not_found", `There is no entity "${id}" in this scope.`);
    return id;
  }
}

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

export function resolveEntity(directory: Directory, idOrName: string): string {
  return directory.has(idOrName) ? idOrName : directory.require(directory.named(idOrName) ?? idOrName);
}

export async function getEntity(ref: ScopeRef, idOrName: string): Promise<Entity> {
  const [entity] = await readEntities(ref, (directory) => [directory.root(resolveEntity(directory, idOrName))]);
  if (!entity) throw new IngatError("not_found", `There is no entity "${idOrName}" in this scope.`);
  return entity;
}

async function state(
  write: ScopeWrite,
  subject: string,
  field: string,
  statement: Parameters<typeof addCallerClaim>[2],
  options: CallerOptions = {},
) {
  const slot = { kind: "entity", subject, field } as const;
  await addCallerClaim(write, (await memoryInSlot(write, slot)) ?? slot, statement, options);
}

export interface EntityEdit extends CallerOptions {
  type?: EntityType;
  aliases?: string[];
  /** A null clears its attribute. */
  attributes?: JsonObject;
}

/** Makes the entity if nothing has this id or name. */
export async function setEntity(ref: ScopeRef, idOrName: string, edit: EntityEdit): Promise<Entity> {
  const { name, aliases, attributes } = await redacted(ref.engine, {
    name: idOrName,
    aliases: edit.aliases ?? [],
    attributes: edit.attributes ?? {},
  });
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write.tx, write.scope.pk);
    const id = directory.has(name) ? name : (directory.named(name) ?? newId());
    const taken = aliases.find((alias) => directory.root(directory.named(alias) ?? id) !== directory.root(id));
    if (taken) throw new IngatError("conflict", `"${taken}" names another entity. Merge the two instead.`);
    // The caller's own claim to the name keeps it when the event that first gave it is erased.
    const names = [...(id === name ? [] : [name]), ...aliases];
    if (names.length > 0) await state(write, id, entityFields.names, { op: "add", fragment: names });
    if (edit.type) await state(write, id, entityFields.type, { op: "set", fragment: edit.type });
    for (const [attribute, value] of Object.entries(attributes)) {
      await state(write, id, attribute, value === null ? { op: "clear" } : { op: "set", fragment: value }, edit);
    }
    return id;
  });
  return getEntity(ref, id);
}

export async function mergeEntities(ref: ScopeRef, from: string, into: string): Promise<Entity> {
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write.tx, write.scope.pk);
    const source = directory.root(resolveEntity(directory, from));
    const target = directory.root(resolveEntity(directory, into));
    if (source === selfEntity && target !== selfEntity)
      throw new IngatError("invalid_input", "Merge the other entity into `self` instead.");
    if (source !== target) await state(write, source, entityFields.mergedInto, { op: "set", fragment: target });
    return target;
  });
  return getEntity(ref, id);
}

/** Undoes a merge: the entity stands alone again, with the claims that were made under its names. */
export async function unmergeEntity(ref: ScopeRef, idOrName: string): Promise<Entity> {
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write.tx, write.scope.pk);
    const id = resolveEntity(directory, idOrName);
    if (directory.root(id) === id)
      throw new IngatError("invalid_input", `"${idOrName}" is not merged into another entity.`);
    await state(write, id, entityFields.mergedInto, { op: "clear" });
    return id;
  });
  return getEntity(ref, id);
}
