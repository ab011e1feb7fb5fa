import { z } from "zod";
import { flushShape } from "./bank.ts";
import { jsonObjectShape, nameShape } from "./shapes.ts";
import { durationShape } from "./time.ts";

/** What a write puts on the revisions that it makes. */
export const revisionFields = {
  labels: z.record(nameShape, z.string().max(1000)).optional(),
  /** `"0s"` keeps no readable history. The default is the bank's. */
  revisionTtl: durationShape.optional(),
};

/** How one call's events are learned. These travel with the queued job. */
export const learnFields = {
  /** Keep only facts on these of the bank's topics. */
  topics: z.array(nameShape).min(1).max(50).optional(),
  /** False stores every fact as new. */
  consolidate: z.boolean().optional(),
  /** The texts are facts already: consolidate them as written. */
  verbatim: z.boolean().optional(),
  /** Put on every memory that is made or changed. */
  metadata: jsonObjectShape.optional(),
  /** `merge` (the default) adds keys, `overwrite` replaces them all, and `exact` leaves facts with other metadata alone. */
  metadataMerge: z.enum(["merge", "overwrite", "exact"]).optional(),
  /** How many earlier turns the model sees as context. Default 4. */
  overlap: z.int().min(0).max(100).optional(),
  ...revisionFields,
};

export const batchFields = {
  /** Events of one stream are batched together. */
  stream: nameShape.optional(),
  /** Replaces the bank's rule. Without `idle` or `interval`, leftovers are learned after a day. */
  flush: z.union([flushShape, z.literal("now")]).optional(),
};

export const learnOptionsShape = z.strictObject({ ...learnFields, ...batchFields });
export type LearnOptions = z.output<typeof learnOptionsShape>;
export type RevisionOptions = Pick<LearnOptions, "labels" | "revisionTtl">;
