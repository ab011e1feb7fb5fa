import { z } from "zod";
import { isInternal } from "../../core/kinds.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { scopeResult } from "../../core/shapes.ts";
import { scopeOf } from "../../store/scopes.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { isNames } from "../write/fold.ts";
import type { Plan } from "./plan.ts";

const counts = { events: z.int(), memories: z.int(), revisions: z.int(), sessions: z.int(), values: z.int() };

export const receiptResult = z.object({
  /** True when nothing was erased, and this is what would be. */
  dryRun: z.boolean(),
  ...counts,
  scopes: z.array(
    z.object({
      scope: scopeResult,
      ...counts,
      /** The ids of the memories that are gone. */
      erased: z.array(z.string()),
      /** The ids of the memories that lost a claim and were folded again. */
      refolded: z.array(z.string()),
      /** With `dryRun: "details"`: the ids of the events, and of the entities that would lose their last name. */
      eventIds: z.array(z.string()).optional(),
      entities: z.array(z.string()).optional(),
    }),
  ),
  /** Only when a text was erased from a whole bank. */
  documents: z.array(z.object({ collection: z.string(), id: z.string() })).optional(),
});

export const dryRunShape = z.union([z.boolean(), z.literal("details")]);
export type DryRun = z.infer<typeof dryRunShape>;

/** What an erasure took. It holds counts and ids, never the erased text. */
export type Receipt = z.infer<typeof receiptResult>;

/** A scope can have several plans, when it was reached both directly and through a copy. */
export function receiptFor(plans: Plan[], dryRun: DryRun): Receipt {
  const ids = (memories: MemoryRecord[]) => memories.filter((memory) => !isInternal(memory)).map((memory) => memory.id);
  const scopes = Array.from(
    groupBy(plans, (plan) => plan.scope.key),
    ([key, parts]) => {
      const all = <Item>(part: (plan: Plan) => Item[]) => unique(parts.flatMap(part));
      const erased = all((plan) => ids(plan.erased));
      return {
        scope: scopeOf({ key }),
        events: all((plan) => pksOf(plan.events)).length,
        memories: erased.length,
        revisions: all((plan) => pksOf(plan.revisions)).length,
        sessions: all((plan) => plan.sessions).length,
        values: all((plan) => plan.values).length,
        erased,
        refolded: all((plan) => ids(plan.refolded)).filter((id) => !erased.includes(id)),
        ...(dryRun === "details" && {
          eventIds: all((plan) => plan.events.map(({ id }) => id)),
          entities: all((plan) => plan.erased.filter(isNames).flatMap(({ subject }) => subject ?? [])),
        }),
      };
    },
  );
  const total = (key: keyof typeof counts) => scopes.reduce((sum, scope) => sum + scope[key], 0);
  return {
    dryRun: dryRun !== false,
    events: total("events"),
    memories: total("memories"),
    revisions: total("revisions"),
    sessions: total("sessions"),
    values: total("values"),
    scopes,
  };
}
