import { onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { createApp } from "../../src/server/app.ts";
import { createKey } from "../../src/server/keys.ts";
import { createLog } from "../../src/server/log.ts";
import { startServer } from "../../src/server/start.ts";
import { hashEmbedder } from "../../src/testing/index.ts";

/** With the default bank. It is closed when the test ends. */
export async function testRuntime(options = {}) {
  const defaults = { store: ":memory:", model: false, embedder: hashEmbedder(), worker: false, onError() {} };
  const runtime = await openRuntime({ ...defaults, ...options });
  onTestFinished(() => runtime.close());
  await runtime.send("open", { bank: "default", input: {} });
  return runtime;
}

/** A server with no port. `call` runs an operation, and gives its status and body. */
export async function testApp(serverOptions = {}, runtimeOptions = {}) {
  const runtime = await testRuntime(runtimeOptions);
  const logged = [];
  const log = createLog("debug", { write: (line) => logged.push(line) });
  const app = createApp(runtime, { log, ...serverOptions });
  return {
    runtime,
    app,
    logged,
    keyFor: async (limits = {}) => (await createKey(runtime.engine.store, limits)).key,
    async call(name, body = {}, { key = undefined, bank = "default", headers = {} } = {}) {
      const response = await app.request(`/api/v1/banks/${bank}/${name}`, {
        method: "POST",
        headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
        body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
      });
      return { status: response.status, headers: response.headers, body: await response.json() };
    },
  };
}

/** A server on a free loopback port. It stops when the test ends. */
export async function listen(runtime, options = {}) {
  const server = await startServer(runtime, { port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}
