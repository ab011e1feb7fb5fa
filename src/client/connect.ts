import { z } from "zod";
import { Memory } from "../api/handles/memory.ts";
import { asProfileConfigs, type ProfileSchemas } from "../api/handles/schemas.ts";
import type { OperationName, Request, Transport } from "../api/transport.ts";
import { untilAborted } from "../core/abort.ts";
import { defaultBank } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import { parse } from "../core/shapes.ts";
import { post } from "./http.ts";

export interface ClientOptions<Schemas extends ProfileSchemas = ProfileSchemas> {
  /** Where `ingat serve` listens, such as `http://127.0.0.1:7464`. */
  url: string;
  /** From `ingat keys create`. */
  apiKey?: string | undefined;
  /** Default `default`. */
  bank?: string;
  /** Zod or JSON Schemas by id. They are added to the bank's stored ones, if the key may configure it. */
  profiles?: Schemas;
  /** Hears of failures that no call is waiting for. The default prints one line to standard error. */
  onError?(error: IngatError): unknown;
  /** How long a call waits. Default: 30 seconds, and 5 minutes for a call that waits for models or bulk work. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

const callback = z.custom((value) => typeof value === "function", "expected a function").optional();

const optionsShape = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "expected a URL such as http://127.0.0.1:7464", abort: true })
    .transform((url) => new URL(url))
    .refine((url) => url.username === "" && url.password === "", "pass the key as `apiKey`, not in the URL")
    .transform((url) => url.origin + url.pathname.replace(/\/+$/, "")),
  apiKey: z
    .string()
    .trim()
    .regex(/^[!-~]*$/, "is not a key")
    .optional(),
  bank: z.string().default(defaultBank),
  profiles: z.unknown().optional(),
  onError: callback,
  timeoutMs: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  fetch: callback,
});

const slowOperations = new Set<OperationName>([
  "remember",
  "settle",
  "relearn",
  "maintain",
  "restore",
  "import",
  "import.events",
  "sessions.end",
  "sessions.window",
  "procedures.learn",
  "knowledge.add",
  "knowledge.reindex",
  "knowledge.drop",
  "forget",
  "scopes.forget",
  "banks.delete",
]);
const startMs = 3000;

/**
 * The handles of `openMemory`, on a server. If the server is down this still resolves and tells `onError`:
 * calls then fail with `server_unavailable` until it is back.
 *
 * ```ts
 * const memory = await connectMemory({ url: "http://127.0.0.1:7464", apiKey });
 * await memory.scope({ user_id: "ana" }).record("I moved to Lyon last week.");
 * ```
 */
export async function connectMemory<Schemas extends ProfileSchemas = ProfileSchemas>(
  options: ClientOptions<Schemas>,
): Promise<Memory<Schemas>> {
  const { url, apiKey, bank, timeoutMs } = parse(optionsShape, options, "connectMemory");
  const { onError = (error) => process.stderr.write(`ingat: ${error.message}\n`) } = options;
  const profiles = asProfileConfigs(options.profiles ?? {});
  const endpoint = { url, apiKey, fetch: options.fetch ?? fetch };
  const report = (error: IngatError) => void (async () => onError(error))().catch(() => {});
  const timeoutOf = (name: OperationName) => timeoutMs ?? (slowOperations.has(name) ? 300_000 : 30_000);

  async function openBank(waitMs: number): Promise<void> {
    try {
      await post(endpoint, "open", { bank, input: { profiles } }, waitMs);
    } catch (error) {
      if (!(error instanceof IngatError) || error.code !== "forbidden") throw error;
      // A limited key may use the bank with the schemas that it has.
      await post(endpoint, "open", { bank, input: {} }, waitMs);
      report(error);
    }
  }

  let opened: Promise<void> | undefined;
  function ensureOpen(waitMs: number): Promise<void> {
    opened ??= openBank(waitMs).catch((error) => {
      opened = undefined;
      throw error;
    });
    return opened;
  }

  async function call(name: OperationName, request: Request): Promise<unknown> {
    await untilAborted(ensureOpen(timeoutOf("open")), request.signal);
    return post(endpoint, name, request, timeoutOf(name));
  }

  const calls = new Set<Promise<unknown>>();
  let closed = false;
  const transport: Transport = {
    report,
    async send(name, request) {
      if (closed) throw new IngatError("closed", "This memory has been closed.");
      const result = call(name, request).finally(() => calls.delete(result));
      calls.add(result);
      return result;
    },
    async close() {
      closed = true;
      await Promise.allSettled(calls);
    },
  };

  await ensureOpen(Math.min(startMs, timeoutOf("open"))).catch((error) => {
    if (!(error instanceof IngatError && error.retryable)) throw error;
    report(error);
  });
  return new Memory(transport, bank);
}
