import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import pg from "pg";
import { openRuntime } from "../../src/api/open.ts";
import { createLog } from "../../src/server/log.ts";
import { startServer } from "../../src/server/start.ts";
import { hashEmbedder, scriptedModel } from "../../src/testing/index.ts";

const [role, given] = process.argv.slice(2);
const location = JSON.parse(given);
const onError = (error) => process.send({ fault: error.message });
const embedder = hashEmbedder();

/** Finds one fact in each event, so that a lost or repeated job shows in the counts. */
const model = scriptedModel(({ messages }) => {
  const said = new Set(JSON.stringify(messages).match(/I ordered parcel number \d{9}/g));
  return [...said].map((text) => ({ when: text, facts: [text] }));
});

const roles = {
  async server() {
    const runtime = await openRuntime({ ...location, model: false, embedder, worker: { allBanks: true }, onError });
    const server = await startServer(runtime, { port: 0, log: createLog() });
    return { url: server.url, close: () => server.close().then(runtime.close) };
  },
  async worker() {
    const runtime = await openRuntime({ ...location, model, embedder, worker: { allBanks: true }, onError });
    return { url: null, close: runtime.close };
  },
  /** The same HTTP library and driver, with no key, check, log or metric. */
  async bare() {
    const pool = new pg.Pool({ connectionString: location.store });
    const read = `select profiles from ${location.postgresSchema}.scopes where pk = $1`;
    const app = new Hono().get("/:pk", async (context) => {
      const { rows } = await pool.query(read, [context.req.param("pk")]);
      return context.json(JSON.parse(rows[0].profiles));
    });
    const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
    await once(server, "listening");
    return { url: `http://127.0.0.1:${server.address().port}`, close: () => pool.end() };
  },
};

const { url, close } = await roles[role]().catch(async (error) => {
  await new Promise((sent) => process.send({ fault: error.message }, sent));
  process.exit(1);
});
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  process.send({ usage: { cpu: user + system, modelCalls: model.calls.length } });
});
process.send({ url });
await Promise.race([once(process, "SIGTERM"), once(process, "disconnect")]);
await close();
process.exit();
