import { z } from "zod";
import { eventInputShape, eventResult, eventTypeShape } from "../../core/event.ts";
import { learnFields, learnOptionsShape } from "../../core/learn-options.ts";
import { limits } from "../../core/limits.ts";
import { jsonObjectShape, nameShape, pageFields, pageResult } from "../../core/shapes.ts";
import { timeShape } from "../../core/time.ts";
import { getEvent, listEvents } from "../../engine/events.ts";
import { remember, rememberedResult } from "../../engine/learning/remember.ts";
import { expiryFields } from "../../engine/write/expiry.ts";
import { record, recordedResult } from "../../engine/write/record.ts";
import { scopeOperation } from "../operation.ts";

const recordFields = {
  events: z.array(eventInputShape).max(limits.eventsPerCall),
  /** `skip` treats a known id with other content as a duplicate. */
  onConflict: z.enum(["error", "skip"]).optional(),
  ...expiryFields,
};

export const eventOperations = {
  record: scopeOperation({
    summary: "Store events. They are searchable at once, and learned from in the background.",
    access: "write",
    input: z.strictObject({
      ...recordFields,
      /** False keeps the events from every language model. */
      learn: z.union([z.boolean(), learnOptionsShape]).optional(),
    }),
    output: z.array(recordedResult),
    run: async (ref, { events, ...options }) => (await record(ref, events, options)).events,
  }),
  remember: scopeOperation({
    summary: "Store events, wait for learning, and return what changed.",
    access: "write",
    input: z.strictObject({ ...recordFields, learn: z.strictObject(learnFields).optional() }),
    output: rememberedResult,
    run: (ref, { events, ...options }) => remember(ref, events, options),
  }),
  "events.list": scopeOperation({
    summary: "List events, newest first.",
    access: "read",
    input: z.strictObject({
      types: z.array(eventTypeShape).min(1).max(4).optional(),
      session: nameShape.optional(),
      since: timeShape.optional(),
      until: timeShape.optional(),
      /** Only events with these keys and values. */
      metadata: jsonObjectShape.optional(),
      /** List the archive instead. */
      archived: z.boolean().optional(),
      ...pageFields,
    }),
    output: pageResult(eventResult),
    run: listEvents,
  }),
  "events.get": scopeOperation({
    summary: "Read one event.",
    access: "read",
    input: z.strictObject({ id: nameShape }),
    output: eventResult,
    run: (ref, { id }) => getEvent(ref, id),
  }),
};
