import { Hono } from "hono";
import type { Runtime } from "../api/open.ts";
import type { Operation } from "../api/operation.ts";
import { operations } from "../api/operations/index.ts";
import type { OperationName } from "../api/transport.ts";
import type { Grant } from "../core/grant.ts";
import type { Scope } from "../core/scope.ts";
import { inSpan } from "../core/trace.ts";
import type { Engine } from "../engine/engine.ts";
import { defaultWaits } from "../memory-bank/call.ts";
import { findRoute } from "../memory-bank/routes.ts";
import { readJson } from "./body.ts";
import { sendAs } from "./granted.ts";

export interface ServerEnv {
  Variables: {
    grant: Grant;
    /** Names the route in logs and metrics, for a handler that does its own routing. It holds no id. */
    route?: string;
  };
}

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

/** Google's Memory Bank API. Failures are thrown, for the server to pass to `googleErrorResponse`. */
export function memoryBankRoutes(engine: Engine, waits = defaultWaits): Hono<ServerEnv> {
  const app = new Hono<ServerEnv>();
  for (const version of ["/v1beta1/", "/v1/"]) {
    app.all(`${version}*`, async (context) => {
      const { method, url } = context.req;
      const { path, route } = findRoute(method, new URL(url).pathname.slice(version.length));
      context.set("route", `${version}${path.pattern}`);
      const body = method === "GET" ? {} : await readJson(context);
      const call = { engine, grant: context.get("grant"), path, query: context.req.query(), body, waits };
      const attributes = { "http.route": `${version}${path.pattern}` };
      const run = () => route.run({ ...call, access: route.access });
      return context.json(await inSpan("ingat.memory_bank", { attributes }, run));
    });
  }
  return app;
}
