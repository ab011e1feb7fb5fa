import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { matchedRoutes } from "hono/route";
import type { Runtime } from "../api/open.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { authorize } from "../core/grant.ts";
import { googleErrorResponse } from "../memory-bank/format/errors.ts";
import { authenticator } from "./authenticate.ts";
import { readJson } from "./body.ts";
import { errorResponse, publicError, statusOfCode } from "./faults.ts";
import { grantedTransport } from "./granted.ts";
import { healthRoutes } from "./health.ts";
import { inspectorRoutes } from "./inspector.ts";
import { type Log, logFailure } from "./log.ts";
import { createMetrics } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";
import { checkOptions, type ServerOptions } from "./options.ts";
import { isLoopback, originCheck } from "./origins.ts";
import { rateLimiter } from "./rate.ts";
import { memoryBankRoutes, nativeRoutes, type ServerEnv } from "./routes.ts";

type AppEnv = ServerEnv & { Variables: { keyId?: string; code?: string } };

const probes = new Set(["GET /healthz", "GET /livez", "GET /metrics"]);

/** The whole server, as a request in and a response out. */
export function createApp(runtime: Runtime, options: ServerOptions = {}): Hono<AppEnv> {
  const { engine } = runtime;
  const { log, rateLimit, ...welcome } = checkOptions(options);
  const checkOrigin = originCheck(welcome);
  const authenticate = authenticator(engine.store, !isLoopback(welcome.host));
  const countRequest = rateLimiter(rateLimit, engine.clock);
  const metrics = createMetrics(engine);
  const app = new Hono<AppEnv>();

  app.onError((error, context) => refuse(context, asIngatError(error), log));
  app.notFound((context) =>
    refuse(
      context,
      new IngatError("not_found", "There is no such route. Operations take POST, and /openapi.json lists them."),
      log,
    ),
  );

  app.use(async (context, next) => {
    const started = performance.now();
    await next();
    const ms = Math.round((performance.now() - started) * 100) / 100;
    const route = routeOf(context);
    const { status } = context.res;
    metrics.observe(route, status, ms);
    const line = { route, status, ms, keyId: context.get("keyId"), code: context.get("code") };
    log[probes.has(route) && status === 200 ? "debug" : "info"](line, "request");
  });
  app.use((context, next) => {
    checkOrigin(context.req);
    return next();
  });
  if (welcome.allowedOrigins.length > 0) {
    app.use(cors({ origin: welcome.allowedOrigins, exposeHeaders: ["retry-after"], maxAge: 600 }));
  }

  app.route("/", healthRoutes(engine));
  let document: object | undefined;
  app.get("/openapi.json", (context) => {
    document ??= openApiDocument();
    return context.json(document);
  });
  app.get("/api/v1/access", async (context) => {
    const caller = await authenticate(context.req);
    const access = { keyRequired: !caller || caller.keyId !== undefined, grant: caller?.grant ?? null };
    return context.json(access, 200, { "cache-control": "no-store" });
  });
  app.route("/", inspectorRoutes());

  // Everything below needs a key.
  app.use(async (context, next) => {
    const caller = await authenticate(context.req);
    if (!caller) {
      throw new IngatError("unauthenticated", "Send a valid key as `Authorization: Bearer` or `x-goog-api-key`.");
    }
    context.set("grant", caller.grant);
    context.set("keyId", caller.keyId);
    countRequest(caller.keyId ?? "");
    await next();
  });
  app.get("/metrics", (context) => {
    authorize(context.get("grant"), { access: "read" });
    return metrics.scrape();
  });
  app.route("/", nativeRoutes(runtime));
  app.route("/", memoryBankRoutes(engine));
  app.all("/mcp", async (context) => {
    const grant = context.get("grant");
    const body = context.req.method === "POST" ? await readJson(context) : undefined;
    const { answerMcp } = await import("../mcp/http.ts");
    const transport = grantedTransport(runtime, grant);
    return answerMcp(context.req.raw, { transport, grant, authorize: (reach) => authorize(grant, reach), body });
  });
  return app;
}

/** The pattern, since a path holds ids that callers chose. */
function routeOf(context: Context<AppEnv>): string {
  const pattern = context.get("route") ?? matchedRoutes(context).find(({ path }) => path !== "/*")?.path;
  return pattern ? `${context.req.method} ${pattern}` : "other";
}

function refuse(context: Context<AppEnv>, error: IngatError, log: Log): Response {
  context.set("code", error.code);
  if (statusOfCode[error.code] >= 500) logFailure(log, error);
  const shown = publicError(error);
  const response = /^\/v1(beta1)?(\/|$)/.test(context.req.path) ? googleErrorResponse(shown) : errorResponse(shown);
  if (shown.code === "unauthenticated") response.headers.set("www-authenticate", "Bearer");
  if (shown.retryAfterMs) response.headers.set("retry-after", String(Math.ceil(shown.retryAfterMs / 1000)));
  return response;
}
