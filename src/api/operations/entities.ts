import { z } from "zod";
import { entityResult, entityTypeShape } from "../../core/memory.ts";
import { jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { getEntity, listEntities } from "../../engine/kinds/entity.ts";
import { mergeEntities, setEntity, unmergeEntity } from "../../engine/kinds/entity-edit.ts";
import { scopeOperation } from "../operation.ts";
import { claimFields } from "./profiles.ts";

const attributesShape = jsonObjectShape.refine(
  (attributes) => Object.keys(attributes).every((name) => nameShape.safeParse(name).success && !name.startsWith("@")),
  "an attribute's name has 1 to 256 characters, and does not start with @",
);

export const entityOperations = {
  "entities.list": scopeOperation({
    summary: "List the people, products, places and organisations that the scope knows.",
    access: "read",
    input: z.strictObject({}),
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
      entity: nameShape,
      type: entityTypeShape.optional(),
      aliases: z.array(nameShape).max(100).optional(),
      /** A null clears its attribute. */
      attributes: attributesShape.optional(),
      ...claimFields,
    }),
    output: entityResult,
    run: (ref, { entity, ...edit }) => setEntity(ref, entity, edit),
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
