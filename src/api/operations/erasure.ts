import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { checkScope, scopeShape } from "../../core/scope.ts";
import { filledTextShape, nameShape } from "../../core/shapes.ts";
import { forget, forgetScopes, forgetText } from "../../engine/retention/forget.ts";
import { receiptResult } from "../../engine/retention/receipt.ts";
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
  /** Whatever holds this text, in any case, even inside a longer word. */
  text: filledTextShape.max(limits.queryLength).optional(),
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
    summary: "Erase every scope that has these keys and values, or a text from many scopes. This cannot be undone.",
    access: "write",
    input: z
      .strictObject({
        containing: scopeShape.optional(),
        /** Erases only this text: from the scopes of `containing` or, without that, from the whole bank. */
        text: targetFields.text,
        dryRun: z.boolean().optional(),
      })
      .refine(({ containing, text }) => containing || text, "give `containing`, `text` or both"),
    output: receiptResult,
    run: (ref, { containing, text, dryRun }) =>
      text === undefined
        ? forgetScopes(ref, checkScope(containing), dryRun)
        : forgetText(ref, text, containing, dryRun),
  }),
};
