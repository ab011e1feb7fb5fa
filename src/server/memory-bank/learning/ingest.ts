import { z } from "zod";
import type { LearnOptions } from "../../../core/learn-options.ts";
import { pksOf, unique } from "../../../core/lists.ts";
import { nameShape } from "../../../core/shapes.ts";
import { appendEvents, redactEvents } from "../../../engine/record.ts";
import { redacted } from "../../../engine/redaction.ts";
import { writeScope } from "../../../engine/scopes.ts";
import { checkTrigger, flushRuleOf, triggerShape } from "../../../memory-bank/config/shape.ts";
import { message, newScopeShape, read, unlessEmpty } from "../../../memory-bank/shapes.ts";
import { jobsOfEvents } from "../../../store/jobs.ts";
import { type BankCall, enterScope } from "../call.ts";
import { finished, keepOperation, type Operation } from "../operations.ts";
import { contentsShape, learningFields, learnOptions, learnStored } from "./request.ts";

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
  const options = {
    ...learnOptions(request, "OVERWRITE", engine.clock.now()),
    ...batching(call, request),
    metadata: await redacted(engine, request.metadata),
  };
  const events = await redactEvents(engine, request.directContentsSource?.events ?? []);
  const { scopePk, jobs } = await writeScope(ref, async (write) => {
    // An event that is not yet learnable is new, or was appended to a session of this scope under the same id.
    const { rows } = await appendEvents(write, events, { learn: false, onConflict: "skip" });
    const resent = await jobsOfEvents(write.tx, pksOf(rows));
    const fresh = rows.filter((row) => row.learnable === 0);
    const job = await learnStored(write, fresh, options);
    // Resent events may still be in the job that first took them. That is the call's operation if it brings no other.
    return { scopePk: write.scope.pk, jobs: job ? [job] : resent.filter(({ kind }) => kind === "learn") };
  });
  for (const job of jobs) engine.worker.expect(job);
  const ids = unique(jobs.toSorted((a, b) => a.pk - b.pk).map((job) => job.id));
  const name = await keepOperation(call, { kind: "learning", jobs: ids, known: [] }, { scopePk, id: ids.at(-1) });
  return ids.length > 0 ? { name } : finished(name, "learning", { generatedMemories: [] });
}
