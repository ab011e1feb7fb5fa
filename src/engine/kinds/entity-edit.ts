import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { entityFields } from "../../core/kinds.ts";
import { type Entity, type EntityType, selfEntity } from "../../core/memory.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions, setValueAt, subjectAt } from "../write/claims.ts";
import { redacted } from "../write/redaction.ts";
import { writeScope } from "../write/scope.ts";
import { getEntity } from "./entity.ts";
import { Directory, resolveEntity } from "./entity-directory.ts";

const at = (subject: string, field: string) => ({ kind: "entity", subject, field }) as const;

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
    const directory = await Directory.read(write);
    const id = directory.has(name) ? name : (directory.named(name) ?? newId());
    const taken = aliases.find((alias) => directory.root(directory.named(alias) ?? id) !== directory.root(id));
    if (taken) throw new IngatError("conflict", `"${taken}" names another entity. Merge the two instead.`);
    // The caller's own claim to the name keeps it when the event that first gave it is erased.
    const names = [...(id === name ? [] : [name]), ...aliases];
    if (names.length > 0)
      await addCallerClaim(
        write,
        await subjectAt(write, at(id, entityFields.names)),
        { op: "add", fragment: names },
        {},
      );
    if (edit.type) await setValueAt(write, at(id, entityFields.type), edit.type);
    for (const [attribute, value] of Object.entries(attributes)) {
      await setValueAt(write, at(id, attribute), value, edit);
    }
    return id;
  });
  return getEntity(ref, id);
}

export async function mergeEntities(ref: ScopeRef, from: string, into: string): Promise<Entity> {
  const id = await writeScope(ref, async (write) => {
    const directory = await Directory.read(write);
    const source = directory.root(resolveEntity(directory, from));
    const target = directory.root(resolveEntity(directory, into));
    if (source === selfEntity && target !== selfEntity)
      throw new IngatError("invalid_input", "Merge the other entity into `self` instead.");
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
