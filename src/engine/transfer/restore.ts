import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { own } from "../../core/json.ts";
import { scopeKey } from "../../core/scope.ts";
import { parse } from "../../core/shapes.ts";
import { isAhead } from "../../core/time.ts";
import type { Columns } from "../../store/columns.ts";
import { jobsById } from "../../store/jobs.ts";
import { eventTable, itemTable, memoryTable, revisionTable, sessionTable } from "../../store/tables.ts";
import { requireBank } from "../banks.ts";
import type { BankRef, Engine } from "../engine.ts";
import { redactFields, redactJobOptions } from "../write/redaction.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { type Checked, type CheckedRecord, type Outcome, recordShape, type ScopedRecord } from "./format.ts";
import { writeOrRehearse } from "./rehearse.ts";
import { restoreBank, restoreCollection, restoreDocument, restoreTombstones } from "./restore-bank.ts";
import { restoreBasis, restoreMemory } from "./restore-memories.ts";
import { restoreCopy, restoreEvents, restoreItem, restoreJob, restoreScope, restoreSession } from "./restore-scope.ts";
import { upgradeScope } from "./upgrade.ts";

/** Adds what the bank lacks of these records, in order. A record that is refused does not stop the others. */
export async function restore(ref: BankRef, given: unknown[], dryRun: boolean): Promise<Outcome[]> {
  await requireBank(ref);
  const checked = new Map<number, CheckedRecord>();
  const outcomes = new Map<number, Outcome>();
  for (const [i, record] of given.entries()) {
    const check = async () => void checked.set(i, parse(recordShape, record, "The record"));
    const refusal = await orProblem(check());
    if (refusal) outcomes.set(i, refusal);
  }
  const records = [];
  for (const record of checked.values()) records.push(await redactRecord(ref.engine, record));

  const places = [...checked.keys()];
  let done = 0;
  for (const run of runs(records, (record) => ("scope" in record ? scopeKey(record.scope) : record.record))) {
    throwIfAborted(ref.signal);
    for (const outcome of await restoreRun(ref, run, dryRun)) outcomes.set(places[done++] as number, outcome);
  }
  return given.map((_, i) => outcomes.get(i) as Outcome);
}

/** Neighbours with the same key. */
function runs<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const found: Item[][] = [];
  let last: string | undefined;
  for (const item of items) {
    const key = keyOf(item);
    if (key === last) found.at(-1)?.push(item);
    else found.push([item]);
    last = key;
  }
  return found;
}

function orProblem<T>(work: Promise<T>): Promise<T | Outcome> {
  return work.catch((error) => {
    const refused = error instanceof IngatError && (error.code === "invalid_input" || error.code === "too_large");
    return refused ? { problem: error.message } : Promise.reject(error);
  });
}

const tablesWithText = { session: sessionTable, event: eventTable, item: itemTable };

/** Documents are redacted as they are added. */
async function redactRecord(engine: Engine, line: CheckedRecord): Promise<CheckedRecord> {
  if (line.record === "job") return { ...line, options: await redactJobOptions(engine, line.options) };
  const table = own<{ columns: Columns }>(tablesWithText, line.record);
  if (line.record !== "memory") return table ? redactFields(engine, table, line) : line;
  const revisions = [];
  for (const revision of line.revisions) revisions.push(await redactFields(engine, revisionTable, revision));
  return { ...(await redactFields(engine, memoryTable, line)), revisions };
}

async function restoreRun(ref: BankRef, run: CheckedRecord[], dryRun: boolean): Promise<Outcome[]> {
  const [first] = run;
  if (first?.record === "tombstone") return restoreTombstones(ref, run as Checked<"tombstone">[], dryRun);
  if (first && "scope" in first) {
    const outcomes = await writeOrRehearse({ ...ref, scope: first.scope }, dryRun, (write) =>
      restoreInScope(write, run as ScopedRecord[], dryRun),
    );
    const jobIds = run.flatMap((record) => (record.record === "job" ? record.id : []));
    for (const job of await jobsById(ref.engine.store.db, jobIds)) ref.engine.worker.expect(job);
    return outcomes;
  }
  const outcomes: Outcome[] = [];
  for (const record of run) {
    if (record.record === "bank") outcomes.push(await orProblem(restoreBank(ref, record, dryRun)));
    else if (record.record === "document") outcomes.push(await orProblem(restoreDocument(ref, record, dryRun)));
    else if (record.record === "collection") outcomes.push(await orProblem(restoreCollection(ref, record, dryRun)));
    else outcomes.push("existing");
  }
  return outcomes;
}

async function restoreInScope(write: ScopeWrite, records: ScopedRecord[], dryRun: boolean): Promise<Outcome[]> {
  function restoreOne(record: Exclude<ScopedRecord, { record: "event" }>): Promise<Outcome> {
    switch (record.record) {
      case "scope":
        return restoreScope(write, record);
      case "session":
        return restoreSession(write, record);
      case "memory":
        return restoreMemory(write, record, dryRun);
      case "basis":
        return restoreBasis(write, record);
      case "item":
        return restoreItem(write, record);
      case "job":
        return restoreJob(write, record, dryRun);
      case "copy":
        return restoreCopy(write, record);
    }
  }
  const outcomes: Outcome[] = [];
  for (const run of runs(records, ({ record }) => record)) {
    if (run[0]?.record === "event") outcomes.push(...(await restoreEvents(write, run as Checked<"event">[])));
    for (const record of run) if (record.record !== "event") outcomes.push(await restoreOne(record));
  }
  if (records.some(needsUpgrade)) await upgradeScope(write);
  return outcomes;
}

function needsUpgrade(line: ScopedRecord): boolean {
  if (line.record === "event") return isAhead(line.time.ms, line.recordedAt);
  return (
    line.record === "memory" &&
    line.revisions.some(
      ({ time, createdAt, ofFact, author }) =>
        (ofFact === undefined && author.type === "model") || isAhead(time, createdAt),
    )
  );
}
