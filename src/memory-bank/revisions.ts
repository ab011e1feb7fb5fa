import { z } from "zod";
import { comparePlaces } from "../core/claim.ts";
import { toPage } from "../core/cursor.ts";
import type { Json } from "../core/json.ts";
import type { Revision } from "../core/memory.ts";
import { describeRevisions } from "../engine/kinds/describe.ts";
import { rollBack } from "../engine/kinds/memories.ts";
import { viewOn } from "../engine/write/scope.ts";
import { readableRevisionsOf } from "../store/revisions.ts";
import { scopeOf } from "../store/scopes.ts";
import type { MemoryRecord, RevisionRecord } from "../store/tables.ts";
import { type BankCall, enterScope } from "./call.ts";
import { notFound } from "./format/errors.ts";
import { compileFilter } from "./format/filter.ts";
import { message, read } from "./format/shapes.ts";
import { fieldData, requireMemory, revisionName } from "./memories.ts";
import { placeOf } from "./memory-edits.ts";
import { finish, type Operation } from "./operations.ts";
import { listShape, positionIn, sizeOf } from "./paging.ts";

function showRevision(call: BankCall, memory: MemoryRecord, revision: Revision): object {
  const { value, fragment, context, labels, author } = revision;
  const holding = (held: Json) =>
    memory.kind === "profile" ? { structuredData: fieldData(memory, held) } : { fact: held ?? "" };
  return {
    name: revisionName(call, memory.id, revision.id),
    ...holding(value),
    context,
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    extractedMemories: author.type === "model" && fragment !== null ? [{ ...holding(fragment), context }] : undefined,
    createTime: revision.createdAt,
    expireTime: revision.expiresAt,
  };
}

/** The memory's unexpired revisions, newest first by when they were said, and a way to show some of them. */
async function historyOf(call: BankCall) {
  const memory = await requireMemory(call, { orDeleted: true });
  const view = viewOn(call.engine, { pk: memory.scopePk, bank: call.bank, key: memory.key });
  return {
    rows: (await readableRevisionsOf(view, [memory.pk])).reverse(),
    show: async (rows: RevisionRecord[]) =>
      (await describeRevisions(view, memory, rows)).map((revision) => showRevision(call, memory, revision)),
  };
}

const placeShape = z.object({ saidAt: z.int(), sequence: z.int(), ordinal: z.int() });

export async function listRevisions(call: BankCall): Promise<object> {
  const request = read(listShape, call.query);
  const filter = compileFilter<RevisionRecord>(request.filter, {
    labels: { map: (row) => row.labels },
    createTime: { time: (row) => row.createdAt },
  });
  const after = positionIn(request, placeShape);
  const { rows, show } = await historyOf(call);
  const page = toPage(
    rows.filter((row) => (!after || comparePlaces(row, after) < 0) && filter.matches(row)),
    sizeOf(request),
    (row) => row,
    (row) => placeShape.parse(row),
  );
  return { memoryRevisions: await show(page.items), nextPageToken: page.next };
}

export async function getRevision(call: BankCall): Promise<object> {
  const id = call.path.ids[2];
  const { rows, show } = await historyOf(call);
  const [revision] = await show(rows.filter((row) => row.id === id));
  if (!revision) throw notFound(`revision "${id}"`);
  return revision;
}

export async function rollBackMemory(call: BankCall): Promise<Operation> {
  const row = await requireMemory(call, { orDeleted: true });
  const { targetRevisionId } = read(message({ targetRevisionId: z.string().min(1).max(2000) }), call.body);
  // Google's guide passes a full name here.
  const id = targetRevisionId.slice(targetRevisionId.lastIndexOf("/") + 1);
  await rollBack(enterScope(call, scopeOf(row)), row.id, id);
  return finish(call, { kind: "rollback" }, placeOf(row));
}
