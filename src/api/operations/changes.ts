import { z } from "zod";
import { scopeShape } from "../../core/scope.ts";
import { pageFields } from "../../core/shapes.ts";
import { changesResult, readChanges } from "../../engine/changes.ts";
import { bankOperation } from "../operation.ts";

export const changeOperations = {
  changes: bankOperation({
    summary: "Follow what was learned, edited, deleted, expired or erased, oldest first.",
    access: "read",
    input: z.strictObject({
      /** Only the scopes that have these keys and values. */
      containing: scopeShape.optional(),
      ...pageFields,
    }),
    output: changesResult,
    run: readChanges,
  }),
};
