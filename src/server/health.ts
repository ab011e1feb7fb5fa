import { Hono } from "hono";
import { defaultBank } from "../core/bank.ts";
import type { Engine } from "../engine/engine.ts";
import { findBank } from "../store/banks.ts";

/** For a supervisor's probes, on a server and on a worker. They hold no data, so they need no key. */
export function healthRoutes({ store }: Engine): Hono {
  return new Hono()
    .get("/livez", (context) => context.json({ status: "alive" }))
    .get("/healthz", async (context) => {
      // Any read shows that the store answers.
      await findBank(store.db, defaultBank);
      return context.json({ status: "ready" });
    });
}
