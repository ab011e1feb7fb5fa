import type { Candidate, Ranked } from "../../recall/candidate.ts";
import type { Filter } from "../../recall/filter.ts";
import { hasFixes } from "../../store/search/found.ts";
import type { BankRef } from "../engine.ts";
import { fixesFor } from "../kinds/fixes.ts";
import { viewOf } from "../write/scope.ts";
import type { HitReader } from "./found.ts";

/** Above any sum of a ranked hit's parts. */
const score = 10;

/** Fixes are not in the index, since one for a similar error would mislead. Those whose error the text holds come first. */
export async function fixHits(
  ref: BankRef,
  readers: HitReader[],
  text: string,
  filter: Omit<Filter, "kinds" | "pks">,
): Promise<Ranked[]> {
  const { session, types, since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY } = filter;
  if (session !== undefined || types) return [];
  const found = await Promise.all(
    readers.map(async (reader, scope) => {
      if (!(await hasFixes(ref.engine.store, reader.named))) return [];
      const fixes = await fixesFor(await viewOf({ ...ref, scope: reader.scope }), text);
      return fixes
        .filter(({ saidAt }) => saidAt >= since && saidAt < until)
        .map((fix) => {
          const each = reader.memory(fix);
          return { ...each, hit: { ...each.hit, score }, candidate: sureCandidate(scope, fix.pk) };
        });
    }),
  );
  return found.flat();
}

function sureCandidate(scope: number, pk: number): Candidate {
  const unranked = {
    entryPk: 0,
    similarity: undefined,
    slope: 0,
    leastSimilarity: 0,
    timely: false,
    answers: false,
    instructs: false,
    words: 0,
  };
  return {
    ...unranked,
    scope,
    pk,
    kind: "procedure",
    score,
    parts: { keyword: score },
    coverage: 1,
    windows: [],
    statements: [],
  };
}
