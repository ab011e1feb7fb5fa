import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Runtime } from "../api/open.ts";
import { defaultBank } from "../core/bank.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { createApp } from "./app.ts";
import { errorResponse, publicError } from "./faults.ts";
import { healthRoutes } from "./health.ts";
import { listKeys } from "./keys.ts";
import { checkOptions, type ServerOptions } from "./options.ts";
import { isLoopback } from "./origins.ts";

export interface RunningServer {
  url: string;
  /** Takes no new requests, and waits up to `graceMs` for those in flight. The runtime stays open. */
  close(): Promise<void>;
}

// Longer than a load balancer keeps an idle connection, so that it never reuses one that we are closing.
const keepAliveTimeout = 75_000;

export async function startServer(runtime: Runtime, options: ServerOptions = {}): Promise<RunningServer> {
  const address = checkOptions(options);
  const { host } = address;
  if (!isLoopback(host) && (await listKeys(runtime.engine.store)).every((key) => key.revokedAt)) {
    throw new IngatError(
      "invalid_input",
      `Other machines can reach ${host}, and the store has no key. Run \`ingat keys create\` first.`,
    );
  }
  await runtime.send("open", { bank: defaultBank, input: {} });
  return listen(createApp(runtime, options).fetch, address, "--port");
}

/** A worker's port. It answers only the probes, which tell nothing of the data, so any address will do. */
export function startHealthServer(runtime: Runtime, options: Pick<ServerOptions, "host" | "port">) {
  const app = healthRoutes(runtime.engine).onError((error) => errorResponse(publicError(asIngatError(error))));
  return listen(app.fetch, checkOptions(options), "--health-port");
}

async function listen(
  answer: Parameters<typeof getRequestListener>[0],
  { host, port, graceMs }: { host: string; port: number; graceMs: number },
  portFlag: string,
): Promise<RunningServer> {
  const server = createServer({ keepAliveTimeout });
  const stop = gracefulStop(server, graceMs);
  server.on("request", getRequestListener(answer));
  await once(server.listen(port, host), "listening").catch((error) => {
    if (error.code !== "EADDRINUSE") throw asIngatError(error, "invalid_input", `Cannot listen on ${host}: `);
    throw new IngatError("conflict", `Port ${port} of ${host} is in use. Choose another with ${portFlag}.`);
  });
  let closed: Promise<void> | undefined;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => (closed ??= stop()),
  };
}

function gracefulStop(server: Server, graceMs: number): () => Promise<void> {
  const inFlight = new Set<ServerResponse>();
  server.on("request", (_, response) => {
    if (!server.listening) response.shouldKeepAlive = false;
    inFlight.add(response);
    response.on("close", () => {
      inFlight.delete(response);
      // A connection that never sent a request would otherwise hold the stop up.
      if (!server.listening && inFlight.size === 0) server.closeAllConnections();
    });
  });
  return async () => {
    const closed = once(server.close(), "close");
    for (const response of inFlight) response.shouldKeepAlive = false;
    const deadline = setTimeout(() => server.closeAllConnections(), inFlight.size > 0 ? graceMs : 0);
    await closed;
    clearTimeout(deadline);
  };
}
