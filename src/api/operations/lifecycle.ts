import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { nameShape } from "../../core/shapes.ts";
import { maintain, maintenanceResult } from "../../engine/retention/maintain.ts";
import { unarchive } from "../../engine/retention/unarchive.ts";
import { bankOperation, scopeOperation } from "../operation.ts";

export const lifecycleOperations = {
  restore: scopeOperation({
    summary: "Bring events or memories back from the archive.",
    access: "write",
    input: z
      .strictObject({
        events: z.array(nameShape).max(limits.eventsPerCall).optional(),
        memories: z.array(nameShape).max(limits.pageSize).optional(),
        /** A session's turns and summary. */
        session: nameShape.optional(),
        /** The scope's whole archive. */
        all: z.literal(true).optional(),
      })
      .refine(
        (target) => Object.values(target).filter((part) => part !== undefined).length === 1,
        "give exactly one of events, memories, session, all",
      ),
    output: z.object({ events: z.int(), memories: z.int() }),
    run: unarchive,
  }),
  maintain: bankOperation({
    summary: "Sweep what has expired, end idle sessions, and archive what has not been recalled for long.",
    access: "write",
    input: z.strictObject({ dryRun: z.boolean().optional() }),
    output: maintenanceResult,
    run: maintain,
  }),
};
