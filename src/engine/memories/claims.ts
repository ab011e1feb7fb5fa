import { type Claim, fold } from "../../core/claim.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { RevisionOptions } from "../../core/learn-options.ts";
import type { Author, MemoryKind } from "../../core/memory.ts";
import { isInternal, type Slot } from "../../core/slot.ts";
import { storable } from "../../core/text.ts";
import type { ZonedTime } from "../../core/time.ts";
import type { MemoryChange } from "../../store/memories.ts";
import { insertRevision, type NewSource, revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import { type ExpiryOptions, expiryOf } from "../expiry.ts";
import { redacted } from "../redaction.ts";
import { nextSequence, type ScopeWrite } from "../scopes.ts";
import { asClaim, refold } from "./refold.ts";
import { newMemory } from "./slots.ts";

export interface NewClaim extends Omit<Claim, "ordinal">, RevisionOptions {
  author: Author;
  context?: string;
  sources?: NewSource[];
  jobId?: string;
}

/** A stored memory, or what a new one is to be. */
export type Subject = MemoryRow | (Partial<Slot> & { kind: MemoryKind; id?: string });

export interface Claimed {
  memory: MemoryRow;
  revision: RevisionRow;
}

/** The claim's value would not fit its schema. Nothing was written. */
export class UnfitClaim extends IngatError {
  constructor(reason: string) {
    super("invalid_input", reason);
  }
}

/** The one way a memory's value changes: store a claim and fold again. `change` sets its other columns. */
export async function addClaim(
  write: ScopeWrite,
  subject: Subject,
  claim: NewClaim,
  change: MemoryChange = {},
): Promise<Claimed> {
  const { tx, now } = write;
  const { retention } = write.bank.config;
  const stored = "pk" in subject ? subject : undefined;
  if (subject.kind === "profile") await checkFit(write, subject, claim);
  const memory = stored ?? (await newMemory(write, subject as Exclude<Subject, MemoryRow>));
  const revision = await insertRevision(
    tx,
    {
      memory_pk: memory.pk,
      id: newId(),
      op: claim.op,
      fragment: JSON.stringify(claim.fragment) ?? null,
      restates: claim.restates ? 1 : 0,
      restores: JSON.stringify(claim.restores) ?? null,
      standing: 0,
      context: claim.context === undefined ? null : storable(claim.context),
      said_at: claim.saidAt,
      sequence: claim.sequence,
      ordinal: memory.version,
      happened_on: claim.happenedOn ?? null,
      author: JSON.stringify(claim.author),
      labels: JSON.stringify(claim.labels ?? {}),
      job_id: claim.jobId ?? null,
      created_at: now,
      expires_at: expiryOf({ ttl: claim.revisionTtl }, now, retention.revisionTtl) ?? null,
    },
    claim.sources ?? [],
  );
  const learned = claim.author.type === "model";
  const ttl =
    (learned ? (stored ? retention.relearnedTtl : retention.learnedTtl) : stored ? undefined : retention.createdTtl) ??
    retention.memoryTtl;
  // An entity's name must last as long as its longest-lived attribute, so the sweep removes it instead.
  const expires_at = change.expires_at !== undefined || isInternal(memory) ? change.expires_at : expiryOf({}, now, ttl);
  return { memory: await refold(write, memory, { archived: 0, recalled_at: now, ...change, expires_at }), revision };
}

async function checkFit({ tx, bank }: ScopeWrite, subject: Subject, claim: NewClaim): Promise<void> {
  if (claim.op === "clear" && !claim.restores) return;
  const field = bank.profiles.get(subject.subject ?? "")?.fields.get(subject.field ?? "");
  if (!field) throw new UnfitClaim(`Profile "${subject.subject}" has no field "${subject.field}".`);
  const earlier: Claim[] = "pk" in subject ? (await revisionsOf(tx, [subject.pk])).map(asClaim) : [];
  const added = { ...claim, ordinal: Number.MAX_SAFE_INTEGER };
  const before = fold(earlier).value;
  const after = fold([...earlier, added]);
  // A claim that arrives late must fit where it lands, and must not spoil the present value either.
  const results = [after.steps.find((step) => step.claim === added)?.value];
  if (before === undefined || !field.fault(before)) results.push(after.value);
  for (const value of results) {
    const fault = value === undefined ? undefined : field.fault(value);
    if (fault) throw new UnfitClaim(`The value does not fit profile "${subject.subject}": ${fault}.`);
  }
}

export interface CallerOptions extends RevisionOptions, ExpiryOptions {
  /** When it was said. */
  time?: ZonedTime;
}

type Statement = Pick<NewClaim, "op" | "fragment" | "restates" | "restores" | "happenedOn" | "context"> & {
  author?: Author;
};

/** A claim that the caller makes directly. */
export async function addCallerClaim(
  write: ScopeWrite,
  subject: Subject,
  statement: Statement,
  options: CallerOptions,
  change: MemoryChange = {},
): Promise<Claimed> {
  // An edit takes effect even when a skewed clock dated the last claim in the future.
  const saidAt = options.time?.ms ?? Math.max(write.now, "pk" in subject ? subject.said_at : write.now);
  const claim = {
    author: { type: "caller" } as Author,
    ...statement,
    saidAt,
    sequence: await nextSequence(write),
    labels: await redacted(write.engine, options.labels),
    revisionTtl: options.revisionTtl,
  };
  return addClaim(write, subject, claim, { expires_at: expiryOf(options, write.now), ...change });
}
