import { z } from "zod";
import { defaultBank } from "../core/bank.ts";
import type { Clock, Progress } from "../core/contracts.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { parse } from "../core/shapes.ts";
import type { Engine } from "../engine/engine.ts";
import { startEngine } from "../engine/open.ts";
import type { WorkerOptions } from "../engine/queue/worker.ts";
import { type RedactOption, resolveRedaction } from "../engine/write/redaction.ts";
import { type KnowledgeBackend, knowledgeBackendShape } from "../knowledge/backend.ts";
import {
  type EmbedderOption,
  type ModelOption,
  type RerankerOption,
  resolveEmbedder,
  resolveModel,
  resolveReranker,
} from "../models/index.ts";
import { openStore, type StoreOptions } from "../store/open.ts";
import { dispatch } from "./dispatch.ts";
import { Banks, type Memory } from "./handles/memory.ts";
import type { ProfileSchemas } from "./handles/schemas.ts";
import type { Transport } from "./transport.ts";

export interface MemoryOptions<Schemas extends ProfileSchemas = ProfileSchemas> extends StoreOptions {
  /** What learns. Left out, `INGAT_MODEL_URL` and `INGAT_MODEL_NAME` name one. Without one, events wait in the queue. */
  model?: ModelOption;
  /** What finds by meaning. Left out, a small local model; false searches by keyword alone. */
  embedder?: EmbedderOption;
  /** Reorders the best hits of a search. Off by default. */
  reranker?: RerankerOption;
  /** Zod or JSON Schemas by id. They are added to the bank's stored ones. */
  profiles?: Schemas;
  /** Keeps the knowledge base in ChromaDB. See `ingat/chroma`. */
  knowledge?: KnowledgeBackend;
  /** Default `default`. */
  bank?: string;
  /** Runs on all content before it is stored, embedded or sent to a model. */
  redact?: RedactOption;
  /** False starts no timer, for serverless hosts, which call `settle`. */
  worker?: boolean | WorkerOptions;
  /** Hears of failures that no call is waiting for. The default prints one line to standard error. */
  onError?(error: IngatError): unknown;
  /** Follows a local model's download. */
  onProgress?(progress: Progress): void;
  /** For tests. See `ingat/testing`. */
  clock?: Clock;
}

const callback = z.custom((value) => typeof value === "function", "expected a function").optional();
// The store, models and schemas are checked where they are used.
const checkedLater = z.unknown().optional();

const optionsShape = z.strictObject({
  store: checkedLater,
  postgresSchema: z.string().optional(),
  migrate: z.boolean().optional(),
  model: checkedLater,
  embedder: checkedLater,
  reranker: checkedLater,
  profiles: checkedLater,
  knowledge: knowledgeBackendShape.optional(),
  bank: checkedLater,
  redact: checkedLater,
  worker: z
    .union([z.boolean(), z.strictObject({ concurrency: z.int().min(1).optional(), allBanks: z.boolean().optional() })])
    .optional(),
  onError: callback,
  onProgress: callback,
  clock: checkedLater,
});

/** An engine in this process, with everything that it needs. */
export interface Runtime extends Transport {
  engine: Engine;
}

export async function openRuntime(options: MemoryOptions): Promise<Runtime> {
  parse(optionsShape, options, "openMemory");
  const hooks = { onProgress: options.onProgress };
  const redact = resolveRedaction(options.redact);
  const model = resolveModel(options.model, hooks);
  const embedder = resolveEmbedder(options.embedder, hooks);
  const reranker = resolveReranker(options.reranker, hooks);
  const store = await openStore(options);
  const closeModels = () => Promise.allSettled([model?.close?.(), embedder?.close(), reranker?.close()]);
  const { engine, stop } = await startEngine({
    store,
    model,
    missingModel: !model && options.model === undefined,
    embedder,
    rerank: reranker?.rerank,
    redact,
    knowledge: options.knowledge,
    clock: options.clock,
    worker: options.worker === true ? {} : (options.worker ?? {}),
    onError: options.onError ?? ((error) => process.stderr.write(`ingat: ${error.message}\n`)),
  }).catch(async (error) => {
    await Promise.all([closeModels(), store.close()]);
    throw error;
  });

  let calls = 0;
  let onIdle: (() => void) | undefined;
  let closed: Promise<void> | undefined;
  async function close(): Promise<void> {
    await engine.worker.close();
    if (calls > 0) await new Promise<void>((resolve) => (onIdle = resolve));
    await stop();
    await closeModels();
    await store.close();
  }
  return {
    engine,
    report: engine.report,
    close: () => (closed ??= close()),
    async send(name, request) {
      if (closed) throw new IngatError("closed", "This memory has been closed.");
      calls++;
      try {
        return await dispatch(engine, name, request);
      } finally {
        if (--calls === 0) onIdle?.();
      }
    },
  };
}

/**
 * Opens a store, and makes it if it is new.
 *
 * ```ts
 * const memory = await openMemory({ store: "./ingat.db" });
 * const ana = memory.scope({ user_id: "ana" });
 * await ana.record("I moved to Lyon last week.");
 * const { text } = await ana.context("Where does Ana live?");
 * ```
 */
export async function openMemory<Schemas extends ProfileSchemas = ProfileSchemas>(
  options: MemoryOptions<Schemas> = {},
): Promise<Memory<Schemas>> {
  const { bank = defaultBank, profiles } = options;
  const runtime = await openRuntime(options).catch((error) => Promise.reject(asIngatError(error)));
  try {
    return await new Banks(runtime, bank).open(bank, { profiles });
  } catch (error) {
    await runtime.close();
    throw error;
  }
}
