import { type ClaimedParts, partsOf } from "../../core/claim.ts";
import type { LearningJob } from "../../core/jobs.ts";
import { canonicalJson, present, sameJson } from "../../core/json.ts";
import { isAttribute } from "../../core/kinds.ts";
import { byPk, pksOf, unique } from "../../core/lists.ts";
import type { Rejection } from "../../core/memory.ts";
import type { Learned, Proposal } from "../../core/proposal.ts";
import { eventsByPk } from "../../store/events.ts";
import { type MemoryChange, memoriesByPk, memoryById } from "../../store/memories.ts";
import { addRejections } from "../../store/rejections.ts";
import {
  insertSources,
  type NewSource,
  type RevisionKey,
  revisionsFrom,
  revisionsOf,
  sourcesOf,
  updateRevision,
} from "../../store/revisions.ts";
import type { EventRecord, MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import { lastSaid } from "../events.ts";
import { expireMemories } from "../kinds/entity.ts";
import { type JobRun, Superseded } from "../queue/job-run.ts";
import { addClaim, isStored, type NewClaim, type Subject, UnfitClaim } from "../write/claims.ts";
import { refoldQuietly, withdrawClaims } from "../write/fold.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { PriorClaims } from "./prior-claims.ts";
import { Targets, type Versions } from "./targets.ts";

export interface CommitOptions extends LearningJob {
  /** The events that were learned. Claims that they gave before are not made twice. */
  events?: number[];
  versions?: Versions;
  /** When the claims were said, if not when the newest of their quotes was. */
  said?: Pick<EventRecord, "time" | "sequence">;
  /** Whether the model was asked about such a memory. A redo replaces no other. */
  asked?(memory: MemoryRecord): boolean;
}

/** What the proposals of one commit share. */
interface Commit {
  write: ScopeWrite;
  run: JobRun;
  options: CommitOptions;
  /** The events that are quoted. */
  events: Map<number, EventRecord>;
  priors: PriorClaims;
  targets: Targets;
  versions: Versions;
  /** The claims made so far, by what they say. */
  made: Map<string, { memory: MemoryRecord; revision: RevisionKey }>;
}

/** Stores a job's proposals as claims, and what was refused as rejections. Returns the memories that it changed. */
export async function commitLearned(write: ScopeWrite, run: JobRun, learned: Learned, options: CommitOptions = {}) {
  const cited = learned.proposals.flatMap((proposal) => proposal.quotes.map((quote) => quote.event));
  const events = byPk(await eventsByPk(withExpired(write), cited));
  if ([...events.values()].some((event) => hasExpired(event, write.now))) throw new Superseded();
  if (options.events) await dropExpiredFrom(write, options.events);
  const priors = await PriorClaims.read(write, options.events ?? [], options.again === "redo");
  const versions = new Map(options.versions);
  const commit: Commit = {
    write,
    run,
    options,
    events,
    priors,
    versions,
    targets: new Targets(write, options, versions),
    made: new Map(),
  };
  // A fact can borrow from one that an earlier proposal replaces, so all sources are read before any claim is made.
  const sourced = [];
  for (const proposal of learned.proposals) sourced.push({ proposal, sources: await sourcesFor(write, proposal) });

  const rejected = [...learned.rejected];
  const orReject = (proposal: Proposal, sources: NewSource[], factPk?: number) =>
    claim(commit, proposal, sources, factPk).catch((error) => {
      if (!(error instanceof UnfitClaim)) throw error;
      rejected.push(rejectionOf(proposal, events, error.message));
    });
  for (const { proposal, sources } of sourced) {
    const fact = await orReject(proposal, sources);
    if (fact) for (const attribute of attributeProposals(proposal)) await orReject(attribute, sources, fact.pk);
  }
  await withdrawClaims(
    write,
    priors.replaced(options.asked ?? (() => false)).map((prior) => prior.revision),
  );
  await addRejections(write, run.job.id, rejected);
  return [...commit.made.values()].map(({ memory }) => memory);
}

function attributeProposals({ attributes = [], op, quotes, context, prompt }: Proposal): Proposal[] {
  return (op === "set" ? attributes : []).map(({ entity, type, key, value }) => {
    return {
      target: { kind: "entity", name: entity, type, attribute: key },
      op,
      fragment: value,
      quotes,
      context,
      prompt,
    };
  });
}

/** Makes a proposal's claims, and returns the one that now says it. `factPk` is the claim that an attribute is a view of. */
async function claim(commit: Commit, proposal: Proposal, sources: NewSource[], factPk?: number) {
  const { write, run, options, events, priors, targets, versions, made } = commit;
  const newest = newestQuoted(proposal, events);
  const { time: saidAt, sequence } = options.said ?? newest;
  const quotedTurns = unique(proposal.quotes.map((quote) => events.get(quote.event)?.text ?? ""));
  let saying: RevisionKey | undefined;
  for await (const placed of targets.place(proposal, quotedTurns)) {
    const { subject, statement } = placed;
    const basisPk = isAttribute({ field: null, ...subject }) ? factPk : undefined;
    const identity = (pk: number) => canonicalJson([pk, newest.pk, statement.op, statement.fragment, basisPk]);
    if (isStored(subject)) {
      if ((versions.get(subject.id) ?? subject.version) !== subject.version) throw new Superseded();
      targets.landed(statement, subject);
      const repeated = priors.repeatedBy(placed, proposal.quotes);
      if (repeated) await addNewParts(commit, subject, repeated, statement, basisPk);
      saying = repeated ?? made.get(identity(subject.pk))?.revision;
    } else saying = undefined;
    if (saying || priors.covers(placed, proposal.quotes, basisPk !== undefined)) continue;

    const { labels, revisionTtl } = options;
    const newClaim: NewClaim = {
      ...{ ...statement, saidAt, sequence, labels, revisionTtl, context: proposal.context, jobId: run.job.id },
      author: { type: "model", model: run.model.id, prompt: proposal.prompt },
      // An attribute is a view of its own fact, and not of those that the fact borrowed from.
      sources: basisPk ? [...sources.filter((source) => !source.basisPk), { basisPk }] : sources,
      ofFact: basisPk !== undefined,
    };
    const claimed = await addClaim(write, subject, newClaim, detailsOf(subject, proposal, options));
    versions.delete(claimed.memory.id);
    made.set(identity(claimed.memory.pk), claimed);
    targets.landed(statement, claimed.memory);
    saying = claimed.revision;
  }
  return saying;
}

/** A claim that is made again stays as it is, but a redo gives it the parts that it now comes with. */
async function addNewParts(
  { write, options }: Commit,
  memory: MemoryRecord,
  prior: RevisionRecord,
  parts: ClaimedParts,
  basisPk?: number,
) {
  if (basisPk && !(await sourcesOf(write, [prior.pk])).some((source) => source.basisPk === basisPk)) {
    await insertSources(write, prior.pk, [{ basisPk }]);
    await updateRevision(write, prior.pk, { ofFact: true });
  } else if (options.again === "redo" && memory.kind === "fact" && !sameJson(partsOf(prior), partsOf(parts))) {
    const { happenedOn = null, endsOn = null, standing = null, cues = null } = parts;
    await updateRevision(write, prior.pk, { happenedOn, endsOn, standing, cues });
  } else return;
  await refoldQuietly(write, memory);
}

/** So that what these events gave before counts as expired whether or not the sweep has come by. */
async function dropExpiredFrom(write: ScopeWrite, eventPks: number[]): Promise<void> {
  const revisions = await revisionsFrom(write, "events", eventPks);
  const memories = await memoriesByPk(
    withExpired(write),
    revisions.map((revision) => revision.memoryPk),
  );
  await expireMemories(
    write,
    memories.filter((memory) => hasExpired(memory, write.now)),
  );
}

function newestQuoted({ quotes }: Proposal, events: Map<number, EventRecord>): EventRecord {
  const cited = quotes.flatMap((quote) => events.get(quote.event) ?? []);
  if (cited.length === 0 || cited.length < quotes.length) throw new UnfitClaim("It quotes no event of this scope.");
  return lastSaid(cited);
}

async function sourcesFor(write: ScopeWrite, { quotes, pointQuotes, inputs }: Proposal): Promise<NewSource[]> {
  const bases = [];
  for (const id of inputs?.memories ?? []) {
    const memory = await memoryById(withExpired(write), id);
    if (!memory) throw new Superseded();
    bases.push(...pksOf((await revisionsOf(write, [memory.pk])).filter((revision) => revision.holds)));
  }
  // The events behind a basis are linked directly too, since the basis itself may expire.
  const behind = (await sourcesOf(write, bases)).flatMap(({ eventPk }) => eventPk ?? []);
  return [
    ...(pointQuotes ?? [quotes]).flatMap((cited, index) =>
      cited.map(({ event, start, end }) => ({ eventPk: event, start, end, point: pointQuotes ? index : null })),
    ),
    ...unique([...(inputs?.events ?? []), ...behind]).map((eventPk) => ({ eventPk })),
    ...bases.map((basisPk) => ({ basisPk })),
  ];
}

function detailsOf(subject: Subject, { target }: Proposal, options: LearningJob): MemoryChange {
  const stored = isStored(subject) ? subject : undefined;
  const found = target.kind === "fact" ? ((options.verbatim ? options.topics : undefined) ?? target.topics) : undefined;
  const kept = options.metadataMerge === "overwrite" ? {} : stored?.metadata;
  return {
    topics: found && unique([...(stored?.topics ?? []), ...found]),
    metadata: options.metadata && { ...kept, ...options.metadata },
  };
}

function rejectionOf(
  { target, fragment = null, quotes: [quote] }: Proposal,
  events: Map<number, EventRecord>,
  reason: string,
): Rejection {
  const about = target.kind === "profile" ? `${target.schema}.${target.field}` : target.kind;
  return {
    target: about,
    fragment,
    reason,
    ...present({ quote: quote && events.get(quote.event)?.text.slice(quote.start, quote.end) }),
  };
}
