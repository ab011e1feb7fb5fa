import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { nameShape } from "../../core/shapes.ts";
import { receiptResult } from "../../engine/erasure/erase.ts";
import { forget, forgetScopes } from "../../engine/erasure/forget.ts";
import { bankOperation, scopeOperation } from "../operation.ts";

const targetFields = {
  /** These events, and what came of them. */
  events: z.array(nameShape).max(limits.eventsPerCall).optional(),
  /** A session: its events, state and summaries. */
  session: nameShape.optional(),
  /** These memories, and the events that they quote. */
  memories: z.array(nameShape).max(limits.pageSize).optional(),
  /** An entity by id or name, and the events that it was learned from. */
  entity: nameShape.optional(),
  /** The whole scope. */
  all: z.literal(true).optional(),
};
const targets = Object.keys(targetFields) as (keyof typeof targetFields)[];

export const erasureOperations = {
  forget: scopeOperation({
    summary: "Erase data and everything derived from it. This cannot be undone.",
    access: "write",
    input: z
      .strictObject({ ...targetFields, dryRun: z.boolean().optional() })
      .refine(
        (input) => targets.filter((key) => input[key] !== undefined).length === 1,
        `give exactly one of ${targets.join(", ")}`,
      ),
    output: receiptResult,
    run: (ref, { dryRun, ...target }) => forget(ref, target, dryRun),
  }),
  "scopes.forget": bankOperation({
    summary: "Erase every scope that has these keys and values. This cannot be undone.",
    access: "write",
    input: z.strictObject({ containing: scopeShape, dryRun: z.boolean().optional() }),
    output: receiptResult,
    run: (ref, { containing, dryRun }) => forgetScopes(ref, containing, dryRun),
  }),
};
