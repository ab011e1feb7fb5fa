import { z } from "zod";
import { canonicalJson } from "../../../core/json.ts";
import type { LearnOptions } from "../../../core/learn-options.ts";
import { groupBy } from "../../../core/lists.ts";
import type { Scope } from "../../../core/scope.ts";
import { filledTextShape } from "../../../core/shapes.ts";
import type { ScopeRef } from "../../../engine/engine.ts";
import { type NewEvent, record } from "../../../engine/record.ts";
import { existingScope } from "../../../engine/scopes.ts";
import { invalid } from "../../../memory-bank/errors.ts";
import { message, newScopeShape, read, unlessEmpty } from "../../../memory-bank/shapes.ts";
import { topicIdsShape, topicName } from "../../../memory-bank/topics.ts";
import type { JobRow } from "../../../store/tables.ts";
import { type BankCall, enterScope } from "../call.ts";
import { keepOperation, type LearningOutcome, type Operation } from "../operations.ts";
import { followLearning } from "./follow.ts";
import { learnSession, sessionSourceShape } from "./from-session.ts";
import { contentsShape, learningFields, learnOptions } from "./request.ts";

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
export interface Started {
  ref: ScopeRef;
  jobs: JobRow[];
  known?: string[];
}

export async function generateMemories(call: BankCall): Promise<Operation> {
  const { ref, jobs, known = [] } = await start(call, read(generateShape, call.body));
  const outcome: LearningOutcome = { kind: "learning", jobs: jobs.map((job) => job.id), known };
  const name = await keepOperation(call, outcome, { scopePk: (await existingScope(ref))?.pk });
  const { operation, failure } = await followLearning(call, ref, name, outcome, call.patience.generateMs);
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
  if (contents) return learnEvents(call, request.scope, [[contents.events, options]]);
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
