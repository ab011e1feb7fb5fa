import { type Claim, fold, type Place } from "../../core/claim.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Json } from "../../core/json.ts";
import { isInternal, type MemoryAddress, type MemoryKind } from "../../core/kinds.ts";
import type { RevisionOptions } from "../../core/learn-options.ts";
import type { Author } from "../../core/memory.ts";
import { storable } from "../../core/text.ts";
import type { ZonedTime } from "../../core/time.ts";
import {
  holderOfMemoryId,
  insertMemory,
  type MemoryChange,
  memoriesByPk,
  memoriesWhere,
} from "../../store/memories.ts";
import { insertRevision, type NewSource, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import { dropExpired, type ExpiryOptions, expiryOf } from "./expiry.ts";
import { refold } from "./fold.ts";
import { redacted } from "./redaction.ts";
import { nextSequence, type ScopeWrite } from "./scope.ts";

export interface NewClaim extends Omit<Claim, "ordinal">, RevisionOptions {
  author: Author;
  context?: string;
  sources?: NewSource[];
  jobId?: string;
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
  const { now } = write;
  const { retention } = write.bank.config;
  if (subject.kind === "profile") await checkFit(write, subject, claim);
  const memory = isStored(subject) ? subject : await newMemory(write, subject);
  const { op, saidAt, sequence, author, sources = [] } = claim;
  const { fragment = null, restates = false, restores = null, happenedOn = null, labels = {}, jobId = null } = claim;
  const revision = await insertRevision(
    write,
    {
      ...{ op, fragment, restates, restores, happenedOn, saidAt, sequence, author, labels, jobId },
      memoryPk: memory.pk,
      id: newId(),
      value: null,
      holds: false,
      context: claim.context === undefined ? null : storable(claim.context),
      ordinal: memory.version,
      createdAt: now,
      expiresAt: expiryOf({ ttl: claim.revisionTtl }, now, retention.revisionTtl) ?? null,
    },
    sources,
  );
  const [ifNew, ifStored] =
    author.type === "model" ? [retention.learnedTtl, retention.relearnedTtl] : [retention.createdTtl];
  const ttl = (isStored(subject) ? ifStored : ifNew) ?? retention.memoryTtl;
  // An entity's name must last as long as its longest-lived attribute, so the sweep removes it instead.
  const expiresAt = change.expiresAt !== undefined || isInternal(memory) ? change.expiresAt : expiryOf({}, now, ttl);
  return { memory: await refold(write, memory, { archived: false, recalledAt: now, ...change, expiresAt }), revision };
}

async function checkFit(write: ScopeWrite, subject: Subject, claim: NewClaim): Promise<void> {
  if (claim.op === "clear" && !claim.restores) return;
  const field = write.bank.profiles.get(subject.subject ?? "")?.fields.get(subject.field ?? "");
  if (!field) throw new UnfitClaim(`Profile "${subject.subject}" has no field "${subject.field}".`);
  const earlier: Claim[] = isStored(subject) ? await revisionsOf(write, [subject.pk]) : [];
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

export type CallerStatement = Omit<Claim, keyof Place> & Partial<Pick<NewClaim, "context" | "author">>;

/** A claim that the caller makes directly. */
export async function addCallerClaim(
  write: ScopeWrite,
  subject: Subject,
  statement: CallerStatement,
  options: CallerOptions,
  change: MemoryChange = {},
): Promise<MemoryRecord> {
  const claim: NewClaim = {
    author: { type: "caller" },
    ...statement,
    // An edit takes effect even when a skewed clock dated the last claim in the future.
    saidAt: options.time?.ms ?? Math.max(write.now, isStored(subject) ? subject.saidAt : write.now),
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
