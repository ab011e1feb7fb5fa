import { z } from "zod";
import { fixNote } from "../../core/fixes.ts";
import { pksOf } from "../../core/lists.ts";
import { asInformation, showNotes } from "../../core/notes.ts";
import type { Scope } from "../../core/scope.ts";
import type { ScopeRef } from "../engine.ts";
import { fixesFor } from "../kinds/fixes.ts";
import { distinctScopes } from "../search/search.ts";
import { redacted } from "../write/redaction.ts";
import { viewOf } from "../write/scope.ts";
import { describeProcedure, type Procedure, procedureResult } from "./procedures.ts";

export const fixesResult = z.object({
  items: z.array(procedureResult),
  /** The same as a block for a prompt. Empty when there are none. */
  text: z.string(),
});
export type Fixes = z.infer<typeof fixesResult>;

/** The fixes for the error that a text holds. It calls no model and no embedder. */
export async function findFixes(
  ref: ScopeRef,
  { error, alsoRead }: { error: string; alsoRead: Scope[] },
): Promise<Fixes> {
  const text = await redacted(ref.engine, error);
  const items: Procedure[] = [];
  for (const scope of distinctScopes([ref.scope, ...alsoRead])) {
    const fixes = await fixesFor(await viewOf({ ...ref, scope }), text);
    ref.engine.index.noteRecalls("memories", pksOf(fixes));
    items.push(...fixes.map((fix) => describeProcedure(fix, scope)));
  }
  return { items, text: showNotes(asInformation, items.map(fixNote)) };
}
