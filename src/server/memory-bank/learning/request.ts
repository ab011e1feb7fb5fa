import { z } from "zod";
import type { JsonObject } from "../../../core/json.ts";
import type { LearnOptions } from "../../../core/learn-options.ts";
import { limits } from "../../../core/limits.ts";
import { pksOf } from "../../../core/lists.ts";
import { nameShape } from "../../../core/shapes.ts";
import { timeShape } from "../../../core/time.ts";
import { queueLearning } from "../../../engine/learning/enqueue.ts";
import type { NewEvent } from "../../../engine/record.ts";
import type { ScopeWrite } from "../../../engine/scopes.ts";
import { asEvent, contentShape, isPlainText } from "../../../memory-bank/content.ts";
import { metadataShape } from "../../../memory-bank/metadata.ts";
import { enumShape, message, revisionFields, revisionOptions, unlessEmpty } from "../../../memory-bank/shapes.ts";
import { markLearnable } from "../../../store/memory-bank/sessions.ts";
import type { EventRow, JobRow } from "../../../store/tables.ts";

/** What generate and ingest share. */
export const learningFields = {
  metadata: unlessEmpty(metadataShape),
  metadataMergeStrategy: enumShape({ OVERWRITE: 1, MERGE: 2, REQUIRE_EXACT_MATCH: 3 }),
  ...revisionFields,
};

const merges = { OVERWRITE: "overwrite", MERGE: "merge", REQUIRE_EXACT_MATCH: "exact" } as const;

export function learnOptions(
  request: z.output<z.ZodObject<typeof learningFields>>,
  defaultStrategy: keyof typeof merges,
  now: number,
): LearnOptions {
  return {
    metadata: request.metadata,
    metadataMerge: merges[request.metadataMergeStrategy ?? defaultStrategy],
    ...revisionOptions(request, now),
  };
}

const eventShape = message({
  content: contentShape,
  eventId: unlessEmpty(nameShape),
  eventTime: timeShape.optional(),
}).transform(
  ({ content, eventId, eventTime }): NewEvent => ({
    ...asEvent(content),
    id: eventId,
    time: eventTime,
    payload: isPlainText(content) ? undefined : { content: content as JsonObject },
  }),
);

export const contentsShape = message({ events: z.array(eventShape).max(limits.eventsPerCall).default([]) });

/** Queues events that are stored already. A session's events are not learned from until a call asks for it. */
export async function learnStored(
  write: ScopeWrite,
  rows: EventRow[],
  options: LearnOptions,
): Promise<JobRow | undefined> {
  await markLearnable(write.tx, pksOf(rows.filter((row) => row.learnable === 0)));
  return queueLearning(
    write,
    rows.map((row) => ({ ...row, learnable: 1 })),
    options,
  );
}
