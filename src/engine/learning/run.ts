import { builtInTopics, type LearningConfig, learningFor } from "../../core/bank.ts";
import { fold } from "../../core/claim.ts";
import type { JsonObject } from "../../core/json.ts";
import { pksOf } from "../../core/lists.ts";
import type { Learned } from "../../core/proposal.ts";
import type { KnownFact, LearnInput } from "../../learn/input.ts";
import { hasExpired } from "../../store/conditions.ts";
import { newestEvents, turnsBefore } from "../../store/events.ts";
import { deleteJob, firstJobEvents, parkedEventPks, releaseJobEvents, updateJob } from "../../store/jobs.ts";
import { memoriesByPk, memoriesWhere, newestMemories } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { EventRow } from "../../store/tables.ts";
import { loadBank } from "../banks.ts";
import { entitiesIn } from "../entities/read.ts";
import { asSource } from "../events.ts";
import { asClaim } from "../memories/refold.ts";
import { schemasFor } from "../profiles.ts";
import type { JobRun } from "../queue/job-run.ts";
import { commitLearned, type Versions } from "./commit.ts";
import { type LearningJob, teaches } from "./enqueue.ts";
import { sameMetadata } from "./targets.ts";

const eventsPerStep = 30;
/** When more turns than this fail in a row, the model is at fault, and trying each alone would waste calls. */
const parkedAlone = 3;
const defaultOverlap = 4;
const candidates = 6;

/** Learns from a job's next few events, all of one session. */
export async function runLearning(run: JobRun): Promise<void> {
  const { job } = run;
  const { store, clock } = run.ref.engine;
  const { parkedInARow = 0, ...options }: LearningJob = JSON.parse(job.options);
  const next = await firstJobEvents(store.db, job.pk, eventsPerStep * 4);
  const batch = next.filter((event) => event.session === next[0]?.session).slice(0, eventsPerStep);
  // A reply that outgrew its limit, or a turn that a filter blocks, would fail again. So each retry reads less.
  const narrows = job.error_code === "bad_model_reply" || job.error_code === "model_refused";
  const taken = narrows ? batch.slice(0, Math.ceil(batch.length / 3 ** job.attempts)) : batch;
  run.taken = pksOf(parkedInARow < parkedAlone ? taken : batch);
  const events = taken
    .filter((event) => teaches(event, clock.now()))
    .sort((a, b) => a.time - b.time || a.sequence - b.sequence);

  const versions: Versions = new Map();
  const learned = await learnFrom(run, events, options, versions);
  await run.commit(async (write) => {
    await commitLearned(write, run, learned, { ...options, events: pksOf(events), versions });
    await updateJob(write.tx, job.pk, { attempts: 0, error: null, error_code: null, options: JSON.stringify(options) });
    await (taken.length > 0 ? releaseJobEvents(write.tx, pksOf(taken), job.pk) : deleteJob(write.tx, job.pk));
  });
}

async function learnFrom(run: JobRun, events: EventRow[], options: LearningJob, versions: Versions): Promise<Learned> {
  const [first] = events;
  if (!first) return { proposals: [], rejected: [] };
  const { ref } = run;
  const bank = await loadBank(ref);
  const config = narrowed(learningFor(bank.config, ref.scope), options);
  const profiles: LearnInput["profiles"] = [];
  for (const schema of schemasFor(bank, ref.scope)) {
    profiles.push({ schema, values: await valuesBefore(run, schema.id, first, versions) });
  }
  // It brings date parsers and stemmers that a process which never learns has no use for.
  const { learn } = await import("../../learn/index.ts");
  return learn({
    model: run.model,
    events: events.map(asSource),
    earlier: (await earlierTurns(run, first, options.overlap ?? (options.verbatim ? 0 : defaultOverlap))).map(asSource),
    profiles,
    config,
    consolidate: options.consolidate ?? true,
    verbatim: options.verbatim ?? false,
    known: {
      factsLike: (text) => factsLike(run, text, options, config, versions),
      entitiesIn: (text) => entitiesIn(ref, text),
    },
    signal: ref.signal,
  });
}

function narrowed(config: LearningConfig, { again, topics: wanted, verbatim }: LearningJob): LearningConfig {
  if (again === "fill") return { ...config, facts: false, entities: false };
  if (!wanted || verbatim) return config;
  const topics = (config.topics ?? builtInTopics).filter((topic) =>
    wanted.includes(typeof topic === "string" ? topic : topic.name),
  );
  return { ...config, topics, facts: topics.length > 0 && config.facts };
}

/** A late event is judged against the profile as it stood when the event was said. */
async function valuesBefore(
  { ref, scope }: JobRun,
  schema: string,
  event: EventRow,
  versions: Versions,
): Promise<JsonObject> {
  const { store, clock } = ref.engine;
  const values: JsonObject = {};
  for (const row of await memoriesWhere(store.db, scope.pk, { kind: "profile", subject: schema })) {
    if (hasExpired(row, clock.now())) continue;
    versions.set(row.id, row.version);
    const claims = row.said_at < event.time ? undefined : (await revisionsOf(store.db, [row.pk])).map(asClaim);
    const earlier = claims?.filter((claim) => (claim.saidAt - event.time || claim.sequence - event.sequence) < 0);
    const value = earlier ? fold(earlier).value : (JSON.parse(row.value ?? "null") ?? undefined);
    if (value !== undefined) values[row.field ?? ""] = value;
  }
  return values;
}

async function earlierTurns({ ref, scope }: JobRun, first: EventRow, count: number): Promise<EventRow[]> {
  const { store, clock } = ref.engine;
  if (count === 0) return [];
  const turns =
    first.session === null
      ? await newestEvents(store.db, scope.pk, clock.now(), { state: "active", before: first, limit: count })
      : await turnsBefore(store.db, scope.pk, first.session, first.position ?? 0, count);
  // A turn that the model could not take would sink its neighbours too.
  const parked = await parkedEventPks(store.db, pksOf(turns));
  return turns
    .filter((turn) => turn.session === first.session && teaches(turn, clock.now()) && !parked.includes(turn.pk))
    .reverse();
}

async function factsLike(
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
