import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { groupBy, pksOf } from "../../core/lists.ts";
import { entityFields, isInternal } from "../../core/slot.ts";
import { type EventKey, eventPages, eventsByPk } from "../../store/events.ts";
import { listJobs, updateJob } from "../../store/jobs.ts";
import { readCollections } from "../../store/knowledge/collections.ts";
import { chunksOf, documentsAfter, findDocument } from "../../store/knowledge/documents.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { newestRejections } from "../../store/rejections.ts";
import { quotesOf, revisionsOf, updateRevision } from "../../store/revisions.ts";
import { allSessions, saveSession } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { EventRow, MemoryRow, RevisionRow, ScopeRow } from "../../store/tables.ts";
import { itemsUnder } from "../../store/values/items.ts";
import { dropEchoes } from "../lifecycle/expire.ts";
import { saveMemory } from "../memories/refold.ts";
import { isDigest } from "./erase.ts";
import type { Needle } from "./needle.ts";
import type { Selection } from "./plan.ts";

const everything = 2 ** 31 - 1;

/** One scope's search for a text, and what it has found so far. */
interface Hunt extends Required<Omit<Selection, "whole">> {
  tx: Db;
  needle: Needle;
}

/** Events, claims and values that hold the text go whole. Metadata and state lose only the members that hold it. */
export async function selectText(tx: Db, scope: ScopeRow, needle: Needle): Promise<Selection> {
  const found = { scope, events: [], memories: [], revisions: [], sessions: [], values: [], edits: [] };
  const hunt: Hunt = { ...found, tx, needle };
  await inEvents(hunt);
  await inMemories(hunt);
  await inSessions(hunt);
  await inQueue(hunt);
  for await (const item of itemsUnder(tx, { scopePk: scope.pk, prefix: [], now: Number.MIN_SAFE_INTEGER })) {
    if (
      needle.isInId(item.key) ||
      needle.isIn(item.text) ||
      needle.isInJson(item.value) ||
      needle.isInJson(item.namespace)
    )
      hunt.values.push(item.pk);
  }
  return found;
}

const keyOf = ({ pk, scope_pk, id }: EventRow): EventKey => ({ pk, scope_pk, id });

async function inEvents({ tx, scope, needle, events }: Hunt): Promise<void> {
  const holds = (event: EventRow) =>
    needle.isIn(event.text) ||
    needle.isIn(event.speaker) ||
    needle.isInJson(event.payload) ||
    needle.isInJson(event.metadata) ||
    needle.isInId(event.id) ||
    needle.isInId(event.session);
  for await (const page of eventPages(tx, scope.pk)) events.push(...page.filter(holds).map(keyOf));
}

/** The columns of a row that hold the text, without it. Undefined when none does. */
function pruned<Column extends string>(needle: Needle, row: Record<Column, string>, columns: Column[]) {
  const holding = columns.filter((column) => needle.isInJson(row[column]));
  if (holding.length === 0) return undefined;
  return Object.fromEntries(holding.map((column) => [column, needle.prune(row[column])])) as Partial<
    Record<Column, string>
  >;
}

async function inMemories(hunt: Hunt): Promise<void> {
  const { tx, scope, needle, edits } = hunt;
  const memories = await memoriesWhere(tx, scope.pk, {});
  const histories = groupBy(await revisionsOf(tx, pksOf(memories)), (row) => row.memory_pk);
  const statements: RevisionRow[] = [];
  for (const memory of memories) {
    const history = histories.get(memory.pk) ?? [];
    const named = isInName(needle, memory);
    if (named) hunt.memories.push(memory);
    const claims = named ? history : history.filter((row, index) => brings(needle, memory, row, history[index - 1]));
    for (const claim of claims) hunt.revisions.push(claim);
    if (!isDigest(memory)) statements.push(...claims);

    const change = pruned(needle, memory, [
      "metadata",
      "topics",
      ...(isDigest(memory) ? [] : ["annotations" as const]),
    ]);
    if (change) edits.push((write) => saveMemory(write, memory, change));
    for (const row of history) {
      const change = { ...pruned(needle, row, ["labels"]), ...(needle.isIn(row.context) && { context: null }) };
      if (Object.keys(change).length > 0) edits.push(({ tx }) => updateRevision(tx, row.pk, change));
    }
  }
  await addParaphrased(hunt, statements);
}

/** A profile's field is named by its schema, which is the bank's. */
function isInName(needle: Needle, memory: MemoryRow): boolean {
  if (needle.isInId(memory.id)) return true;
  if (memory.kind === "summary") return needle.isInId(memory.subject);
  return memory.kind === "entity" && !isInternal(memory) && needle.isIn(memory.field);
}

/** A value that only carries the text forward, as a rollback's does, loses it when the claims are folded again. */
function brings(needle: Needle, memory: MemoryRow, row: RevisionRow, before: RevisionRow | undefined): boolean {
  if (row.restores !== null) return false;
  if (memory.kind === "entity" && isInternal(memory) && memory.field !== entityFields.names) return false;
  const isIn = (json: string | null) => {
    const value = JSON.parse(json ?? "null");
    return needle.isInValue(memory.kind === "procedure" && isJsonObject(value) ? Object.values(value) : value);
  };
  return isIn(row.fragment) || row.happened_on === needle.text || (isIn(row.value) && !isIn(before?.value ?? null));
}

/** A claim that puts its event in other words takes that event along, or it would be learned again. */
async function addParaphrased({ tx, events }: Hunt, claims: RevisionRow[]): Promise<void> {
  const found = new Set(pksOf(events));
  const quotes = groupBy(await quotesOf(tx, pksOf(claims)), (quote) => quote.revision_pk);
  const sources = [...quotes.values()]
    .map((cited) => cited.map((quote) => quote.event_pk))
    .filter((pks) => !pks.some((pk) => found.has(pk)));
  for (const event of await eventsByPk(tx, [...new Set(sources.flat())])) events.push(keyOf(event));
}

async function inSessions({ tx, scope, needle, sessions, edits }: Hunt): Promise<void> {
  for (const session of await allSessions(tx, scope.pk)) {
    const change = pruned(needle, session, ["state", "metadata", "annotations"]);
    if (needle.isInId(session.id)) sessions.push(session.id);
    else if (change) edits.push(({ tx }) => saveSession(tx, session.pk, change));
  }
}

async function inQueue({ tx, scope, needle, edits }: Hunt): Promise<void> {
  const jobs = await listJobs(tx, { scopePk: scope.pk }, everything);
  for (const job of jobs) {
    const options: JsonObject = JSON.parse(job.options);
    const holding = ["metadata", "labels", "topics"].filter((name) => needle.isInValue(options[name] ?? null));
    if (holding.length === 0 && !needle.isIn(job.batch)) continue;
    for (const name of holding) options[name] = needle.pruneValue(options[name] ?? null);
    edits.push(({ tx }) => updateJob(tx, job.pk, { options: JSON.stringify(options), batch: null }));
  }
  const rejections = await newestRejections(tx, scope.bank, scope.pk, everything);
  if (jobs.some((job) => needle.isIn(job.error)) || rejections.some((row) => needle.isInJson(row.detail)))
    edits.push(dropEchoes);
}

/** The documents of a bank's collections that hold the text, as written or as split into passages. */
export async function documentsHolding(db: Db, bank: string, needle: Needle) {
  const found: { collection: string; id: string }[] = [];
  for (const { name, scope_pk } of await readCollections(db, bank)) {
    for (const { id } of await documentsAfter(db, scope_pk, "", everything)) {
      const row = await findDocument(db, scope_pk, id);
      if (!row) continue;
      const holds =
        needle.isInId(id) ||
        needle.isInValue([row.title, row.text, JSON.parse(row.metadata)]) ||
        (await chunksOf(db, row.pk)).some((chunk) => needle.isInValue([chunk.heading, chunk.text]));
      if (holds) found.push({ collection: name, id });
    }
  }
  return found;
}
