import { z } from "zod";
import { memoryKindShape, memoryKinds } from "../../core/kinds.ts";
import { memoryResult, revisionResult } from "../../core/memory.ts";
import { filledTextShape, jsonObjectShape, jsonShape, nameShape, pageFields, pageResult } from "../../core/shapes.ts";
import { dayShape } from "../../core/time.ts";
import { describeMemory } from "../../engine/kinds/describe.ts";
import { readHistory } from "../../engine/kinds/history.ts";
import {
  createFact,
  deleteMemory,
  editMemory,
  findMemory,
  listMemories,
  rollBack,
} from "../../engine/kinds/memories.ts";
import { scopeOperation } from "../operation.ts";
import { claimFields } from "./profiles.ts";

const detailFields = {
  topics: z.array(nameShape).max(50).optional(),
  /** Merged into what it has. A null removes its key. */
  metadata: jsonObjectShape.optional(),
  /** The day it happened: `YYYY-MM-DD`, `YYYY-MM` or `YYYY`. */
  happenedOn: dayShape.nullish(),
  /** The last day on which it holds. A null removes either date. */
  endsOn: dayShape.nullish(),
  /** True puts a fact in every context, as for a rule or an allergy. */
  standing: z.boolean().optional(),
  ...claimFields,
};

/** The value that you read. If the memory has another by now, the call is a `conflict`. */
const expected = jsonShape.optional();

export const memoryOperations = {
  "memories.create": scopeOperation({
    summary: "Store a fact as written, with no model. A fact of equal text gains a revision instead.",
    access: "write",
    input: z.strictObject({
      text: filledTextShape,
      /** Your own id, unique in the bank. */
      id: nameShape.optional(),
      ...detailFields,
    }),
    output: memoryResult,
    run: async (ref, fact) => describeMemory(await createFact(ref, fact), ref.scope),
  }),
  "memories.get": scopeOperation({
    summary: "Read one memory. A deleted one has the state `deleted` and no value.",
    access: "read",
    input: z.strictObject({ id: nameShape }),
    output: memoryResult,
    run: async (ref, { id }) => describeMemory(await findMemory(ref, id), ref.scope),
  }),
  "memories.list": scopeOperation({
    summary: "List memories, newest first.",
    access: "read",
    input: z.strictObject({
      kinds: z.array(memoryKindShape).min(1).max(memoryKinds.length).optional(),
      subject: nameShape.optional(),
      field: nameShape.optional(),
      /** The default is active and archived ones. */
      state: z.enum(["active", "archived", "deleted"]).optional(),
      ...pageFields,
    }),
    output: pageResult(memoryResult),
    run: (ref, query) => listMemories(ref, query, describeMemory),
  }),
  "memories.update": scopeOperation({
    summary: "Change a memory's value, dates, metadata or expiry, or whether it is standing.",
    access: "write",
    input: z.strictObject({
      id: nameShape,
      /** A fact's value is its text. */
      value: jsonShape.optional(),
      expected,
      ...detailFields,
    }),
    output: memoryResult,
    run: async (ref, { id, ...edit }) => describeMemory(await editMemory(ref, id, edit), ref.scope),
  }),
  "memories.delete": scopeOperation({
    summary: "Delete a memory. Its history is kept, so this can be rolled back; `forget` cannot.",
    access: "write",
    input: z.strictObject({ id: nameShape, expected }),
    output: memoryResult,
    run: async (ref, { id, ...options }) => describeMemory(await deleteMemory(ref, id, options), ref.scope),
  }),
  "memories.rollback": scopeOperation({
    summary: "Give a memory the value that it had after one of its revisions.",
    access: "write",
    input: z.strictObject({ id: nameShape, revision: nameShape, expected }),
    output: memoryResult,
    run: async (ref, { id, revision, ...options }) =>
      describeMemory(await rollBack(ref, id, revision, options), ref.scope),
  }),
  history: scopeOperation({
    summary: "List the revisions of a profile field, an entity's attribute or any memory, newest first.",
    access: "read",
    input: z.strictObject({
      profile: nameShape.optional(),
      /** An id, a name or an alias. */
      entity: nameShape.optional(),
      /** The profile's field or the entity's attribute. */
      field: nameShape.optional(),
      /** A memory's id. */
      memory: nameShape.optional(),
      limit: z.int().min(1).optional(),
    }),
    output: z.array(revisionResult),
    run: readHistory,
  }),
};
