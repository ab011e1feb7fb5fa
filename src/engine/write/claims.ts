import { applyClaim, type Claim, fold, type Place, sameValue } from "../../core/claim.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { isAttribute, isInternal, type MemoryAddress, type MemoryKind } from "../../core/kinds.ts";
import type { RevisionOptions } from "../../core/learn-options.ts";
import type { Author } from "../../core/memory.ts";
import { storable } from "../../core/text.ts";
import type { Duration, ZonedTime } from "../../core/time.ts";
import {
  holderOfMemoryId,
  insertMemory,
  type MemoryChange,
  memoriesByPk,
  memoriesWhere,
} from "../../store/memories.ts";
import { insertRevision, type NewSource, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRecord, RevisionRecord } from "../../store/tables.ts";
import { hasExpired, type ScopeView, withExpired } from "../../store/view.ts";
import { dropExpired, type ExpiryOptions, expiryOf } from "./expiry.ts";
import { foldOnTop, isOnTop, refold } from "./fold.ts";
import { redacted } from "./redaction.ts";
import { nextSequence, refuseAhead, type ScopeWrite, stamp } from "./scope.ts";

export interface NewClaim extends Omit<Claim, "ordinal">, RevisionOptions {
  author: Author;
  context?: string;
  sources?: NewSource[];
  jobId?: string;
  ofFact?: boolean;
}

type NewMemory = Partial<MemoryAddress> & { kind: MemoryKind; id?: string };

/** What a claim is about: a stored memory, or what a new one is to be. */
export type Subject = MemoryRecord | NewMemory;

export const isStored = (subject: Subject): subject is MemoryRecord => "pk" in subject;

/** The claim's value would not fit its schema. Nothing was written. */
export class UnfitClaim extends IngatError {
  constructor(reason: string) {
    super("invalid_input", reason);
  }
}

/** The one way a memory's value changes: store a claim and fold again. `change` sets its other fields. */
export async function addClaim(write: ScopeWrite, subject: Subject, claim: NewClaim, change: MemoryChange = {}) {
  const onTop = isStored(subject)
    ? await isOnTop(write, subject, claim)
    : !claim.restores && !isAttribute({ field: null, ...subject });
  const before = isStored(subject) ? (subject.value ?? undefined) : undefined;
  const { there, after, isLatest } = await outcomeOf(write, subject, claim, onTop);
  if (subject.kind === "profile") checkFit(write, subject, claim, { before, there, after });

  const memory = isStored(subject) ? subject : await newMemory(write, subject);
  const revision = await insertRevision(write, newRevision(write, memory, claim), claim.sources ?? []);
  const isNewValue = after !== undefined && !claim.restores && !claim.restates && !sameValue(before, after);
  // A new value has its own expiry, and so has one that is stated again.
  const states = claim.op === "set" || claim.op === "add";
  const ownExpiry = isNewValue || (states && (isLatest || claim.author.type !== "model")) ? null : undefined;
  // An entity's name must last as long as its longest-lived attribute, so the sweep removes it instead.
  const given = change.expiresAt !== undefined || isInternal(memory);
  const expiresAt = given ? change.expiresAt : (expiryOf({}, write.now, bankTtl(write, subject, claim)) ?? ownExpiry);
  const changed = { archived: false, recalledAt: write.now, ...change, expiresAt };
  return {
    memory: await (onTop ? foldOnTop(write, memory, revision, changed) : refold(write, memory, changed)),
    revision,
  };
}

function bankTtl({ bank }: ScopeWrite, subject: Subject, { author }: NewClaim): Duration | undefined {
  const { learnedTtl, relearnedTtl, createdTtl, memoryTtl } = bank.config.retention;
  const [ifNew, ifStored] = author.type === "model" ? [learnedTtl, relearnedTtl] : [createdTtl];
  return (isStored(subject) ? ifStored : ifNew) ?? memoryTtl;
}

function newRevision({ now, bank }: ScopeWrite, memory: MemoryRecord, claim: NewClaim): Omit<RevisionRecord, "pk"> {
  const { op, saidAt, sequence, author, fragment = null, restores = null, labels = {}, jobId = null } = claim;
  const { restates = false, amends = false, forgets = false, ofFact = false } = claim;
  const { happenedOn = null, endsOn = null, standing = null, cues = null } = claim;
  return {
    ...{ op, saidAt, sequence, author, fragment, restores, labels, jobId },
    ...{ restates, amends, forgets, ofFact, happenedOn, endsOn, standing, cues },
    ...{ memoryPk: memory.pk, id: newId(), ordinal: memory.version, value: null, valueHash: null, holds: false },
    context: claim.context === undefined ? null : storable(claim.context),
    createdAt: now,
    expiresAt: expiryOf({ ttl: claim.revisionTtl }, now, bank.config.retention.revisionTtl) ?? null,
  };
}

/** The value `there` where the claim lands in the history, and `after` all that follows it. */
async function outcomeOf(view: ScopeView, subject: Subject, claim: NewClaim, onTop: boolean) {
  if (onTop || !isStored(subject)) {
    const value = applyClaim(isStored(subject) ? (subject.value ?? undefined) : undefined, claim);
    return { there: value, after: value, isLatest: true };
  }
  const added = { ...claim, ordinal: Number.MAX_SAFE_INTEGER };
  const { value, steps } = fold<Claim>([...(await revisionsOf(view, [subject.pk])), added]);
  return {
    there: steps.find((step) => step.claim === added)?.value,
    after: value,
    isLatest: steps.at(-1)?.claim === added,
  };
}

function checkFit(
  { bank }: ScopeWrite,
  subject: Subject,
  claim: NewClaim,
  values: Record<"before" | "there" | "after", Json | undefined>,
) {
  if (claim.op === "clear" && !claim.restores) return;
  const field = bank.profiles.get(subject.subject ?? "")?.fields.get(subject.field ?? "");
  if (!field) throw new UnfitClaim(`Profile "${subject.subject}" has no field "${subject.field}".`);
  const faultIn = (value: Json | undefined) => (value === undefined ? undefined : field.fault(value));
  // A claim that arrives late must fit where it lands, and must not spoil the present value either.
  const fault = faultIn(values.there) ?? (faultIn(values.before) ? undefined : faultIn(values.after));
  if (fault) throw new UnfitClaim(`The value does not fit profile "${subject.subject}": ${fault}.`);
}

export interface CallerOptions extends RevisionOptions, ExpiryOptions {
  /** When it was said. */
  time?: ZonedTime;
  /** The value that the caller read, or null for none. Another is a conflict. */
  expected?: Json;
  /** A scope that has been erased since the caller read it is a conflict. */
  existingScope?: boolean;
}

export function refuseChanged({ scope }: ScopeWrite, value: Json, { expected, existingScope }: CallerOptions): void {
  if (existingScope && scope.sequence === 0)
    throw new IngatError("conflict", "The scope has been erased since it was read.");
  if (expected !== undefined && !sameJson(expected, value))
    throw new IngatError("conflict", "It has changed since it was read.");
}

export type CallerStatement = Omit<Claim, keyof Place> & Partial<Pick<NewClaim, "context" | "author">>;

/** A claim that the caller makes directly. */
export async function addCallerClaim(
  write: ScopeWrite,
  subject: Subject,
  statement: CallerStatement,
  options: CallerOptions,
  change: MemoryChange = {},
): Promise<MemoryRecord> {
  refuseChanged(write, isStored(subject) ? subject.value : null, options);
  refuseAhead(write, options.time);
  if ([statement.fragment].flat().some((item) => typeof item === "string" && item.trim() === ""))
    throw new IngatError("invalid_input", `${subject.field ?? "The value"} is blank. To clear it, give null.`);
  const claim: NewClaim = {
    author: { type: "caller" },
    ...statement,
    // An edit takes effect even when a skewed clock dated the last claim in the future.
    saidAt: options.time?.ms ?? Math.max(stamp(write), isStored(subject) ? subject.saidAt : Number.NEGATIVE_INFINITY),
    sequence: await nextSequence(write),
    labels: await redacted(write.engine, options.labels),
    revisionTtl: options.revisionTtl,
  };
  return (await addClaim(write, subject, claim, { expiresAt: expiryOf(options, write.now), ...change })).memory;
}

/** Sets a profile's field or an entity's attribute for the caller. A null clears it. */
export async function setValueAt(write: ScopeWrite, address: MemoryAddress, value: Json, options: CallerOptions = {}) {
  const statement = value === null ? ({ op: "clear" } as const) : ({ op: "set", fragment: value } as const);
  await addCallerClaim(write, await subjectAt(write, address), statement, options);
}

/** An expired memory is dropped here, or a new claim would bring its old value back. */
export async function subjectAt(write: ScopeWrite, address: MemoryAddress): Promise<Subject> {
  const [memory] = await memoriesWhere(withExpired(write), address);
  if (memory && !hasExpired(memory, write.now)) return memory;
  if (memory) await dropExpired(write, [memory]);
  return address;
}

/** A memory with no claim yet. Give it one in the same transaction. */
export async function newMemory(write: ScopeWrite, what: NewMemory): Promise<MemoryRecord> {
  const { now } = write;
  if (what.id !== undefined) await freeExpiredId(write, what.id);
  const { kind, subject = null, field = null, id = newId() } = what;
  const memory = await insertMemory(write, {
    ...{ id, kind, subject, field, topics: [], metadata: {}, annotations: {}, archived: false },
    ...{ value: null, text: "", textHash: null, happenedOn: null, version: 0, historyFrom: null },
    ...{ endsOn: null, standing: false, cues: [], forgotten: false },
    ...{ saidAt: now, createdAt: now, updatedAt: now, recalledAt: now, expiresAt: null },
  });
  if (!memory) throw new IngatError("conflict", `The memory id "${id}" is taken.`);
  return memory;
}

/** An expired memory's id is free, swept or not. */
async function freeExpiredId(write: ScopeWrite, id: string): Promise<void> {
  const holder = await holderOfMemoryId(write.db, write.scope.bank, id);
  const scope = holder && hasExpired(holder, write.now) && (await lockScope(write.db, { pk: holder.scopePk }));
  if (scope) await dropExpired({ ...write, scope }, await memoriesByPk(withExpired({ ...write, scope }), [holder.pk]));
}
