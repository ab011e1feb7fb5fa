import { z } from "zod";
import { scopeShape } from "../../core/scope.ts";
import { nameShape } from "../../core/shapes.ts";
import { relearn } from "../../engine/learning/remember.ts";
import { backlogResult, retry, settle, status, statusResult } from "../../engine/queue/status.ts";
import { bankOperation } from "../operation.ts";

const oneScope = { scope: scopeShape.optional() };
const someScopes = {
  ...oneScope,
  /** Every scope that has these keys and values. */
  containing: scopeShape.optional(),
};

export const queueOperations = {
  settle: bankOperation({
    summary: "Run queued work until none can run now, and say what is left.",
    access: "write",
    input: z.strictObject(oneScope),
    output: backlogResult,
    run: (ref, { scope }) => settle(ref, scope),
  }),
  status: bankOperation({
    summary: "Show pending and failed work, rejected claims, token use and webhooks.",
    access: "read",
    input: z.strictObject(someScopes),
    output: statusResult,
    run: status,
  }),
  retry: bankOperation({
    summary: "Try failed jobs again now, whether parked or backing off.",
    access: "write",
    input: z.strictObject({ ...someScopes, job: nameShape.optional() }),
    output: z.object({ jobs: z.int() }),
    run: retry,
  }),
  relearn: bankOperation({
    summary: "Queue stored events to be learned again, to fill new profile fields or to redo everything.",
    access: "write",
    input: z.strictObject({
      ...oneScope,
      /** Replace what models claimed before. The caller's edits, deletes and rollbacks stand. */
      redo: z.boolean().optional(),
    }),
    output: z.object({ scopes: z.int(), events: z.int() }),
    run: relearn,
  }),
};
