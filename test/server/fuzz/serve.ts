// A seeded server for .ci/steps/schemathesis.sh. It prints its URL, and removes its store when it is stopped.
import { once } from "node:events";
import { openRuntime } from "../../../src/api/open.ts";
import { createLog } from "../../../src/server/log.ts";
import { startServer } from "../../../src/server/start.ts";
import { openStore } from "../../../src/store/open.ts";
import { hashEmbedder } from "../../../src/testing/index.ts";
import { seedWorld, worldModel } from "../world.ts";

const postgresSchema = `fuzz_${process.pid}`;
const options = { store: process.argv[2], postgresSchema, model: worldModel(), embedder: hashEmbedder() };
const runtime = await openRuntime(options);
try {
  await seedWorld(runtime);
  const server = await startServer(runtime, { port: 0, log: createLog("error") });
  console.log(server.url);
  await once(process, "SIGTERM");
  await server.close();
} finally {
  await runtime.close();
  const store = await openStore(options);
  if (store.kind === "postgres") await store.query(`drop schema ${postgresSchema} cascade`, []);
  await store.close();
}
