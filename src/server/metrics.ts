import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Engine } from "../engine/engine.ts";
import { countJobs } from "../store/jobs.ts";

let processRegistry: Registry | undefined;

/** Its observers cannot be stopped, so a process has one. */
function processMetrics(): Registry {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  return processRegistry;
}

/** Labels hold only route patterns and numbers, never anything that a caller chose. */
export function createMetrics({ store }: Engine) {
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
  const jobs = new Gauge({ name: "ingat_jobs", help: "Jobs in the store's queue.", labelNames: ["state"], registers });
  return {
    observe(route: string, status: number, ms: number): void {
      requests.inc({ route, status });
      durations.observe({ route }, ms / 1000);
    },
    async scrape(): Promise<Response> {
      const counts = await countJobs(store.db, {}).catch(() => undefined);
      storeUp.set(counts ? 1 : 0);
      jobs.reset();
      for (const [parked, state] of counts ? ["pending", "failed"].entries() : []) {
        jobs.set({ state }, counts?.find((row) => row.parked === parked)?.jobs ?? 0);
      }
      const registry = Registry.merge([...registers, processMetrics()]);
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    },
  };
}
