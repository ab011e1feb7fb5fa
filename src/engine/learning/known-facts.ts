import type { LearningConfig } from "../../core/bank.ts";
import { partsOf } from "../../core/claim.ts";
import { isAttribute } from "../../core/kinds.ts";
import { byPk, groupBy, pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import type { FactAttribute } from "../../core/proposal.ts";
import type { KnownFact, RetiredFact } from "../../learn/input.ts";
import { attributeClaimsOf, factsBehind } from "../../store/attributes.ts";
import { memoriesByPk, newestMemories, retiredFacts } from "../../store/memories.ts";
import { readableRevisionsOf, revisionsByPk, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import type { ScopeView } from "../../store/view.ts";
import { entityMemories } from "../kinds/entity.ts";
import { Directory } from "../kinds/entity-directory.ts";
import type { JobRun } from "../queue/job-run.ts";
import { mayChange, type Versions } from "./targets.ts";

const mostRetired = 500;

/** The current facts that a text is most likely to change: by the entities that it names, by search, then the newest. */
export async function factsLike(
  run: JobRun<"learn">,
  { text, limit }: { text: string; limit: number },
  config: LearningConfig,
  versions: Versions,
) {
  const { view, options } = run;
  const count = options.metadataMerge === "exact" ? limit * 10 : limit;
  const directory = await Directory.read(view);
  const nearest = await run.ref.engine.index.factsLike(view.scope.pk, text, count);
  const related = (await factsAbout(view, directory, text)).slice(0, Math.ceil(limit / 3));
  // Without an embedder, "I joined X" shares no word with the "I work at Y" that it replaces.
  const newest = nearest.length < count ? await newestMemories(view, { kinds: ["fact"], limit: count }) : [];
  const ranked = unique([
    ...pksOf(nearest.slice(0, Math.ceil(limit / 3))),
    ...related,
    ...pksOf(nearest),
    ...pksOf(newest),
  ]);
  const found = byPk(await memoriesByPk(view, ranked));
  const facts = ranked
    .flatMap((pk) => found.get(pk) ?? [])
    .filter((fact) => fact.value !== null && mayChange(fact, options))
    .slice(0, limit);

  const depth = config.revisionsPerCandidate ?? 1;
  const revisions = depth > 1 ? await readableRevisionsOf(view, pksOf(facts)) : [];
  const attributes = await attributesByFact(view, directory, pksOf(facts));
  return facts.map((fact): KnownFact => {
    const { pk, id, text, saidAt } = fact;
    versions.set(id, versions.get(id) ?? fact.version);
    const past = revisions.filter((revision) => revision.memoryPk === pk).reverse();
    const earlier = past.slice(1, depth).flatMap(({ value }) => (value === null ? [] : String(value)));
    const similarity = nearest.find((hit) => hit.pk === pk)?.similarity;
    return { id, text, saidAt, earlier, similarity, ...partsOf(fact), attributes: attributes.get(pk) ?? [] };
  });
}

/** The facts behind the attributes of the entities that a text names, newest first. */
async function factsAbout(view: ScopeView, directory: Directory, text: string): Promise<number[]> {
  const members = directory.namedIn(text).flatMap((id) => directory.members(id));
  const attributes = (await entityMemories(view, members)).filter(isAttribute);
  return unique(pksOf(await factsBehind(view, pksOf(await revisionsOf(view, pksOf(attributes)))))).sort(
    (a, b) => b - a,
  );
}

async function attributesByFact(view: ScopeView, directory: Directory, factPks: number[]) {
  const claims = await attributeClaimsOf(view, factPks);
  const current = new Set((await factsBehind(view, pksOf(claims))).map(({ revisionPk }) => revisionPk));
  const memories = byPk(
    await memoriesByPk(
      view,
      claims.map(({ memoryPk }) => memoryPk),
    ),
  );
  const attributes = new Map<number, FactAttribute[]>();
  for (const { pk, factPk, memoryPk, fragment: value } of claims.sort((a, b) => a.pk - b.pk)) {
    const { subject, field: key } = memories.get(memoryPk) ?? {};
    if (!subject || !key || !current.has(pk)) continue;
    const entity = subject === selfEntity ? null : (directory.namesOf(subject)[0] ?? null);
    const others = (attributes.get(factPk) ?? []).filter((other) => other.entity !== entity || other.key !== key);
    attributes.set(factPk, [...others, { entity, key, value }]);
  }
  return attributes;
}

/** There are none for events that arrive in the order said. */
export async function factsRetiredSince({ view, options }: JobRun<"learn">, time: number, versions: Versions) {
  const facts = (await retiredFacts(view, time, mostRetired)).filter((fact) => mayChange(fact, options));
  const histories = groupBy(await readableRevisionsOf(view, pksOf(facts)), (revision) => revision.memoryPk);
  return facts.flatMap(({ pk, id, version, saidAt, forgotten }): RetiredFact[] => {
    const last = histories.get(pk)?.findLast(({ value }) => value !== null);
    if (last) versions.set(id, version);
    return last ? [{ id, text: String(last.value), retiredAt: saidAt, ...(forgotten && { forgotten }) }] : [];
  });
}

/** For a redo: the facts that these events retired, as they stood before. Unless the model sees them, it cannot again. */
export async function factsRetiredBy({ view }: JobRun<"learn">, eventPks: number[], versions: Versions) {
  const claims = await revisionsByPk(view, pksOf(await revisionsFrom(view, "events", eventPks)));
  const facts: KnownFact[] = [];
  for (const { pk, memoryPk } of claims.filter(({ op }) => op === "clear")) {
    const [fact] = await memoriesByPk(view, [memoryPk]);
    if (fact?.kind !== "fact" || fact.value !== null || facts.some(({ id }) => id === fact.id)) continue;
    const history = await readableRevisionsOf(view, [memoryPk]);
    const last = history.slice(0, pksOf(history).indexOf(pk) + 1).findLast(({ value }) => value !== null);
    if (!last) continue;
    versions.set(fact.id, fact.version);
    facts.push({ id: fact.id, text: String(last.value), saidAt: last.saidAt, earlier: [], similarity: undefined });
  }
  return facts;
}
