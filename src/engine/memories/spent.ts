import { groupBy, pksOf } from "../../core/lists.ts";
import { isInternal } from "../../core/slot.ts";
import { type SpentQuote, slotDigest, spentQuotesOf } from "../../core/spent.ts";
import { eventsByPk } from "../../store/events.ts";
import { updateEvents } from "../../store/lifecycle.ts";
import { quotesOf, revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import type { ScopeWrite } from "../scopes.ts";
import { dropMemories } from "./refold.ts";

/** Marks the events that these revisions quote, before the revisions expire. */
export async function markSpent({ tx }: ScopeWrite, memory: MemoryRow, revisions: RevisionRow[]): Promise<void> {
  if (memory.kind === "summary" || memory.kind === "procedure") return;
  const replaced = revisions.filter(
    ({ op, standing, value }) => (op === "set" || op === "add") && !standing && value !== memory.value,
  );
  const outdated = new Set(isInternal(memory) ? [] : pksOf(replaced));
  const quotes = groupBy(await quotesOf(tx, pksOf(revisions)), (quote) => quote.event_pk);
  for (const event of await eventsByPk(tx, [...quotes.keys()])) {
    const marks = (quotes.get(event.pk) ?? []).map(
      ({ start, end, revision_pk }): SpentQuote => ({
        start,
        end,
        slot: slotDigest(memory),
        outdated: outdated.has(revision_pk),
      }),
    );
    await updateEvents(tx, [event.pk], { spent: JSON.stringify([...spentQuotesOf(event), ...marks]) });
  }
}

export async function dropExpired(write: ScopeWrite, memories: MemoryRow[]): Promise<void> {
  for (const memory of memories) await markSpent(write, memory, await revisionsOf(write.tx, [memory.pk]));
  await dropMemories(write, memories);
}
