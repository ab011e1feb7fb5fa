import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { checkScope, scopeShape } from "../../core/scope.ts";
import { filledTextShape, nameShape } from "../../core/shapes.ts";
import { forget, forgetScopes, forgetText } from "../../engine/retention/forget.ts";
import { dryRunShape, receiptResult } from "../../engine/retention/receipt.ts";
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
  /** Whatever holds this text, as whole words, in any case. */
  text: filledTextShape.max(limits.queryLength).optional(),
  /** The whole scope. */
  all: z.literal(true).optional(),
};
/** With `text`: match parts of words too, so that `Ana` matches `banana`. */
const withinWords = z.boolean().optional();
const targets = Object.keys(targetFields) as (keyof typeof targetFields)[];

export const erasureOperations = {
  forget: scopeOperation({
    summary: "Erase data and everything derived from it. This cannot be undone.",
    access: "write",
    input: z
      .strictObject({ ...targetFields, withinWords, dryRun: dryRunShape.optional() })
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
        withinWords,
        dryRun: dryRunShape.optional(),
      })
      .refine(({ containing, text }) => containing || text, "give `containing`, `text` or both"),
    output: receiptResult,
    run: (ref, { containing, text, withinWords, dryRun }) =>
      text === undefined
        ? forgetScopes(ref, checkScope(containing), dryRun)
        : forgetText(ref, { text, withinWords }, containing, dryRun),
  }),
};
