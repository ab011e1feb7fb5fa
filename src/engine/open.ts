import { type Clock, type EmbedderRuntime, type Model, type Reranker, systemClock } from "../core/contracts.ts";
import { asIngatError, type IngatError } from "../core/errors.ts";
import type { Store } from "../store/store.ts";
import type { Engine } from "./engine.ts";
import { runLearning } from "./learning/learn.ts";
import { runProcedureLearning } from "./procedures/learn.ts";
import type { Tasks } from "./queue/step.ts";
import { QueueWorker, type WorkerOptions } from "./queue/worker.ts";
import { scheduleMaintenance } from "./retention/schedule.ts";
import { openSearchIndex } from "./search/open.ts";
import { archiveAfterLearning, runFinalSummary } from "./sessions/end.ts";
import { runRollingSummary } from "./sessions/rolling.ts";
import { upgradeStoredScopes } from "./transfer/upgrade.ts";

export interface EngineParts {
  store: Store;
  model: Model | undefined;
  /** No model was named, as opposed to `model: false`. */
  missingModel: boolean;
  embedder: EmbedderRuntime | undefined;
  rerank: Reranker | undefined;
  redact: Engine["redact"];
  knowledge: Engine["knowledge"];
  clock?: Clock;
  worker: WorkerOptions | false;
  onError(error: IngatError): unknown;
}

const tasks: Tasks = {
  async learn(run) {
    await runLearning(run);
    await archiveAfterLearning(run);
  },
  summarize: runFinalSummary,
  "rolling-summary": runRollingSummary,
  procedure: runProcedureLearning,
};

/** `stop` ends the engine's own work. The store and the models stay with whoever opened them. */
export async function startEngine(parts: EngineParts): Promise<{ engine: Engine; stop(): Promise<void> }> {
  const { store, model, embedder, rerank, redact, knowledge, clock = systemClock } = parts;
  // A handler that throws or rejects must not take the worker down with it.
  const report = (error: IngatError) => void (async () => parts.onError(error))().catch(() => {});
  const index = await openSearchIndex({ store, clock, embedder, rerank, report });
  const engine: Engine = {
    ...{ store, clock, model, embedder, index, redact, knowledge, report, banks: new Map() },
    get worker() {
      return worker;
    },
  };
  const worker: QueueWorker = new QueueWorker(engine, tasks, parts.worker || {}, parts.missingModel);
  await upgradeStoredScopes(engine);
  if (parts.worker !== false) worker.start();
  const lastMaintenance = parts.worker === false ? undefined : scheduleMaintenance(engine);
  async function stop(): Promise<void> {
    await worker.close();
    await lastMaintenance?.();
    await index.close().catch((error) => report(asIngatError(error)));
  }
  return { engine, stop };
}
