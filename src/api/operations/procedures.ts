import { z } from "zod";
import { procedureShape } from "../../core/kinds.ts";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { filledTextShape, jsonObjectShape, nameShape, pageFields, pageResult } from "../../core/shapes.ts";
import { excerpt } from "../../core/tool-call.ts";
import { listMemories } from "../../engine/kinds/memories.ts";
import { findFixes, fixesResult } from "../../engine/procedures/fixes.ts";
import { learnedProcedureResult, learnFromSession } from "../../engine/procedures/learn.ts";
import {
  createProcedure,
  describeProcedure,
  findProcedures,
  procedureResult,
  recordOutcome,
} from "../../engine/procedures/procedures.ts";
import { scopeOperation } from "../operation.ts";
import { claimFields } from "./profiles.ts";

export const procedureOperations = {
  "procedures.create": scopeOperation({
    summary: "Store a procedure: its name, when to use it, and its steps.",
    access: "write",
    input: procedureShape.extend({
      metadata: jsonObjectShape.optional(),
      ...claimFields,
    }),
    output: procedureResult,
    run: createProcedure,
  }),
  "procedures.list": scopeOperation({
    summary: "List procedures, newest first.",
    access: "read",
    input: z.strictObject(pageFields),
    output: pageResult(procedureResult),
    run: (ref, page) => listMemories(ref, { ...page, kinds: ["procedure"] }, describeProcedure),
  }),
  "procedures.find": scopeOperation({
    summary: "Find the procedures that suit a task, best first. Those that have worked rank higher.",
    access: "read",
    input: z.strictObject({
      task: filledTextShape.max(limits.queryLength),
      /** Other scopes of the bank to read as well. */
      alsoRead: z.array(scopeShape).max(limits.alsoRead).default([]),
      limit: z.int().min(1).max(limits.pageSize).default(3),
      minSimilarity: z.number().min(-1).max(1).optional(),
      /** Also search cold storage. */
      archived: z.boolean().optional(),
    }),
    output: z.array(procedureResult),
    run: findProcedures,
  }),
  "procedures.fixes": scopeOperation({
    summary: "Find what fixed an error before, by its text. It gives nothing for an error that is only similar.",
    access: "read",
    input: z.strictObject({
      /** A tool's output, or any text that quotes the error. Of a long one, the start and the end are read. */
      error: z.string().overwrite((text) => excerpt(text, limits.queryLength)),
      /** Other scopes of the bank to read as well. */
      alsoRead: z.array(scopeShape).max(limits.alsoRead).default([]),
    }),
    output: fixesResult,
    run: findFixes,
  }),
  "procedures.learn": scopeOperation({
    summary: "Learn a procedure from a session whose tool calls solved a task.",
    access: "write",
    input: z.strictObject({ session: nameShape }),
    output: learnedProcedureResult,
    run: (ref, { session }) => learnFromSession(ref, session),
  }),
  "procedures.outcome": scopeOperation({
    summary: "Record that following a procedure succeeded or failed.",
    access: "write",
    input: z.strictObject({ id: nameShape, outcome: z.enum(["success", "failure"]) }),
    output: procedureResult,
    run: (ref, { id, outcome }) => recordOutcome(ref, id, outcome),
  }),
};
