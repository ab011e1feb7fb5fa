import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { targetDigest } from "../../core/expired-quotes.ts";
import { sameJson } from "../../core/json.ts";
import { isInternal, kinds } from "../../core/kinds.ts";
import { groupBy, pksOf } from "../../core/lists.ts";
import { type Duration, durationMs, durationShape, timeShape, type ZonedTime } from "../../core/time.ts";
import { copiesOf, eventsByPk, updateEvents } from "../../store/events.ts";
import { releaseJobEvents } from "../../store/jobs.ts";
import { blankContexts, quotesOf, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { withExpired } from "../../store/view.ts";
import { because, noteEventsGone } from "./changes.ts";
import { dropMemories } from "./fold.ts";
import { clearJobTraces, type ScopeWrite, writeOn } from "./scope.ts";

export const expiryFields = {
  /** Expire this long from now. Null never expires. */
  ttl: z.nullable(durationShape).optional(),
  expiresAt: z.nullable(timeShape).optional(),
};

export interface ExpiryOptions {
  ttl?: Duration | null;
  expiresAt?: ZonedTime | null;
}

/** When something written now expires: a time, null for never, or undefined when nobody said. */
export function expiryOf(
  { ttl, expiresAt }: ExpiryOptions,
  now: number,
  bankTtl?: Duration,
): number | null | undefined {
  if (ttl !== undefined && expiresAt !== undefined)
    throw new IngatError("invalid_input", "Give `ttl` or `expiresAt`, not both.");
  if (expiresAt !== undefined) return expiresAt?.ms ?? null;
  const duration = ttl === undefined ? bankTtl : ttl;
  return typeof duration === "string" ? now + durationMs(duration) : duration;
}

/** The sooner of two expiries, where null is never. */
export function earliest(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.min(a, b);
}

/** What is left of an expired event. Its id and session stay, so that erasing either still reaches what came of it. */
export const emptiedEvent = {
  state: "expired",
  text: "",
  payload: undefined,
  metadata: {},
  speaker: null,
  position: null,
  expiresAt: null,
} as const;

/** Empties events and their copies. What was learned from them stays. */
export async function expireEvents(write: ScopeWrite, events: { pk: number }[]): Promise<void> {
  if (events.length === 0) return;
  const { engine, db, scope } = write;
  const pks = pksOf(events);
  await clearJobTraces(write);
  await releaseJobEvents(write, pks);
  await blankContexts(write, pks);
  await engine.index.remove(db, scope.pk, { events: pks });
  await updateEvents(write, pks, emptiedEvent);
  await noteEventsGone(write, "expired", pks.length);
  for (const [pk, copies] of groupBy(await copiesOf(db, pks), (copy) => copy.scopePk)) {
    const holder = await lockScope(db, { pk });
    if (holder) await expireEvents(await writeOn(engine, db, holder), copies);
  }
}

/** Marks the events that these revisions quote, before the revisions expire. */
export async function markExpiredQuotes(write: ScopeWrite, memory: MemoryRecord, revisions: RevisionRecord[]) {
  if (kinds[memory.kind].fromSession) return;
  const replaced = revisions.filter(
    ({ op, holds, ofFact, value }) =>
      (op === "set" || op === "add") && !holds && !ofFact && !sameJson(value, memory.value),
  );
  const outdated = new Set(isInternal(memory) ? [] : pksOf(replaced));
  const quotes = groupBy(await quotesOf(write, pksOf(revisions)), (quote) => quote.eventPk);
  for (const event of await eventsByPk(withExpired(write), [...quotes.keys()])) {
    const marks = (quotes.get(event.pk) ?? []).map(({ start, end, revisionPk }) => {
      return {
        start,
        end,
        slot: targetDigest(memory),
        outdated: outdated.has(revisionPk),
        ...(memory.forgotten && { forgotten: true }),
      };
    });
    await updateEvents(write, [event.pk], { expiredQuotes: [...(event.expiredQuotes ?? []), ...marks] });
  }
}

export async function dropExpired(write: ScopeWrite, memories: MemoryRecord[]): Promise<void> {
  for (const memory of memories) await markExpiredQuotes(write, memory, await revisionsOf(write, [memory.pk]));
  await dropMemories(because("expired", write), memories);
}
