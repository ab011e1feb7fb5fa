import { applyClaim, fold, partsOf } from "../../core/claim.ts";
import { sameJson } from "../../core/json.ts";
import { isInternal } from "../../core/kinds.ts";
import { pksOf } from "../../core/lists.ts";
import { deleteRevisions, revisionsOf } from "../../store/revisions.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { hasExpired } from "../../store/view.ts";
import { markExpiredQuotes } from "../write/expiry.ts";
import { saveMemory, withAttributes } from "../write/fold.ts";
import type { ScopeWrite } from "../write/scope.ts";

/**
 * The longest run of expired revisions, from the oldest on, that no later value depends on. An entity's
 * names keep theirs: each ties the name to an event, and erasure needs every tie.
 */
export function droppableRevisions(memory: MemoryRecord, history: RevisionRecord[], now: number): RevisionRecord[] {
  const firstLive = history.findIndex((revision) => !hasExpired(revision, now));
  if (isInternal(memory) || firstLive === 0) return [];
  const parts = partsOf(fold(history));
  // A repeat of the present value stays until that is replaced, since only then is its turn known to be outdated.
  const replaced = history.findLastIndex((revision) => !revision.holds);
  const firstRepeat = history.findIndex((revision, index) => index > replaced && revision.jobId !== null);
  const bounds = [history.length - 1, firstLive, firstRepeat].filter((index) => index >= 0);
  for (let cut = Math.min(...bounds); cut > 0; cut--) {
    const first = history[cut];
    if (!first || !sameJson(applyClaim(undefined, first), first.value)) continue;
    const rest = fold(history.slice(cut));
    if (
      sameJson(partsOf(rest), parts) &&
      Boolean(rest.forgotten) === memory.forgotten &&
      rest.steps.every((step) => sameJson(step.value, step.claim.value))
    )
      return history.slice(0, cut);
  }
  return [];
}

export async function expireHistory(write: ScopeWrite, memory: MemoryRecord): Promise<void> {
  const history = await revisionsOf(write, [memory.pk]);
  const dropped = droppableRevisions(memory, history, write.now);
  if (dropped.length === 0) return;
  await markExpiredQuotes(write, memory, dropped);
  await withAttributes(write, [memory], () => deleteRevisions(write, pksOf(dropped)));
  await saveMemory(write, memory, { historyFrom: history[dropped.length]?.saidAt });
}
