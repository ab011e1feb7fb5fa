import { builtInTopics, type LearningConfig, learningFor } from "../../core/bank.ts";
import { fold } from "../../core/claim.ts";
import type { JsonObject } from "../../core/json.ts";
import { pksOf } from "../../core/lists.ts";
import type { ProfileSchema } from "../../core/profile-schema.ts";
import type { Learned } from "../../core/proposal.ts";
import type { LearnInput } from "../../learn/input.ts";
import { hasExpired } from "../../store/conditions.ts";
import { newestEvents, turnsBefore } from "../../store/events.ts";
import { deleteJob, firstJobEvents, parkedEventPks, releaseJobEvents, updateJob } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import { loadBank } from "../banks.ts";
import { entitiesIn } from "../entities/read.ts";
import { asSource } from "../events.ts";
import { asClaim } from "../memories/refold.ts";
import { schemasFor } from "../profiles.ts";
import type { JobRun } from "../queue/job-run.ts";
import { commitLearned, type Versions } from "./commit.ts";
import { type LearningJob, teaches } from "./enqueue.ts";
import { factsLike, factsRetiredSince } from "./known-facts.ts";

const eventsPerStep = 30;
/** When more turns than this fail in a row, the model is at fault, and trying each alone would waste calls. */
const parkedAlone = 3;
const defaultOverlap = 4;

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
  const bank = await loadBank(run.ref);
  const brief = {
    config: narrowed(learningFor(bank.config, run.ref.scope), options),
    schemas: schemasFor(bank, run.ref.scope),
  };
  const learned = await learnFrom(run, events, options, brief, versions);
  const asked = (memory: MemoryRow) => isAskedAbout(memory, brief);
  await run.commit(async (write) => {
    await commitLearned(write, run, learned, { ...options, events: pksOf(events), versions, asked });
    await updateJob(write.tx, job.pk, { attempts: 0, error: null, error_code: null, options: JSON.stringify(options) });
    await (taken.length > 0 ? releaseJobEvents(write.tx, pksOf(taken), job.pk) : deleteJob(write.tx, job.pk));
  });
}

/** What the model is asked to learn. */
interface Brief {
  config: LearningConfig;
  schemas: ProfileSchema[];
}

function isAskedAbout({ kind, subject, field }: MemoryRow, { config, schemas }: Brief): boolean {
  const { facts = true, entities = facts } = config;
  if (kind !== "profile") return kind === "fact" ? facts : entities;
  return schemas.find(({ id }) => id === subject)?.fields.get(field ?? "")?.readOnly === false;
}

async function learnFrom(
  run: JobRun,
  events: EventRow[],
  options: LearningJob,
  { config, schemas }: Brief,
  versions: Versions,
): Promise<Learned> {
  const [first] = events;
  if (!first) return { proposals: [], rejected: [] };
  const { ref } = run;
  const profiles: LearnInput["profiles"] = [];
  for (const schema of schemas) {
    profiles.push({ schema, values: await valuesBefore(run, schema, first, versions) });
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
      retired: await factsRetiredSince(run, first.time, options, versions),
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
  schema: ProfileSchema,
  event: EventRow,
  versions: Versions,
): Promise<JsonObject> {
  const { store, clock } = ref.engine;
  const values: JsonObject = {};
  for (const row of await memoriesWhere(store.db, scope.pk, { kind: "profile", subject: schema.id })) {
    if (hasExpired(row, clock.now())) continue;
    versions.set(row.id, row.version);
    const claims = row.said_at < event.time ? undefined : (await revisionsOf(store.db, [row.pk])).map(asClaim);
    const earlier = claims?.filter((claim) => (claim.saidAt - event.time || claim.sequence - event.sequence) < 0);
    const value = earlier ? fold(earlier).value : (JSON.parse(row.value ?? "null") ?? undefined);
    const field = schema.fields.get(row.field ?? "");
    if (value !== undefined && field && !field.fault(value)) values[field.name] = value;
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
