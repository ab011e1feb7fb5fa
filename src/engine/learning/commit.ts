import type { LearningJob } from "../../core/jobs.ts";
import { canonicalJson, present } from "../../core/json.ts";
import { byPk, pksOf, unique } from "../../core/lists.ts";
import type { Rejection } from "../../core/memory.ts";
import type { Learned, Proposal } from "../../core/proposal.ts";
import { eventsByPk } from "../../store/events.ts";
import { type MemoryChange, memoriesByPk, memoryById } from "../../store/memories.ts";
import { addRejections } from "../../store/rejections.ts";
import { type NewSource, revisionsFrom, revisionsOf, sourcesOf } from "../../store/revisions.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import { lastSaid } from "../events.ts";
import { expireMemories } from "../kinds/entity.ts";
import { type JobRun, Superseded } from "../queue/job-run.ts";
import { addClaim, isStored, type Subject, UnfitClaim } from "../write/claims.ts";
import { withdrawClaims } from "../write/fold.ts";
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

/** Stores a job's proposals as claims, and what was refused as rejections. Returns the memories that it changed. */
export async function commitLearned(
  write: ScopeWrite,
  run: JobRun,
  learned: Learned,
  options: CommitOptions = {},
): Promise<MemoryRecord[]> {
  const cited = learned.proposals.flatMap((proposal) => proposal.quotes.map((quote) => quote.event));
  const events = byPk(await eventsByPk(withExpired(write), cited));
  if ([...events.values()].some((event) => hasExpired(event, write.now))) throw new Superseded();
  if (options.events) await dropExpiredFrom(write, options.events);
  const priors = await PriorClaims.read(write, options.events ?? [], options.again === "redo");
  const versions = new Map(options.versions);
  const targets = new Targets(write, options, versions);
  const made = new Map<string, MemoryRecord>();
  const rejected = [...learned.rejected];

  for (const proposal of learned.proposals) {
    try {
      const said = newestQuoted(proposal, events);
      const sources = await sourcesFor(write, proposal);
      const quotedTurns = unique(proposal.quotes.map((quote) => events.get(quote.event)?.text ?? ""));
      for await (const placed of targets.place(proposal, quotedTurns)) {
        const { subject, statement } = placed;
        if (isStored(subject)) {
          if ((versions.get(subject.id) ?? subject.version) !== subject.version) throw new Superseded();
          targets.landed(statement, subject);
        }
        const identity = (pk: number) => canonicalJson([pk, said.pk, statement.op, statement.fragment]);
        if (priors.covers(placed, proposal.quotes) || (isStored(subject) && made.has(identity(subject.pk)))) continue;
        const { labels, revisionTtl } = options;
        const author = { type: "model", model: run.model.id, prompt: proposal.prompt } as const;
        const claim = {
          ...statement,
          saidAt: (options.said ?? said).time,
          sequence: (options.said ?? said).sequence,
          context: proposal.context,
          author,
          sources,
          labels,
          revisionTtl,
          jobId: run.job.id,
        };
        const { memory } = await addClaim(write, subject, claim, detailsOf(subject, proposal, options));
        versions.delete(memory.id);
        made.set(identity(memory.pk), memory);
        targets.landed(statement, memory);
      }
    } catch (error) {
      if (!(error instanceof UnfitClaim)) throw error;
      rejected.push(rejectionOf(proposal, events, error.message));
    }
  }
  await withdrawClaims(
    write,
    priors.replaced(options.asked ?? (() => false)).map((prior) => prior.revision),
  );
  await addRejections(write, run.job.id, rejected);
  return [...made.values()];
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

async function sourcesFor(write: ScopeWrite, { quotes, inputs }: Proposal): Promise<NewSource[]> {
  const bases = [];
  for (const id of inputs?.memories ?? []) {
    const memory = await memoryById(withExpired(write), id);
    if (!memory) throw new Superseded();
    bases.push(...pksOf((await revisionsOf(write, [memory.pk])).filter((revision) => revision.holds)));
  }
  // The events behind a basis are linked directly too, since the basis itself may expire.
  const behind = (await sourcesOf(write, bases)).flatMap(({ eventPk }) => eventPk ?? []);
  return [
    ...quotes.map(({ event, start, end }) => ({ eventPk: event, start, end })),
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
