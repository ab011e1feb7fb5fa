import { z } from "zod";
import { readCursor } from "../core/cursor.ts";
import { IngatError } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { present } from "../core/json.ts";
import { memoryKinds } from "../core/kinds.ts";
import type { Scope } from "../core/scope.ts";
import { scopeResult, timeResult } from "../core/shapes.ts";
import { dayMs, formatTime } from "../core/time.ts";
import { changesBetween, feedOf, type PlacedChange, placeChanges, pruneChanges } from "../store/changes.ts";
import { scopeOf } from "../store/scopes.ts";
import { dropIdleWebhooks, webhooksOf } from "../store/webhooks.ts";
import { requireBank } from "./banks.ts";
import type { BankRef } from "./engine.ts";

const changeResult = z.object({
  /** Unique, and the same each time that this change is read or delivered. */
  id: z.string(),
  /** `learned` is a model's claim and `edited` anyone else's. Either is `deleted` when it leaves no value. */
  type: z.enum(["learned", "edited", "deleted", "expired", "erased"]),
  /** A memory's kind, `events` for some of a scope's events, or `scope` for all that it held. */
  kind: z.enum([...memoryKinds, "events", "scope"]),
  /** The memory's id. */
  memory: z.string().optional(),
  /** Which profile field the memory is. */
  profile: z.string().optional(),
  field: z.string().optional(),
  /** How many events. */
  events: z.int().optional(),
  /** Absent once the scope has been erased, since its values can name a person. */
  scope: scopeResult.optional(),
  /** A hash that is the same on all of a scope's changes, before and after that. */
  scopeId: z.string(),
  time: timeResult,
});

/** Something that happened to a scope's memory. It holds references, never what was said. */
export type FeedChange = z.infer<typeof changeResult>;

export const changesResult = z.object({
  items: z.array(changeResult),
  /** Where to go on from, now or later. A page with fewer than `limit` items has reached the present. */
  next: z.string(),
});
export type ChangePage = z.infer<typeof changesResult>;

const keptDays = 30;

export function describeChange(change: PlacedChange): FeedChange {
  const { bank, position, type, kind, key, memoryId: memory, profile, field, events, scopeId, createdAt } = change;
  return {
    id: digest(bank, String(position)),
    type,
    kind,
    ...present({ memory, profile, field, events, scope: key === null ? null : scopeOf({ key }) }),
    scopeId,
    time: formatTime(createdAt),
  };
}

export async function readChanges(
  ref: BankRef,
  { cursor, containing = {}, limit }: { cursor?: string; containing?: Scope; limit: number },
): Promise<ChangePage> {
  const { store, clock } = ref.engine;
  const given = readCursor(cursor, z.int().min(0));
  await requireBank(ref);
  await placeChanges(store, ref.bank, clock.now());
  const after = given ?? 0;
  const { head } = await feedOf(store.db, ref.bank);
  const rows = await changesBetween(store.db, ref.bank, { after, until: head, containing, limit });
  // Checked last, since a pruning may have run meanwhile.
  if (given !== undefined && given < (await feedOf(store.db, ref.bank)).pruned) {
    throw new IngatError(
      "history_expired",
      `Changes are kept for ${keptDays} days, and some after this cursor have gone. Read what you need afresh, and start again with no cursor.`,
    );
  }
  const position = rows[limit - 1]?.position ?? Math.max(head, after);
  return { items: rows.map(describeChange), next: Buffer.from(String(position)).toString("base64url") };
}

/** Drops old changes, but none that a webhook is still trying to deliver. */
export async function expireChanges({ engine: { store, clock }, bank }: BankRef): Promise<void> {
  const before = clock.now() - keptDays * dayMs;
  await placeChanges(store, bank, clock.now());
  await dropIdleWebhooks(store.db, bank, before);
  const delivered = (await webhooksOf(store.db, bank)).map((webhook) => webhook.position);
  await pruneChanges(store, bank, before, Math.min((await feedOf(store.db, bank)).head, ...delivered));
}
