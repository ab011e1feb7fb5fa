import { z } from "zod";
import { canonicalJson, type JsonObject } from "../core/json.ts";
import type { LearnOptions } from "../core/learn-options.ts";
import { limits } from "../core/limits.ts";
import { groupBy, unique } from "../core/lists.ts";
import type { Scope } from "../core/scope.ts";
import { filledTextShape, nameShape } from "../core/shapes.ts";
import { timeShape } from "../core/time.ts";
import type { ScopeRef } from "../engine/engine.ts";
import { learnTurns, recordAndLearn } from "../engine/sessions/learn-later.ts";
import { type NewEvent, record } from "../engine/write/record.ts";
import { existingScope } from "../engine/write/scope.ts";
import { scopeOf } from "../store/scopes.ts";
import type { JobRecord } from "../store/tables.ts";
import { type BankCall, enterScope } from "./call.ts";
import { checkTrigger, flushRuleOf, triggerShape } from "./format/config-shape.ts";
import { asEvent, contentShape, isPlainText } from "./format/content.ts";
import { invalid } from "./format/errors.ts";
import { metadataShape } from "./format/metadata.ts";
import { parsePath } from "./format/path.ts";
import {
  enumShape,
  message,
  newScopeShape,
  read,
  revisionFields,
  revisionOptions,
  unlessEmpty,
} from "./format/shapes.ts";
import { topicIdsShape, topicName } from "./format/topics.ts";
import { shownKinds } from "./memories.ts";
import { finished, keepOperation, type LearningOutcome, type Operation } from "./operations.ts";
import { followLearning } from "./progress.ts";
import { withConversationIds } from "./resent-events.ts";
import { requireSession } from "./sessions.ts";

/** What generate and ingest share. */
const learningFields = {
  metadata: unlessEmpty(metadataShape),
  metadataMergeStrategy: enumShape({ OVERWRITE: 1, MERGE: 2, REQUIRE_EXACT_MATCH: 3 }),
  ...revisionFields,
};

const merges = { OVERWRITE: "overwrite", MERGE: "merge", REQUIRE_EXACT_MATCH: "exact" } as const;

function learnOptions(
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

const contentsShape = message({ events: z.array(eventShape).max(limits.eventsPerCall).default([]) });

const sessionSourceShape = message({
  session: z.string().max(4000),
  startTime: timeShape.optional(),
  endTime: timeShape.optional(),
});

function sessionIdIn({ row }: BankCall, name: string): string {
  const path = parsePath(name);
  const [bank, id] = path?.pattern === "banks/{}/sessions/{}" ? path.ids : [];
  if (id === undefined || (bank !== row.id && bank !== row.name))
    throw invalid("`vertexSessionSource.session` must be the full name of a session in this bank.");
  return id;
}

async function learnSession(
  call: BankCall,
  { session: name, startTime, endTime }: z.output<typeof sessionSourceShape>,
  scope: Scope | undefined,
  options: LearnOptions,
): Promise<Started> {
  const session = await requireSession(call, sessionIdIn(call, name));
  const ref = enterScope(call, scope ?? scopeOf(session));
  const turns = { scope: scopeOf(session), session: session.id, start: startTime?.ms, end: endTime?.ms };
  const { job, known } = await learnTurns(ref, turns, shownKinds, options);
  return { ref, jobs: job ? [job] : [], known: known.map((memory) => memory.id) };
}

const directMemoriesShape = z
  .array(message({ fact: filledTextShape, topics: topicIdsShape.optional() }))
  .max(5, "give at most 5 in one call")
  .default([]);

const generateShape = message({
  directContentsSource: contentsShape.optional(),
  vertexSessionSource: sessionSourceShape.optional(),
  directMemoriesSource: message({ directMemories: directMemoriesShape }).optional(),
  scope: unlessEmpty(newScopeShape),
  disableConsolidation: z.boolean().optional(),
  allowedTopics: topicIdsShape.optional(),
  ...learningFields,
});

/** What a source has set going. */
interface Started {
  ref: ScopeRef;
  jobs: JobRecord[];
  known?: string[];
}

export async function generateMemories(call: BankCall): Promise<Operation> {
  const { ref, jobs, known = [] } = await start(call, read(generateShape, call.body));
  const outcome: LearningOutcome = { kind: "learning", jobs: jobs.map((job) => job.id), known };
  const name = await keepOperation(call, outcome, { scopePk: (await existingScope(ref))?.pk });
  const { operation, failure } = await followLearning(call, ref, name, outcome, call.waits.generateMs);
  // The Python client takes a first answer that is done for a success, whatever its error.
  if (failure) throw failure;
  return operation;
}

async function start(call: BankCall, request: z.output<typeof generateShape>): Promise<Started> {
  const { directContentsSource: contents, vertexSessionSource: session, directMemoriesSource: direct } = request;
  if ([contents, session, direct].filter(Boolean).length !== 1)
    throw invalid("Give one of `directContentsSource`, `vertexSessionSource` and `directMemoriesSource`.");
  const options: LearnOptions = {
    ...learnOptions(request, "MERGE", call.engine.clock.now()),
    consolidate: !request.disableConsolidation,
    topics: request.allowedTopics?.length ? request.allowedTopics.map(topicName) : undefined,
    flush: "now",
  };
  if (session) return learnSession(call, session, request.scope, options);
  if (contents) return learnEvents(call, request.scope, [[withConversationIds(contents.events, options), options]]);
  // A job puts the same topics on all its facts.
  const byTopics = groupBy(direct?.directMemories ?? [], ({ topics }) => canonicalJson(topics ?? []));
  const batches = [...byTopics.values()].map((memories): Batch => {
    const topics = memories[0]?.topics?.map(topicName);
    const events = memories.map(({ fact }) => ({ type: "message", role: "user", text: fact }) as const);
    return [events, { ...options, verbatim: true, topics: topics?.length ? topics : undefined }];
  });
  return learnEvents(call, request.scope, batches);
}

type Batch = [NewEvent[], LearnOptions];

async function learnEvents(call: BankCall, scope: Scope | undefined, batches: Batch[]): Promise<Started> {
  if (!scope) throw invalid("`scope` is required, unless the source is a session.");
  const ref = enterScope(call, scope);
  const jobs = [];
  // Even a call with nothing in it makes its scope, for its operation to belong to.
  for (const [events, learn] of batches.length > 0 ? batches : [[[], {}] satisfies Batch]) {
    jobs.push((await record(ref, events, { learn, onConflict: "skip" })).job);
  }
  return { ref, jobs: jobs.filter((job) => job !== undefined) };
}

const ingestShape = message({
  scope: newScopeShape,
  streamId: unlessEmpty(nameShape),
  directContentsSource: contentsShape.optional(),
  generationTriggerConfig: triggerShape.optional(),
  forceFlush: z.boolean().optional(),
  ...learningFields,
});

function batching({ config, notes }: BankCall, request: z.output<typeof ingestShape>): LearnOptions {
  const own = request.generationTriggerConfig;
  checkTrigger(own);
  const hasOwn = Object.keys(flushRuleOf(own)).length > 0;
  const rule = hasOwn ? flushRuleOf(own) : config.flush;
  const trigger = hasOwn ? own : notes.config?.generationConfig?.generationTriggerConfig;
  return {
    stream: request.streamId ?? "default",
    flush: request.forceFlush || Object.keys(rule).length === 0 ? "now" : rule,
    overlap: trigger?.generationRule?.overlapEventCount || undefined,
  };
}

/** Answers as soon as the events are stored. */
export async function ingestEvents(call: BankCall): Promise<Operation> {
  const { engine } = call;
  const request = read(ingestShape, call.body);
  const ref = enterScope(call, request.scope);
  const options = { ...learnOptions(request, "OVERWRITE", engine.clock.now()), ...batching(call, request) };
  const events = withConversationIds(request.directContentsSource?.events ?? [], options);
  const { scopePk, jobs } = await recordAndLearn(ref, events, options);
  const ids = unique(jobs.toSorted((a, b) => a.pk - b.pk).map((job) => job.id));
  const name = await keepOperation(call, { kind: "learning", jobs: ids, known: [] }, { scopePk, id: ids.at(-1) });
  return ids.length > 0 ? { name } : finished(name, "learning", { generatedMemories: [] });
}
