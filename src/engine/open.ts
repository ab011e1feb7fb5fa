import { type Clock, type EmbedderRuntime, type Model, type Reranker, systemClock } from "../core/contracts.ts";
import { asIngatError, type IngatError } from "../core/errors.ts";
import type { Store } from "../store/store.ts";
import type { Engine } from "./engine.ts";
import { scheduleMaintenance } from "./lifecycle/schedule.ts";
import { Worker, type WorkerOptions } from "./queue/worker.ts";
import { openSearchIndex } from "./search/open.ts";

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

/** `stop` ends the engine's own work. The store and the models stay with whoever opened them. */
export async function startEngine(parts: EngineParts): Promise<{ engine: Engine; stop(): Promise<void> }> {
  const { store, model, embedder, rerank, redact, knowledge, clock = systemClock } = parts;
  // A handler that throws or rejects must not take the worker down with it.
  const report = (error: IngatError) => void (async () => parts.onError(error))().catch(() => {});
  const index = await openSearchIndex({ store, clock, embedder, rerank, report });
  const engine = { store, clock, model, embedder, index, redact, knowledge, report, banks: new Map() } as Engine;
  const worker = new Worker(engine, parts.worker || {}, parts.missingModel);
  Object.assign(engine, { worker });
  if (parts.worker !== false) worker.start();
  const lastMaintenance = parts.worker === false ? undefined : scheduleMaintenance(engine);
  async function stop(): Promise<void> {
    await worker.close();
    await lastMaintenance?.();
    await index.close().catch((error) => report(asIngatError(error)));
  }
  return { engine, stop };
}
