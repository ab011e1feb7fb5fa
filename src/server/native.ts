import { Hono } from "hono";
import type { Runtime } from "../api/open.ts";
import type { Operation } from "../api/operation.ts";
import { operations } from "../api/operations/index.ts";
import type { OperationName } from "../api/transport.ts";
import type { Scope } from "../core/scope.ts";
import { readJson } from "./body.ts";
import type { ServerEnv } from "./grant.ts";
import { sendAs } from "./granted.ts";

/** One route for each operation. Its body is the operation's input, and the scope if it works on one. */
export function nativeRoutes(runtime: Runtime): Hono<ServerEnv> {
  const routes = new Hono<ServerEnv>();
  for (const [name, { level }] of Object.entries(operations) as [OperationName, Operation][]) {
    routes.post(`/api/v1/banks/:bank/${name}`, async (context) => {
      const body = await readJson(context);
      const { scope, ...rest } = body;
      const result = await sendAs(runtime, context.get("grant"), name, {
        bank: context.req.param("bank"),
        ...(level === "scope" ? { scope: scope as Scope, input: rest } : { input: body }),
        signal: context.req.raw.signal,
      });
      return context.body(JSON.stringify(result ?? null), 200, { "content-type": "application/json" });
    });
  }
  return routes;
}
