import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Engine } from "../engine/engine.ts";
import { countJobs } from "../store/jobs.ts";
import { countRejections } from "../store/rejections.ts";
import type { Db } from "../store/store.ts";
import { usageOf } from "../store/usage.ts";

let processRegistry: Registry | undefined;

/** Its observers cannot be stopped, so a process has one. */
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  return processRegistry;
}

/** Read afresh for each scrape, so that they cover every process's work. */
async function storeMetrics(db: Db, now: number): Promise<Registry> {
  const registry = new Registry();
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `ingat_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  const counts = await countJobs(db, {});
  const [pending, failed] = [0, 1].map((parked) => counts.find((row) => row.parked === parked));
  const jobs = new Gauge(named("jobs", "Jobs in the store's queue.", "state"));
  jobs.set({ state: "pending" }, pending?.jobs ?? 0);
  jobs.set({ state: "failed" }, failed?.jobs ?? 0);
  const age = Math.max(now - (pending?.oldest ?? now), 0) / 1000;
  new Gauge(named("oldest_job_age_seconds", "How long ago the oldest pending job was queued.")).set(age);

  const calls = new Counter(named("model_calls_total", "Calls that a language model answered.", "model"));
  const tokens = new Counter(named("model_tokens_total", "Tokens of those calls.", "model", "direction"));
  for (const { model, ...usage } of await usageOf(db, {})) {
    calls.inc({ model }, usage.calls);
    tokens.inc({ model, direction: "input" }, usage.inputTokens);
    tokens.inc({ model, direction: "output" }, usage.outputTokens);
  }
  new Counter(named("rejections_total", "Claims that were refused.")).inc(await countRejections(db));
  return registry;
}

/** Labels hold only route patterns, models' ids and numbers, never anything that a caller chose. */
export function createMetrics({ store, clock }: Engine) {
  const registers = [new Registry()];
  const requests = new Counter({
    name: "ingat_http_requests_total",
    help: "Requests answered.",
    labelNames: ["route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: "ingat_http_request_duration_seconds",
    help: "Time to answer a request.",
    labelNames: ["route"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers,
  });
  const storeUp = new Gauge({ name: "ingat_store_up", help: "1 when the store answered this scrape.", registers });
  return {
    observe(route: string, status: number, ms: number): void {
      requests.inc({ route, status });
      durations.observe({ route }, ms / 1000);
    },
    async scrape(): Promise<Response> {
      const stored = await storeMetrics(store.db, clock.now()).catch(() => undefined);
      storeUp.set(stored ? 1 : 0);
      const registry = Registry.merge([...registers, stored ?? new Registry(), processMetrics()]);
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    },
  };
}
