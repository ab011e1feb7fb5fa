import { once } from "node:events";
import { connect } from "node:net";
import { expect, it } from "vitest";
import { connectMemory } from "../../src/client/index.ts";
import { startHealthServer, startServer } from "../../src/server/start.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { gate } from "../support/stores.ts";
import { listen, testRuntime } from "./support.ts";
import { ana } from "./world.ts";

/** A server with a request in flight, whose model answers when `release` opens. */
async function busyServer(options) {
  const [asked, release] = [gate(), gate()];
  const model = scriptedModel(async () => {
    asked.open();
    await release.opened;
    return [{ when: "Lyon", facts: ["I live in Lyon"] }];
  });
  const runtime = await testRuntime({ model });
  const server = await listen(runtime, options);
  const memory = await connectMemory({ url: server.url });
  const remembering = memory.scope(ana).remember("I live in Lyon");
  await asked.opened;
  return { runtime, server, memory, remembering, release };
}

it("finishes the requests in flight when it stops, and takes no more", async () => {
  const { server, memory, remembering, release } = await busyServer({ graceMs: 600_000 });
  const stopped = server.close();
  await expect(memory.scopes()).rejects.toMatchObject({ code: "server_unavailable" });
  release.open();
  expect(JSON.stringify(await remembering)).toContain("I live in Lyon");
  await stopped;
});

it("cuts off a request that outlasts the grace, and keeps its work queued", async () => {
  const { runtime, server, remembering, release } = await busyServer({ graceMs: 10 });
  await Promise.all([server.close(), expect(remembering).rejects.toMatchObject({ code: "server_unavailable" })]);
  expect(await runtime.send("status", { bank: "default", input: {} })).toMatchObject({ pending: { events: 1 } });
  release.open();
});

it("does not wait for a connection that is silent", async () => {
  const server = await listen(await testRuntime(), { graceMs: 600_000 });
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  await Promise.all([server.close(), new Promise((closed) => socket.on("close", closed))]);
  expect(socket.destroyed).toBe(true);
});

it("says so when its port is taken", async () => {
  const runtime = await testRuntime();
  const port = Number(new URL((await listen(runtime)).url).port);
  await expect(startServer(runtime, { port })).rejects.toThrow(`Port ${port} of 127.0.0.1 is in use`);
});

it("gives a worker a port that answers the probes and nothing else", async () => {
  const runtime = await testRuntime();
  const { url, close } = await startHealthServer(runtime, { port: 0 });
  const statuses = () =>
    Promise.all(["/livez", "/healthz", "/metrics"].map(async (path) => (await fetch(url + path)).status));
  expect(await statuses()).toEqual([200, 200, 404]);
  await runtime.close();
  expect(await statuses()).toEqual([200, 503, 404]);
  await close();
});
