import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { type Entity, type EntityType, selfEntity } from "../../core/memory.ts";
import { entityFields } from "../../core/slot.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions } from "../memories/claims.ts";
import { memoryInSlot } from "../memories/slots.ts";
import { redacted } from "../redaction.ts";
import { type ScopeWrite, writeScope } from "../scopes.ts";

import { Directory, resolveEntity } from "./directory.ts";
import { getEntity } from "./read.ts";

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
