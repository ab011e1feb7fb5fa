import { Hono } from "hono";
import { own } from "../../core/json.ts";
import type { Engine } from "../../engine/engine.ts";
import { notFound } from "../../memory-bank/errors.ts";
import { parsePath } from "../../memory-bank/path.ts";
import { readJson } from "../body.ts";
import type { ServerEnv } from "../grant.ts";
import type { Patience } from "./call.ts";
import { routes } from "./routes.ts";

export { googleErrorResponse } from "../../memory-bank/errors.ts";

const defaultPatience: Patience = { generateMs: 10_000, pollMs: 1000, workerMs: 3000 };

/** Google's Memory Bank API. Failures are thrown, for the server to pass to `googleErrorResponse`. */
export function memoryBankRoutes(engine: Engine, patience = defaultPatience): Hono<ServerEnv> {
  const app = new Hono<ServerEnv>();
  for (const version of ["/v1beta1/", "/v1/"]) {
    app.all(`${version}*`, async (context) => {
      const { method, url } = context.req;
      const path = parsePath(new URL(url).pathname.slice(version.length));
      const route = path && own(routes, `${method} ${path.pattern}`);
      if (!path || !route) throw notFound(`${method} route at this path in the Memory Bank API`);
      context.set("route", `${version}${path.pattern}`);
      const body = method === "GET" ? {} : await readJson(context);
      const call = { engine, grant: context.get("grant"), path, query: context.req.query(), body, patience };
      return context.json(await route.run({ ...call, access: route.access }));
    });
  }
  return app;
}
