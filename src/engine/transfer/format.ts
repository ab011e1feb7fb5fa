import { z } from "zod";
import { claimOpShape } from "../../core/claim.ts";
import { errorCodes } from "../../core/errors.ts";
import { eventTypeShape, roleShape } from "../../core/event.ts";
import { expiredQuoteShape } from "../../core/expired-quotes.ts";
import { kinds, memoryKindShape } from "../../core/kinds.ts";
import { authorResult } from "../../core/memory.ts";
import { scopeShape } from "../../core/scope.ts";
import { jsonObjectShape, jsonShape, nameShape, textShape } from "../../core/shapes.ts";
import { timeShape } from "../../core/time.ts";
import { collectionNameShape, documentInputShape } from "../../knowledge/document.ts";
import type {
  bankTable,
  documentTable,
  eventTable,
  itemTable,
  jobTable,
  memoryTable,
  revisionTable,
  scopeTable,
  sessionTable,
  sourceTable,
} from "../../store/tables.ts";
import type { ShapesOf } from "./columns.ts";

// The export format, as docs/import-export.md describes it. Files are kept for years: each version reads the
// earlier ones, so a new field needs a default.
export const exportVersion = 2;

const time = timeShape.transform(({ ms }) => ms);
const count = z.int().min(0);
const map = jsonObjectShape.default({});
const flag = z.boolean().default(false);

const line = <Name extends string, Fields extends z.ZodRawShape>(name: Name, fields: Fields) =>
  z.object({ record: z.literal(name), ...fields });
const inScope = <Name extends string, Fields extends z.ZodRawShape>(name: Name, fields: Fields) =>
  line(name, { scope: scopeShape, ...fields });

const offset = z.int32().min(0);
const revisionShape = z.object({
  id: nameShape,
  op: claimOpShape,
  fragment: jsonShape.optional(),
  restates: flag,
  amends: flag,
  forgets: flag,
  /** Absent in version 1. */
  ofFact: z.boolean().optional(),
  restores: z.object({ time, sequence: count, ordinal: count }).optional(),
  context: textShape.optional(),
  time,
  sequence: count.default(0),
  ordinal: count,
  happenedOn: textShape.optional(),
  endsOn: textShape.optional(),
  standing: z.boolean().optional(),
  cues: z.array(textShape).optional(),
  author: authorResult,
  labels: z.record(z.string(), z.string()).default({}),
  job: nameShape.optional(),
  quotes: z
    .array(
      z.object({ event: nameShape, start: offset, end: offset, point: offset.optional() } satisfies ShapesOf<
        typeof sourceTable
      >),
    )
    .default([]),
  seen: z.array(nameShape).default([]),
  createdAt: time,
  expiresAt: time.optional(),
} satisfies ShapesOf<typeof revisionTable>);

const scopedShapes = [
  inScope("scope", { sequence: count, createdAt: time } satisfies ShapesOf<typeof scopeTable>),
  inScope("session", {
    id: nameShape,
    state: map,
    metadata: map,
    annotations: map,
    nextPosition: count,
    summarizedTo: count.default(0),
    archiveDue: flag,
    createdAt: time,
    updatedAt: time,
    endedAt: time.optional(),
    expiresAt: time.optional(),
  } satisfies ShapesOf<typeof sessionTable>),
  inScope("event", {
    id: nameShape,
    type: eventTypeShape,
    role: roleShape,
    speaker: textShape.optional(),
    text: textShape,
    payload: jsonShape.optional(),
    metadata: map,
    session: nameShape.optional(),
    position: count.optional(),
    time: timeShape,
    sequence: count,
    learn: z.boolean(),
    spent: z.array(expiredQuoteShape).optional(),
    state: z.enum(["active", "archived", "expired"]),
    restored: flag,
    recordedAt: time,
    recalledAt: time,
    expiresAt: time.optional(),
  } satisfies ShapesOf<typeof eventTable>),
  inScope("memory", {
    id: nameShape,
    kind: memoryKindShape,
    subject: textShape.optional(),
    field: textShape.optional(),
    /** For people who read the file. A restore folds the revisions again. */
    value: z.unknown().optional(),
    topics: z.array(z.string()).default([]),
    metadata: map,
    annotations: map,
    archived: flag,
    version: count.default(0),
    historyFrom: time.optional(),
    createdAt: time,
    updatedAt: time,
    recalledAt: time.optional(),
    expiresAt: time.optional(),
    revisions: z.array(revisionShape).min(1),
  } satisfies ShapesOf<typeof memoryTable>).refine(
    ({ kind, subject, field }) => !kinds[kind].addressed || (subject && field !== undefined),
    "this kind of memory needs a subject and a field",
  ),
  inScope("basis", {
    memory: nameShape,
    links: z.array(z.object({ revision: nameShape, from: z.object({ memory: nameShape, revision: nameShape }) })),
  }),
  inScope("item", {
    namespace: z.array(z.string()),
    key: textShape,
    value: jsonShape,
    text: textShape,
    createdAt: time,
    updatedAt: time,
    expiresAt: time.optional(),
  } satisfies ShapesOf<typeof itemTable>),
  inScope("job", {
    id: nameShape,
    kind: nameShape,
    options: z.looseObject({ metadata: jsonObjectShape.optional(), labels: jsonObjectShape.optional() }).default({}),
    events: z.array(nameShape),
    batch: textShape.optional(),
    held: flag,
    parked: flag,
    attempts: offset,
    errorCode: z.enum(errorCodes).optional(),
    createdAt: time,
    dueAt: time,
  } satisfies ShapesOf<typeof jobTable>),
  inScope("copy", { event: nameShape, from: z.object({ scope: scopeShape, event: nameShape }) }),
] as const;

export const recordShape = z.discriminatedUnion(
  "record",
  [
    line("header", { format: z.literal("ingat"), version: z.literal([1, exportVersion]) }),
    line("bank", {
      config: jsonObjectShape,
      annotations: map,
      earlierSchemas: z.record(z.string(), z.array(z.string())).default({}),
    } satisfies ShapesOf<typeof bankTable>),
    line("tombstone", { hash: nameShape, erasedAt: time.optional() }),
    ...scopedShapes,
    line("collection", { name: collectionNameShape }),
    line("document", {
      collection: collectionNameShape,
      ...documentInputShape.shape,
      createdAt: time,
      updatedAt: time,
    } satisfies ShapesOf<typeof documentTable>),
    line("end", { records: count }),
  ],
  { error: "this is not a kind of record that an export holds" },
);

/** One line of an export. */
export type ExportRecord = z.input<typeof recordShape>;
export type CheckedRecord = z.output<typeof recordShape>;
export type RecordKind = CheckedRecord["record"];
export type Checked<Kind extends RecordKind> = Extract<CheckedRecord, { record: Kind }>;
export type ScopedRecord = z.output<(typeof scopedShapes)[number]>;

export const outcomeResult = z.union([
  z.enum(["added", "existing", "erased", "expired"]),
  z.object({ problem: z.string() }),
]);

/** What became of one record. Only `added` changed anything. */
export type Outcome = z.infer<typeof outcomeResult>;
export type Written<Kind extends RecordKind> = Extract<ExportRecord, { record: Kind }>;
