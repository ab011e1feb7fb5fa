import { z } from "zod";
import { eventInputShape } from "../../core/event.ts";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { nameShape, pageResult } from "../../core/shapes.ts";
import { exportPage } from "../../engine/transfer/export.ts";
import { type ExportRecord, outcomeResult } from "../../engine/transfer/format.ts";
import { importEvents } from "../../engine/transfer/import-events.ts";
import { restore } from "../../engine/transfer/restore.ts";
import { bankOperation, scopeOperation } from "../operation.ts";

const dryRun = z.boolean().default(false);
const importedEventShape = eventInputShape.safeExtend({
  /** Another id that an earlier import may have given it. */
  alias: nameShape.optional(),
});

export const transferOperations = {
  export: bankOperation({
    summary: "Read one page of an export of the bank, a scope or a person.",
    access: "read",
    input: z
      .strictObject({
        /** Exactly this scope. */
        scope: scopeShape.optional(),
        /** Every scope that has these keys and values. */
        containing: scopeShape.optional(),
        /** The `next` of the page before. */
        cursor: z.string().max(100_000).optional(),
      })
      .refine(({ scope, containing }) => !(scope && containing), "give `scope` or `containing`, not both"),
    output: pageResult(z.custom<ExportRecord>().meta({ type: "object" })),
    run: exportPage,
  }),
  import: bankOperation({
    summary: "Restore records of an export, in their order. Returns what became of each.",
    access: "admin",
    input: z.strictObject({ records: z.array(z.unknown()).max(limits.pageSize), dryRun }),
    output: z.array(outcomeResult),
    run: (ref, input) => restore(ref, input.records, input.dryRun),
  }),
  "import.events": scopeOperation({
    summary: "Store events from another source. Returns what became of each.",
    access: "write",
    input: z.strictObject({
      events: z.array(importedEventShape).max(limits.pageSize),
      learn: z.boolean().default(true),
      dryRun,
    }),
    output: z.array(outcomeResult),
    run: importEvents,
  }),
};
