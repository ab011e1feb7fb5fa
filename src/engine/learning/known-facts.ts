import type { LearningConfig } from "../../core/bank.ts";
import { groupBy, pksOf } from "../../core/lists.ts";
import type { KnownFact, RetiredFact } from "../../learn/input.ts";
import { hasExpired } from "../../store/conditions.ts";
import { memoriesByPk, newestMemories, retiredFacts } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { JobRun } from "../queue/job-run.ts";
import type { Versions } from "./commit.ts";
import type { LearningJob } from "./enqueue.ts";
import { sameMetadata } from "./targets.ts";

const candidates = 6;
const mostRetired = 500;

export async function factsLike(
  { ref, scope }: JobRun,
  text: string,
  options: LearningJob,
  config: LearningConfig,
  versions: Versions,
): Promise<KnownFact[]> {
  const { store, clock, index } = ref.engine;
  const exact = options.metadataMerge === "exact";
  const limit = exact ? candidates * 10 : candidates;
  const nearest = await index.factsLike(scope.pk, text, limit);
  const found = new Map((await memoriesByPk(store.db, pksOf(nearest))).map((row) => [row.pk, row]));
  // Without an embedder, "I joined X" shares no word with the "I work at Y" that it replaces.
  const newest =
    nearest.length < limit ? await newestMemories(store.db, scope.pk, clock.now(), { kinds: ["fact"], limit }) : [];
  const rows = [...nearest.flatMap(({ pk }) => found.get(pk) ?? []), ...newest.filter((row) => !found.has(row.pk))]
    .filter((row) => row.value !== null && !hasExpired(row, clock.now()) && (!exact || sameMetadata(row, options)))
    .slice(0, candidates);

  const depth = config.revisionsPerCandidate ?? 1;
  const revisions = depth > 1 ? await revisionsOf(store.db, pksOf(rows)) : [];
  return rows.map((row) => {
    versions.set(row.id, versions.get(row.id) ?? row.version);
    const past = revisions.filter((revision) => revision.memory_pk === row.pk && !hasExpired(revision, clock.now()));
    return {
      id: row.id,
      text: row.text,
      saidAt: row.said_at,
      similarity: nearest.find(({ pk }) => pk === row.pk)?.similarity,
      earlier: past
        .reverse()
        .slice(1, depth)
        .flatMap(({ value }) => (value === null ? [] : [JSON.parse(value)])),
    };
  });
}

/** There are none for events that arrive in the order said. */
export async function factsRetiredSince(
  { ref, scope }: JobRun,
  time: number,
  options: LearningJob,
  versions: Versions,
): Promise<RetiredFact[]> {
  const { store, clock } = ref.engine;
  const rows = (await retiredFacts(store.db, scope.pk, { since: time, now: clock.now(), limit: mostRetired })).filter(
    (row) => options.metadataMerge !== "exact" || sameMetadata(row, options),
  );
  const histories = groupBy(await revisionsOf(store.db, pksOf(rows)), (revision) => revision.memory_pk);
  return rows.flatMap((row) => {
    const last = histories.get(row.pk)?.findLast(({ value }) => value !== null);
    if (!last?.value || hasExpired(last, clock.now())) return [];
    versions.set(row.id, row.version);
    return { id: row.id, text: JSON.parse(last.value), retiredAt: row.said_at };
  });
}
