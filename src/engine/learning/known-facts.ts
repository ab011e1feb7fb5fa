import type { LearningConfig } from "../../core/bank.ts";
import { byPk, groupBy, pksOf } from "../../core/lists.ts";
import type { KnownFact, RetiredFact } from "../../learn/input.ts";
import { memoriesByPk, newestMemories, retiredFacts } from "../../store/memories.ts";
import { readableRevisionsOf } from "../../store/revisions.ts";
import type { JobRun } from "../queue/job-run.ts";
import { mayChange, type Versions } from "./targets.ts";

const candidates = 6;
const mostRetired = 500;

export async function factsLike(run: JobRun<"learn">, text: string, config: LearningConfig, versions: Versions) {
  const { view, options } = run;
  const limit = options.metadataMerge === "exact" ? candidates * 10 : candidates;
  const nearest = await run.ref.engine.index.factsLike(view.scope.pk, text, limit);
  const found = byPk(await memoriesByPk(view, pksOf(nearest)));
  // Without an embedder, "I joined X" shares no word with the "I work at Y" that it replaces.
  const newest = nearest.length < limit ? await newestMemories(view, { kinds: ["fact"], limit }) : [];
  const facts = [...nearest.flatMap(({ pk }) => found.get(pk) ?? []), ...newest.filter(({ pk }) => !found.has(pk))]
    .filter((fact) => fact.value !== null && mayChange(fact, options))
    .slice(0, candidates);

  const depth = config.revisionsPerCandidate ?? 1;
  const revisions = depth > 1 ? await readableRevisionsOf(view, pksOf(facts)) : [];
  return facts.map(({ pk, id, text, saidAt, version }): KnownFact => {
    versions.set(id, versions.get(id) ?? version);
    const past = revisions.filter((revision) => revision.memoryPk === pk).reverse();
    const earlier = past.slice(1, depth).flatMap(({ value }) => (value === null ? [] : String(value)));
    return { id, text, saidAt, earlier, similarity: nearest.find((hit) => hit.pk === pk)?.similarity };
  });
}

/** There are none for events that arrive in the order said. */
export async function factsRetiredSince({ view, options }: JobRun<"learn">, time: number, versions: Versions) {
  const facts = (await retiredFacts(view, time, mostRetired)).filter((fact) => mayChange(fact, options));
  const histories = groupBy(await readableRevisionsOf(view, pksOf(facts)), (revision) => revision.memoryPk);
  return facts.flatMap(({ pk, id, version, saidAt }): RetiredFact[] => {
    const last = histories.get(pk)?.findLast(({ value }) => value !== null);
    if (last) versions.set(id, version);
    return last ? [{ id, text: String(last.value), retiredAt: saidAt }] : [];
  });
}
