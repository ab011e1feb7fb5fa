import { builtInTopics, type LearningConfig, learningFor } from "../../core/bank.ts";
import { fold, type Place } from "../../core/claim.ts";
import type { LearningJob } from "../../core/jobs.ts";
import type { JsonObject } from "../../core/json.ts";
import { byPk, pksOf } from "../../core/lists.ts";
import type { ProfileSchema } from "../../core/profile-schema.ts";
import type { LearnInput } from "../../learn/input.ts";
import { eventsByPk, newestEvents } from "../../store/events.ts";
import { deleteJob, jobEvents, jobsOfEvents, releaseJobEvents, updateJob } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { lastRevisions, revisionsOf } from "../../store/revisions.ts";
import { turnsOf } from "../../store/sessions.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import { loadBank } from "../banks.ts";
import { asSource, inOrderSaid } from "../events.ts";
import { entitiesIn } from "../kinds/entity.ts";
import { schemasFor } from "../kinds/profile.ts";
import type { JobRun } from "../queue/job-run.ts";
import { teaches } from "../write/jobs.ts";
import { commitLearned } from "./commit.ts";
import { factsLike, factsRetiredBy, factsRetiredSince } from "./known-facts.ts";
import type { Versions } from "./targets.ts";

const eventsPerStep = 30;
/** When more turns than this fail in a row, the model is at fault, and trying each alone would waste calls. */
const parkedAlone = 3;
const defaultOverlap = 4;

/** What the model is asked to learn. */
interface Brief {
  config: LearningConfig;
  schemas: ProfileSchema[];
}

/** One pass of learning, over a job's next few events. */
export async function runLearning(run: JobRun<"learn">): Promise<void> {
  const { job, ref, model } = run;
  const { parkedInARow, ...options } = run.options;

  // Read: the events, and what is known. No transaction is open until the commit.
  const taken = await takeEvents(run);
  const events = taken.filter((event) => teaches(event) && !hasExpired(event, run.view.now)).sort(inOrderSaid);
  const bank = await loadBank(ref);
  const brief = {
    config: narrowed(learningFor(bank.config, ref.scope), options),
    schemas: schemasFor(bank, ref.scope),
  };
  const versions: Versions = new Map();
  const input = events[0] && (await readKnown(run, events[0], pksOf(events), brief, versions));

  // Propose and check: the model makes claims, and only those that their quotes support come back.
  // The import waits until now, since it brings date parsers and stemmers.
  const { learn } = await import("../../learn/index.ts");
  const learned = input
    ? await learn({ ...input, model, events: events.map(asSource), signal: ref.signal })
    : { proposals: [], rejected: [] };

  // Commit: store the claims, unless something that was read has changed meanwhile.
  await run.commit(async (write) => {
    const asked = (memory: MemoryRecord) => isAskedAbout(memory, brief);
    await commitLearned(write, run, learned, { ...options, events: pksOf(events), versions, asked });
    await updateJob(write, job.pk, { attempts: 0, error: null, errorCode: null, options });
    await (taken.length > 0 ? releaseJobEvents(write, pksOf(taken), job.pk) : deleteJob(write, job.pk));
  });
}

/** The job's next few events, all of one session. */
async function takeEvents(run: JobRun<"learn">): Promise<EventRecord[]> {
  const { job } = run;
  const next = await jobEvents(withExpired(run.view), job.pk, eventsPerStep * 4);
  const batch = next.filter((event) => event.session === next[0]?.session).slice(0, eventsPerStep);
  // A prompt or a reply that outgrew its limit, or a turn that a filter blocks, would fail again. So each retry reads less.
  const narrows = ["bad_model_reply", "model_refused", "too_large"].includes(job.errorCode ?? "");
  const taken = narrows ? batch.slice(0, Math.ceil(batch.length / 3 ** job.attempts)) : batch;
  run.taken = pksOf((run.options.parkedInARow ?? 0) < parkedAlone ? taken : batch);
  return taken;
}

async function readKnown(
  run: JobRun<"learn">,
  first: EventRecord,
  eventPks: number[],
  { config, schemas }: Brief,
  versions: Versions,
): Promise<Omit<LearnInput, "model" | "events">> {
  const { view, options } = run;
  const { consolidate = true, verbatim = false, overlap = verbatim ? 0 : defaultOverlap } = options;
  const retiredHere = options.again === "redo" ? await factsRetiredBy(run, eventPks, versions) : [];
  const profiles = [];
  for (const schema of schemas) profiles.push({ schema, values: await valuesBefore(view, schema, first, versions) });
  return {
    ...{ profiles, config, consolidate, verbatim },
    earlier: (await earlierTurns(view, first, overlap)).map(asSource),
    known: {
      factsLike: async (text, limit) =>
        [...retiredHere, ...(await factsLike(run, { text, limit }, config, versions))].slice(0, limit),
      turnsLike: (text, limit) => turnsLike(run, text, limit),
      retired: await factsRetiredSince(run, first.time, versions),
      entitiesIn: (text) => entitiesIn(run.ref, text),
    },
  };
}

function isAskedAbout({ kind, subject, field }: MemoryRecord, { config, schemas }: Brief): boolean {
  const { facts = true, entities = facts } = config;
  if (kind !== "profile") return kind === "fact" ? facts : entities;
  return schemas.find(({ id }) => id === subject)?.fields.get(field ?? "")?.readOnly === false;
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
async function valuesBefore(view: ScopeView, schema: ProfileSchema, event: EventRecord, versions: Versions) {
  const values: JsonObject = {};
  for (const memory of await memoriesWhere(view, { kind: "profile", subject: schema.id })) {
    versions.set(memory.id, memory.version);
    const isEarlier = (claim: Place) => (claim.saidAt - event.time || claim.sequence - event.sequence) < 0;
    const inOrder = memory.saidAt < event.time || (await lastRevisions(view, memory.pk, 1)).every(isEarlier);
    const earlier = inOrder ? undefined : (await revisionsOf(view, [memory.pk])).filter(isEarlier);
    const value = earlier ? (fold(earlier).value ?? null) : memory.value;
    const field = schema.fields.get(memory.field ?? "");
    if (value !== null && field && !field.fault(value)) values[field.name] = value;
  }
  return values;
}

async function earlierTurns(view: ScopeView, first: EventRecord, limit: number): Promise<EventRecord[]> {
  const turns =
    first.session === null
      ? await newestEvents(view, { state: "active", before: first, limit })
      : await turnsOf(view, first.session, { before: first.position ?? 0, newestFirst: true, limit });
  // A turn that the model could not take would sink its neighbours too.
  const parked = (await jobsOfEvents(view, pksOf(turns))).flatMap((job) => (job.parked ? job.eventPks : []));
  return turns.filter((turn) => turn.session === first.session && teaches(turn) && !parked.includes(turn.pk)).reverse();
}

async function turnsLike({ view, ref }: JobRun<"learn">, text: string, count: number) {
  const { index } = ref.engine;
  const query = { text, vector: await index.embedQuery(text), count, archived: true };
  const nearest = pksOf(await index.rank({ ...query, scopes: [view.scope.pk], filter: { kinds: ["event"] } }));
  const turns = byPk((await eventsByPk(view, nearest)).filter(teaches));
  return nearest.flatMap((pk) => turns.get(pk) ?? []).map(asSource);
}
