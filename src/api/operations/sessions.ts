import { z } from "zod";
import { eventInputShape, eventResult } from "../../core/event.ts";
import { learnOptionsShape } from "../../core/learn-options.ts";
import { limits } from "../../core/limits.ts";
import { memoryResult } from "../../core/memory.ts";
import { jsonObjectResult, jsonObjectShape, nameShape, pageFields, pageResult } from "../../core/shapes.ts";
import { describeMemory } from "../../engine/kinds/describe.ts";
import { popTurn } from "../../engine/retention/erase.ts";
import { endSession, readSummary } from "../../engine/sessions/end.ts";
import {
  createSession,
  describeSession,
  existingSession,
  listSessions,
  requireSession,
  sessionResult,
  updateSession,
} from "../../engine/sessions/sessions.ts";
import { appendTurns, clearSession, readTranscript } from "../../engine/sessions/turns.ts";
import { windowResult } from "../../engine/sessions/window-result.ts";
import { expiryFields } from "../../engine/write/expiry.ts";
import { recordedResult } from "../../engine/write/record.ts";
import { viewOf } from "../../engine/write/scope.ts";
import { scopeOperation } from "../operation.ts";

const named = z.strictObject({ id: nameShape });

const editFields = {
  /** Merged into what it has. A null removes its key. */
  state: jsonObjectShape.optional(),
  /** Merged likewise. */
  metadata: jsonObjectShape.optional(),
  ...expiryFields,
};

export const sessionOperations = {
  "sessions.create": scopeOperation({
    summary: "Start a session. Writing to one that does not exist starts it too.",
    access: "write",
    input: z.strictObject({ id: nameShape.optional(), ...editFields }),
    output: sessionResult,
    run: async (ref, session) => describeSession(await createSession(ref, session), ref.scope),
  }),
  "sessions.list": scopeOperation({
    summary: "List sessions, newest first.",
    access: "read",
    input: z.strictObject({ ended: z.boolean().optional(), ...pageFields }),
    output: pageResult(sessionResult),
    run: listSessions,
  }),
  "sessions.get": scopeOperation({
    summary: "Read one session, without its turns.",
    access: "read",
    input: named,
    output: sessionResult,
    run: async (ref, { id }) => describeSession(await requireSession(await viewOf(ref), id), ref.scope),
  }),
  "sessions.state": scopeOperation({
    summary: "Read a session's state, which is empty until something is written.",
    access: "read",
    input: named,
    output: jsonObjectResult,
    run: async (ref, { id }) => (await existingSession(ref, id))?.state ?? {},
  }),
  "sessions.update": scopeOperation({
    summary: "Change a session's state, metadata or expiry.",
    access: "write",
    input: named.extend(editFields),
    output: sessionResult,
    run: async (ref, { id, ...edit }) =>
      describeSession(await updateSession(ref, id, edit, { create: true }), ref.scope),
  }),
  "sessions.append": scopeOperation({
    summary: "Add turns to a session and change its state, both or neither.",
    access: "write",
    input: named
      .extend({
        events: z.array(eventInputShape).max(limits.eventsPerCall),
        state: editFields.state,
        /** False keeps the turns from every language model. */
        learn: z.union([z.boolean(), learnOptionsShape]).optional(),
        /** `skip` treats a known id with other content as a duplicate. */
        onConflict: z.enum(["error", "skip"]).optional(),
        ...expiryFields,
      })
      .refine(({ id, events }) => events.every(({ session = id }) => session === id), "an event names another session"),
    output: z.array(recordedResult),
    run: async (ref, { id, events, ...options }) => (await appendTurns(ref, id, events, options)).events,
  }),
  "sessions.transcript": scopeOperation({
    summary: "Read a session's turns in order, archived ones too.",
    access: "read",
    input: named
      .extend({
        /** Start at this position. A cursor takes its place. */
        from: z.int().min(0).optional(),
        /** Only the newest this many. */
        last: z.int().min(0).max(limits.eventsPerCall).optional(),
        ...pageFields,
      })
      .refine(
        ({ last, from, cursor }) => last === undefined || (from ?? cursor) === undefined,
        "`last` goes with neither `from` nor `cursor`",
      ),
    output: pageResult(eventResult),
    run: (ref, { id, ...part }) => readTranscript(ref, id, part),
  }),
  "sessions.window": scopeOperation({
    summary: "Read the newest turns that fit a token budget, with a summary of the rest.",
    access: "read",
    input: named.extend({ maxTokens: z.int().min(0).max(2_000_000).default(4000) }),
    output: windowResult,
    async run(ref, { id, maxTokens }) {
      // It brings the tokenizer, which would add a third to every start.
      const { readWindow } = await import("../../engine/sessions/window.ts");
      return readWindow(ref, id, maxTokens);
    },
  }),
  "sessions.pop": scopeOperation({
    summary: "Undo a session's newest turn, and what was learned from it.",
    access: "write",
    input: named,
    output: eventResult.nullable(),
    run: (ref, { id }) => popTurn(ref, id),
  }),
  "sessions.clear": scopeOperation({
    summary: "Empty a session's transcript and state. Its turns stay as events, and what was learned stays.",
    access: "write",
    input: named,
    output: z.object({}),
    run: (ref, { id }) => clearSession(ref, id).then(() => ({})),
  }),
  "sessions.end": scopeOperation({
    summary: "End a session. It is summarized in the background, and then its turns are archived.",
    access: "write",
    input: named.extend({
      /** Wait for the summary and for learning, and reject if either fails. */
      wait: z.boolean().optional(),
    }),
    output: sessionResult,
    run: async (ref, { id, wait }) => describeSession(await endSession(ref, id, { wait }), ref.scope),
  }),
  "sessions.summary": scopeOperation({
    summary: "Read the summary of an ended session. Null until there is one.",
    access: "read",
    input: named,
    output: memoryResult.nullable(),
    async run(ref, { id }) {
      const summary = await readSummary(ref, id);
      return summary ? describeMemory(summary, ref.scope) : null;
    },
  }),
};
