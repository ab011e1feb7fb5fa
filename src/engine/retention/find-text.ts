import type { LearningJob } from "../../core/jobs.ts";
import { isJsonObject, type Json, present } from "../../core/json.ts";
import { isAttribute, isInternal, kinds } from "../../core/kinds.ts";
import { groupBy, pksOf } from "../../core/lists.ts";
import { readCollections } from "../../store/collections.ts";
import { chunksOf, documentsAfter, findDocument } from "../../store/documents.ts";
import { eventPages, eventsByPk } from "../../store/events.ts";
import { itemsUnder } from "../../store/items.ts";
import { jobsAfter, updateJob } from "../../store/jobs.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { newestRejections } from "../../store/rejections.ts";
import { quotesOf, revisionsOf, updateRevision } from "../../store/revisions.ts";
import { saveSession, sessionsAfter } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import {
  chunkTable,
  documentTable,
  eventTable,
  itemTable,
  jobTable,
  type MemoryRecord,
  memoryTable,
  type RevisionRecord,
  rejectionTable,
  revisionTable,
  type ScopeRecord,
  sessionTable,
} from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import { isNames, refoldQuietly, saveMemory } from "../write/fold.ts";
import { clearJobTraces } from "../write/scope.ts";
import type { Selection } from "./plan.ts";
import type { TextMatcher } from "./text-matcher.ts";

const everything = 2 ** 31 - 1;

/** One scope's search for a text, and what it has found so far. */
interface Findings extends Required<Omit<Selection, "whole" | "undo">> {
  view: ScopeView;
  matcher: TextMatcher;
}

/** Each table's columns say which rows go whole, and which only lose the members that hold the text. */
export async function selectText(view: ScopeView, scope: ScopeRecord, matcher: TextMatcher): Promise<Selection> {
  const found: Findings = {
    view,
    matcher,
    scope,
    events: [],
    memories: [],
    revisions: [],
    sessions: [],
    values: [],
    edits: [],
  };
  for await (const page of eventPages(view)) {
    for (const { pk, scopePk, id } of page.filter((event) => matcher.isInRecord(eventTable, event)))
      found.events.push({ pk, scopePk, id });
  }
  await inMemories(found);
  for (const session of await sessionsAfter(view, 0, everything)) {
    const change = matcher.pruneRecord(sessionTable, session);
    if (matcher.isInRecord(sessionTable, session)) found.sessions.push(session.id);
    else if (change) found.edits.push((write) => saveSession(write, session.pk, change));
  }
  await inQueue(found);
  for await (const item of itemsUnder(view, [])) if (matcher.isInRecord(itemTable, item)) found.values.push(item.pk);
  return found;
}

async function inMemories(found: Findings): Promise<void> {
  const { view, matcher, edits } = found;
  const memories = await memoriesWhere(view, {});
  const histories = groupBy(await revisionsOf(view, pksOf(memories)), (revision) => revision.memoryPk);
  const statements: RevisionRecord[] = [];
  for (const memory of memories) {
    const history = histories.get(memory.pk) ?? [];
    const own = withoutOwnWords(memory);
    const named = matcher.isInRecord(memoryTable, own);
    if (named) found.memories.push(memory);
    const claims = named ? history : history.filter((each, index) => brings(matcher, memory, each, history[index - 1]));
    for (const claim of claims) found.revisions.push(claim);
    if (!kinds[memory.kind].fromSession) statements.push(...claims);

    const change = matcher.pruneRecord(memoryTable, own);
    if (change) edits.push((write) => saveMemory(write, memory, change));
    for (const revision of history) {
      const change = matcher.pruneRecord(revisionTable, revision);
      if (change) edits.push((write) => updateRevision(write, revision.pk, change));
    }
    if (matcher.isInValue(memory.cues)) edits.push((write) => refoldQuietly(write, memory));
  }
  await addParaphrased(found, statements);
}

/** Leaves out what Ingat or the bank's schema wrote, such as a profile's field or a procedure's outcomes. */
function withoutOwnWords(memory: MemoryRecord): MemoryRecord {
  const { kind, subject, field, annotations } = memory;
  return {
    ...memory,
    subject: kind === "summary" ? subject : null,
    field: isAttribute(memory) ? field : null,
    annotations: kinds[kind].fromSession ? {} : annotations,
  };
}

/** A value that only carries the text forward, as a rollback's does, loses it when the claims are folded again. */
function brings(
  matcher: TextMatcher,
  memory: MemoryRecord,
  revision: RevisionRecord,
  before?: RevisionRecord,
): boolean {
  if (revision.restores || (memory.kind === "entity" && isInternal(memory) && !isNames(memory))) return false;
  const words = (value: Json = null) =>
    memory.kind === "procedure" && isJsonObject(value) ? Object.values(value) : value;
  if (matcher.isInRecord(revisionTable, { ...revision, fragment: words(revision.fragment) })) return true;
  return matcher.isInValue(words(revision.value)) && !matcher.isInValue(words(before?.value));
}

/** A claim that puts its event in other words takes that event along, or it would be learned again. */
async function addParaphrased({ view, events }: Findings, claims: RevisionRecord[]): Promise<void> {
  const found = new Set(pksOf(events));
  const quotes = groupBy(await quotesOf(view, pksOf(claims)), (quote) => quote.revisionPk);
  const sources = [...quotes.values()]
    .map((cited) => cited.map((quote) => quote.eventPk))
    .filter((pks) => !pks.some((pk) => found.has(pk)));
  for (const { pk, scopePk, id } of await eventsByPk(view, sources.flat())) events.push({ pk, scopePk, id });
}

async function inQueue({ view, matcher, edits }: Findings): Promise<void> {
  const jobs = await jobsAfter(view, 0, everything);
  for (const job of jobs) {
    const { metadata, labels, topics } = job.options as LearningJob;
    const change = matcher.pruneRecord(jobTable, { options: present({ metadata, labels, topics }) });
    if (!change && !matcher.isInRecord(jobTable, job)) continue;
    edits.push((write) => updateJob(write, job.pk, { options: { ...job.options, ...change?.options }, batch: null }));
  }
  const rejections = await newestRejections(view.db, view.scope.bank, view.scope.pk);
  if (
    jobs.some((job) => matcher.isIn(job.error)) ||
    rejections.some((each) => matcher.isInRecord(rejectionTable, each))
  )
    edits.push(clearJobTraces);
}

/** The documents of a bank's collections that hold the text, as written or as split into passages. */
export async function documentsHolding(db: Db, bank: string, matcher: TextMatcher) {
  const found: { collection: string; id: string }[] = [];
  for (const { name, scopePk } of await readCollections(db, bank)) {
    for (const { id } of await documentsAfter(db, scopePk, "", everything)) {
      const document = await findDocument(db, scopePk, id);
      if (!document) continue;
      const holds =
        matcher.isInRecord(documentTable, document) ||
        (await chunksOf(db, document.pk)).some((chunk) => matcher.isInRecord(chunkTable, chunk));
      if (holds) found.push({ collection: name, id });
    }
  }
  return found;
}
