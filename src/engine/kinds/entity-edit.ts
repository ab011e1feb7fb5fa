import type { Entity } from "../../core/entity.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { type JsonObject, own, sameJson } from "../../core/json.ts";
import { entityFields } from "../../core/kinds.ts";
import { unique } from "../../core/lists.ts";
import { type EntityType, selfEntity } from "../../core/memory.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions, refuseChanged, setValueAt, subjectAt } from "../write/claims.ts";
import { redacted } from "../write/redaction.ts";
import { type ScopeWrite, writeScope } from "../write/scope.ts";
import { assembleEntity, entityMemories, getEntity, newestByField } from "./entity.ts";
import { Directory, resolveEntity } from "./entity-directory.ts";

const at = (subject: string, field: string) => ({ kind: "entity", subject, field }) as const;

async function claimNames(write: ScopeWrite, id: string, op: "set" | "add" | "remove", fragment: string[]) {
  if (fragment.length > 0)
    await addCallerClaim(write, await subjectAt(write, at(id, entityFields.names)), { op, fragment }, {});
}

function refuseTakenNames(directory: Directory, id: string, names: string[]): void {
  const taken = names.find((name) => directory.root(directory.named(name) ?? id) !== directory.root(id));
  if (taken) throw new IngatError("conflict", `"${taken}" names another entity. Merge the two instead.`);
}

export interface EntityEdit extends Omit<CallerOptions, "expected"> {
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
    refuseChanged(write, null, edit);
    const directory = await Directory.read(write);
    const id = directory.find(name) ?? newId();
    refuseTakenNames(directory, id, aliases);
    // The caller's own claim to the name keeps it when the event that first gave it is erased.
    const isName = !directory.has(id) || directory.named(name) === id;
    await claimNames(write, id, "add", isName ? [name, ...aliases] : aliases);
    if (edit.type) await setValueAt(write, at(id, entityFields.type), edit.type);
    for (const [attribute, value] of Object.entries(attributes))
      await setValueAt(write, at(id, attribute), value, edit);
    return id;
  });
  return getEntity(ref, id);
}

type EntityParts = Partial<Pick<Entity, "name" | "type" | "aliases" | "attributes">>;

/** Changes an entity that exists. What is given as it already stands makes no claim, and so keeps its source. */
export async function updateEntity(
  ref: ScopeRef,
  idOrName: string,
  { expected, type, ...given }: EntityParts & { expected?: EntityParts },
): Promise<Entity> {
  const { attributes = {}, ...names } = await redacted(ref.engine, given);
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write);
    const found = directory.find(idOrName);
    const entity = found && (await assembleEntity(write, directory, directory.root(found)));
    if (!entity)
      throw new IngatError(expected ? "conflict" : "not_found", `There is no entity "${idOrName}" in this scope.`);
    if (!isAsExpected(entity, expected ?? {})) throw new IngatError("conflict", "It has changed since it was read.");
    if (entity.id === selfEntity && !isAsExpected(entity, { name: names.name, type }))
      throw new IngatError("invalid_input", "The user's name and type are fixed. Give the user an alias instead.");
    await changeNames(write, directory, entity, names);
    const holders = newestByField(await entityMemories(write, directory.members(entity.id)));
    for (const [field, value] of Object.entries({ ...attributes, [entityFields.type]: type })) {
      const holder = holders.get(field);
      const before = field === entityFields.type ? entity.type : (holder?.value ?? null);
      if (value === undefined || sameJson(value, before)) continue;
      // It goes to whichever merged entity holds the value, so that it takes effect and parting them keeps it there.
      await setValueAt(write, at(holder?.subject ?? entity.id, field), value);
    }
    return entity.id;
  });
  return getEntity(ref, id);
}

function isAsExpected(entity: Entity, { attributes = {}, ...rest }: EntityParts): boolean {
  const pairs = [
    ...(["name", "type", "aliases"] as const).map((part) => [rest[part] ?? entity[part], entity[part]]),
    ...Object.entries(attributes).map(([field, value]) => [value, own(entity.attributes, field) ?? null]),
  ];
  return pairs.every(([wanted, actual]) => sameJson(wanted, actual));
}

async function changeNames(write: ScopeWrite, directory: Directory, entity: Entity, change: EntityParts) {
  const before = [entity.name, ...entity.aliases];
  const { name = entity.name, aliases = before } = change;
  const wanted = unique([name, ...aliases]);
  const added = wanted.filter((each) => !before.includes(each));
  refuseTakenNames(directory, entity.id, added);
  for (const part of entity.parts) {
    if (name !== entity.name && directory.named(name) === part.id)
      throw new IngatError(
        "invalid_input",
        `"${name}" was merged into this entity. Part them, and merge the other way.`,
      );
    if (!wanted.includes(part.name))
      throw new IngatError(
        "invalid_input",
        `"${part.name}" was merged into this entity. Part them to remove that name.`,
      );
    await claimNames(
      write,
      part.id,
      "remove",
      directory.namesOf(part.id).filter((each) => !wanted.includes(each)),
    );
  }
  const held = directory.namesOf(entity.id);
  if (name === entity.name) {
    await claimNames(
      write,
      entity.id,
      "remove",
      held.filter((each) => !wanted.includes(each)),
    );
    await claimNames(write, entity.id, "add", added);
  } else {
    // The first of its names is the one that it goes by.
    await claimNames(
      write,
      entity.id,
      "set",
      unique([name, ...held.filter((each) => wanted.includes(each)), ...added]),
    );
  }
}

export async function mergeEntities(ref: ScopeRef, from: string, into: string): Promise<Entity> {
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write);
    const source = directory.root(resolveEntity(directory, from));
    const target = directory.root(resolveEntity(directory, into));
    if (source === selfEntity && target !== selfEntity)
      throw new IngatError("invalid_input", "Merge the other entity into the user, `self`, instead.");
    if (source !== target) await setValueAt(write, at(source, entityFields.mergedInto), target);
    return target;
  });
  return getEntity(ref, id);
}

/** Undoes a merge: the entity stands alone again, with the claims that were made under its names. */
export async function unmergeEntity(ref: ScopeRef, idOrName: string): Promise<Entity> {
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write);
    const id = resolveEntity(directory, idOrName);
    if (directory.root(id) === id)
      throw new IngatError("invalid_input", `"${idOrName}" is not merged into another entity.`);
    await setValueAt(write, at(id, entityFields.mergedInto), null);
    return id;
  });
  return getEntity(ref, id);
}
