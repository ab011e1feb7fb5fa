import { pksOf, unique } from "../../core/lists.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { deleteRevisions, type RevisionKey, revisionsOf } from "../../store/revisions.ts";
import type { RevisionRow } from "../../store/tables.ts";
import type { ScopeWrite } from "../scopes.ts";
import { dropMemories, refold } from "./refold.ts";

/** Whether a memory with only these revisions still has anything to say or to restore. */
export function hasContent(revisions: RevisionRow[]): boolean {
  return revisions.some((row) => row.restores === null && row.op !== "clear");
}

/** Deletes claims as if they had never been made, and folds what remains. A memory left with nothing goes too. */
export async function withdrawClaims(write: ScopeWrite, revisions: RevisionKey[]): Promise<void> {
  const { tx } = write;
  await deleteRevisions(tx, pksOf(revisions));
  const emptied = [];
  for (const pk of unique(revisions.map((revision) => revision.memory_pk))) {
    const [memory] = await memoriesByPk(tx, [pk]);
    if (!memory) continue;
    if (hasContent(await revisionsOf(tx, [pk]))) await refold(write, memory);
    else emptied.push(memory);
  }
  await dropMemories(write, emptied);
}
