import { canonicalJson, present } from "../../core/json.ts";
import { pksOf, unique } from "../../core/lists.ts";
import type { Rejection } from "../../core/memory.ts";
import type { Learned, Proposal } from "../../core/proposal.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsByPk } from "../../store/events.ts";
import { type MemoryChange, memoriesByPk, memoryById } from "../../store/memories.ts";
import { addRejections } from "../../store/rejections.ts";
import { type NewSource, revisionsFrom, revisionsOf, sourceEventPks } from "../../store/revisions.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import { isReadable } from "../events.ts";
import { expireMemories } from "../lifecycle/expire.ts";
import { addClaim, type Subject, UnfitClaim } from "../memories/claims.ts";
import { withdrawClaims } from "../memories/withdraw.ts";
import { type JobRun, Superseded } from "../queue/job-run.ts";
import type { ScopeWrite } from "../scopes.ts";
import type { LearningJob } from "./enqueue.ts";
import { PriorClaims } from "./prior-claims.ts";
import { Targets } from "./targets.ts";

/** The version of each memory that the model was shown, by id. */
export type Versions = Map<string, number>;

export interface CommitOptions extends LearningJob {
  /** The events that were learned. Claims that they gave before are not made twice. */
  events?: number[];
  versions?: Versions;
  /** Whether the model was asked about such a memory. A redo replaces no other. */
  asked?(memory: MemoryRow): boolean;
}

/** Stores a job's proposals as claims, and what was refused as rejections. */
export async function commitLearned(
  write: ScopeWrite,
  run: JobRun,
  learned: Learned,
  options: CommitOptions = {},
): Promise<void> {
  const { tx, scope, now } = write;
  const quoted = await eventsByPk(
    tx,
    unique(learned.proposals.flatMap((proposal) => proposal.quotes.map((quote) => quote.event))),
  );
  const events = new Map(quoted.filter((event) => event.scope_pk === scope.pk).map((event) => [event.pk, event]));
  if (quoted.some((event) => !isReadable(event, now))) throw new Superseded();
  if (options.events) await dropExpiredFrom(write, options.events);
  const priors = await PriorClaims.read(write, options.events ?? [], options.again === "redo");
  const versions = new Map(options.versions);
  const targets = new Targets(write, options, versions);
  const made = new Set<string>();
  const rejected = [...learned.rejected];

  for (const proposal of learned.proposals) {
    try {
      const said = newestQuoted(proposal, events);
      const sources = await sourcesOf(write, proposal);
      const quotedTurns = unique(proposal.quotes.map((quote) => events.get(quote.event)?.text ?? ""));
      for await (const placed of targets.place(proposal, quotedTurns)) {
        const { subject, statement } = placed;
        if ("pk" in subject) {
          if ((versions.get(subject.id) ?? subject.version) !== subject.version) throw new Superseded();
          targets.landed(statement, subject);
        }
        const identity = (pk: number) => canonicalJson([pk, said.pk, statement.op, statement.fragment]);
        if (priors.covers(placed, proposal.quotes) || ("pk" in subject && made.has(identity(subject.pk)))) continue;
        const { labels, revisionTtl } = options;
        const author = { type: "model", model: run.model.id, prompt: proposal.prompt } as const;
        const claim = {
          ...statement,
          saidAt: said.time,
          sequence: said.sequence,
          context: proposal.context,
          author,
          sources,
          labels,
          revisionTtl,
          jobId: run.job.id,
        };
        const { memory } = await addClaim(write, subject, claim, detailsOf(subject, proposal, options));
        versions.delete(memory.id);
        made.add(identity(memory.pk));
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
  await addRejections(tx, scope.pk, run.job.id, rejected, now);
}

/** So that what these events gave before counts as expired whether or not the sweep has come by. */
async function dropExpiredFrom(write: ScopeWrite, eventPks: number[]): Promise<void> {
  const revisions = await revisionsFrom(write.tx, "event_pk", eventPks);
  const memories = await memoriesByPk(write.tx, unique(revisions.map((revision) => revision.memory_pk)));
  await expireMemories(
    write,
    memories.filter((memory) => hasExpired(memory, write.now)),
  );
}

function newestQuoted({ quotes }: Proposal, events: Map<number, EventRow>): EventRow {
  const cited = quotes.flatMap((quote) => events.get(quote.event) ?? []);
  if (cited.length === 0 || cited.length < quotes.length) throw new UnfitClaim("It quotes no event of this scope.");
  return cited.reduce((a, b) => ((b.time - a.time || b.sequence - a.sequence) > 0 ? b : a));
}

async function sourcesOf({ tx, scope }: ScopeWrite, { quotes, inputs }: Proposal): Promise<NewSource[]> {
  const bases = [];
  for (const id of inputs?.memories ?? []) {
    const memory = await memoryById(tx, scope.bank, id);
    if (memory?.scope_pk !== scope.pk) throw new Superseded();
    bases.push(...pksOf((await revisionsOf(tx, [memory.pk])).filter((row) => row.standing)));
  }
  // The events behind a basis are linked directly too, since the basis itself may expire.
  const seen = unique([...(inputs?.events ?? []), ...(await sourceEventPks(tx, bases))]);
  return [
    ...quotes.map(({ event, start, end }) => ({ event_pk: event, quote_start: start, quote_end: end })),
    ...seen.map((event_pk) => ({ event_pk })),
    ...bases.map((basis_pk) => ({ basis_pk })),
  ];
}

function detailsOf(subject: Subject, { target }: Proposal, options: LearningJob): MemoryChange {
  const stored = "pk" in subject ? subject : undefined;
  const found = target.kind === "fact" ? ((options.verbatim ? options.topics : undefined) ?? target.topics) : undefined;
  const topics = found && unique([...JSON.parse(stored?.topics ?? "[]"), ...found]);
  const kept = options.metadataMerge === "overwrite" ? {} : JSON.parse(stored?.metadata ?? "{}");
  return present({
    topics: JSON.stringify(topics),
    metadata: options.metadata && JSON.stringify({ ...kept, ...options.metadata }),
  });
}

function rejectionOf(
  { target, fragment = null, quotes: [quote] }: Proposal,
  events: Map<number, EventRow>,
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
