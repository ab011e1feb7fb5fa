// Starts a listening server with a key and a scripted model, and runs the command in its arguments against it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openRuntime } from "../../src/api/open.ts";
import { createKey } from "../../src/server/keys.ts";
import { startServer } from "../../src/server/start.ts";
import { hashEmbedder, scriptedModel } from "../../src/testing/index.ts";

const model = scriptedModel([
  { when: "live in Lyon", facts: ["I live in Lyon"], profiles: { developer: { city: "Lyon" } } },
  { when: "work with Django", profiles: { developer: { stack: ["Django"], years_coding: 7 } } },
  {
    when: "moved to Nice",
    facts: [{ text: "I moved to Nice", replaces: "Lyon" }],
    profiles: { developer: { city: "Nice" } },
  },
  { when: "work with Rust", profiles: { developer: { stack: ["Rust"] } } },
  { when: "like tea", facts: ["I like tea"] },
  { when: "own a kayak", facts: ["I own a kayak"] },
  { when: "break the model", error: "The endpoint is down." },
]);

const runtime = await openRuntime({
  store: ":memory:",
  model,
  embedder: hashEmbedder(),
  worker: { allBanks: true },
  onError: (error) => error.code === "model_unavailable" || console.error(error),
});
const { key } = await createKey(runtime.engine.store);
const server = await startServer(runtime, { port: 0 });
await runtime.send("open", {
  bank: "native",
  input: {
    profiles: {
      account: {
        schema: {
          type: "object",
          properties: {
            tier: { const: "basic" },
            seats: { type: ["integer", "null"], exclusiveMinimum: 0 },
            home: { $ref: "#/$defs/place" },
          },
          additionalProperties: { type: "string" },
          $defs: { place: { type: "object", properties: { zip: { type: "string" } }, additionalProperties: false } },
        },
      },
    },
  },
});

// The clients get none of this environment, so that they find no cloud credentials and no proxy.
const env = {
  PATH: process.env.PATH,
  INGAT_URL: server.url,
  INGAT_KEY: key,
  METADATA_SERVER_DETECTION: "none",
  NO_GCE_CHECK: "true",
  OTEL_SDK_DISABLED: "true",
};
const [command, ...parameters] = process.argv.slice(2);
const [status] = await once(spawn(command, parameters, { env, stdio: "inherit", timeout: 600_000 }), "exit");
await server.close();
await runtime.close();
process.exitCode = status ?? 1;
