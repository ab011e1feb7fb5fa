import { z } from "zod";
import { entityTypeShape } from "./memory.ts";
import { jsonObjectResult } from "./shapes.ts";

export const entityResult = z.object({
  id: z.string(),
  type: entityTypeShape,
  name: z.string(),
  aliases: z.array(z.string()),
  attributes: jsonObjectResult,
  /** The attributes whose value names another entity, each with that entity's id. */
  relations: z.array(z.object({ attribute: z.string(), entity: z.string() })),
  /** The ids of the entities merged into this one. */
  merged: z.array(z.string()),
  /** The same entities, each with its own name. */
  parts: z.array(z.object({ id: z.string(), name: z.string() })),
});

/** A person, product, place or organisation. */
export type Entity = z.infer<typeof entityResult>;
