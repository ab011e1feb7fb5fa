// Runs every example with a memory in its own process, and again through `ingat/client` and a real server.
import { startEndpoint } from "./support/endpoint.ts";
import { freePort, run, start, until } from "./support/processes.ts";

const examples = ["ai-sdk", "ai-sdk-7", "langgraph", "langchain", "adk", "openai-agents"];

const [endpoint, port] = [await startEndpoint(), await freePort()];
const url = `http://127.0.0.1:${port}`;
const server = start(["node_modules/.bin/ingat", "serve", "--store", ":memory:", "--port", port], {
  INGAT_MODEL_URL: endpoint,
  INGAT_MODEL_NAME: "learner",
  INGAT_EMBEDDER_URL: endpoint,
  INGAT_EMBEDDER_NAME: "embedder",
  INGAT_LOG_LEVEL: "warn",
});
await until("the server is ready", async () => (await fetch(`${url}/healthz`)).ok);

for (const example of examples) {
  console.log(example);
  await Promise.all(["", url].map((INGAT_URL) => run([`${example}.ts`], { INGAT_URL })));
}
server.kill();
