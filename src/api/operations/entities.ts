import { z } from "zod";
import { entityResult } from "../../core/entity.ts";
import { entityTypeShape } from "../../core/memory.ts";
import { jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { getEntity, listEntities } from "../../engine/kinds/entity.ts";
import { mergeEntities, setEntity, unmergeEntity, updateEntity } from "../../engine/kinds/entity-edit.ts";
import { scopeOperation } from "../operation.ts";
import { claimFields } from "./profiles.ts";

const entityNameShape = nameShape.refine((name) => name === "" || name.trim() !== "", "must not be blank");

const attributesShape = jsonObjectShape.refine(
  (attributes) =>
    Object.keys(attributes).every((name) => entityNameShape.safeParse(name).success && !name.startsWith("@")),
  "an attribute's name has 1 to 256 characters, and does not start with @",
);

const partsShape = z.strictObject({
  name: entityNameShape.optional(),
  type: entityTypeShape.optional(),
  /** All of them. When only `name` is given, the old name becomes one. */
  aliases: z.array(entityNameShape).max(1000).optional(),
  /** A null is an attribute with no value. Those left out stay. */
  attributes: attributesShape.optional(),
});

export const entityOperations = {
  "entities.list": scopeOperation({
    summary: "List the people, products, places and organisations that the scope knows: the user, then oldest first.",
    access: "read",
    input: z.strictObject({
      /** Only those with this in a name or an alias, in any case. */
      matching: nameShape.optional(),
      /** The default is all. */
      limit: z.int().min(1).optional(),
      /** The id of the last entity of the page before. */
      after: nameShape.optional(),
    }),
    output: z.array(entityResult),
    run: listEntities,
  }),
  "entities.get": scopeOperation({
    summary: "Read an entity by id, name or alias. The user is `self`.",
    access: "read",
    input: z.strictObject({ entity: nameShape }),
    output: entityResult,
    run: (ref, { entity }) => getEntity(ref, entity),
  }),
  "entities.set": scopeOperation({
    summary: "Set an entity's attributes and add aliases. An unknown name makes a new entity.",
    access: "write",
    input: z.strictObject({
      entity: entityNameShape,
      type: entityTypeShape.optional(),
      aliases: z.array(entityNameShape).max(100).optional(),
      /** A null clears its attribute. */
      attributes: attributesShape.optional(),
      ...claimFields,
    }),
    output: entityResult,
    run: (ref, { entity, ...edit }) => setEntity(ref, entity, edit),
  }),
  "entities.update": scopeOperation({
    summary: "Rename an entity, or change its type, aliases or attributes. It never makes one.",
    access: "write",
    input: partsShape.extend({
      entity: nameShape,
      /** What was read. The change is refused with `conflict` if any of it no longer stands. */
      expected: partsShape.optional(),
    }),
    output: entityResult,
    run: (ref, { entity, ...change }) => updateEntity(ref, entity, change),
  }),
  "entities.merge": scopeOperation({
    summary: "Make two entities one, under both names. It can be undone.",
    access: "write",
    input: z.strictObject({ entity: nameShape, into: nameShape }),
    output: entityResult,
    run: (ref, { entity, into }) => mergeEntities(ref, entity, into),
  }),
  "entities.unmerge": scopeOperation({
    summary: "Part an entity from the one that it was merged into.",
    access: "write",
    input: z.strictObject({ entity: nameShape }),
    output: entityResult,
    run: (ref, { entity }) => unmergeEntity(ref, entity),
  }),
};
