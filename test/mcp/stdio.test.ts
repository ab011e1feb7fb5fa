import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { freshStore, scratchFolder } from "../support/stores.ts";
import { connect, secret } from "./support.ts";

const ingat = (...args) => ["--import", "tsx", "src/cli/main.ts", ...args];
const mcp = (store, ...flags) => ingat("mcp", "--store", store, "--no-model", "--scope", "repo=shop", ...flags);
const start = (args) => connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));

it("works with no language model, redacts, and shares its file with the command line", async () => {
  const place = freshStore("sqlite");
  const { store } = place.location;
  await (await place.open({ embedder: false })).scope({ user_id: "ana" }).record("I deploy from my laptop");
  const { call } = await start(mcp(store, "--no-embedder", "--also-read", "user_id=ana"));

  const { id } = await call("remember", { text: `We deploy on Fridays with ${secret}` });
  expect(await place.dump()).not.toContain(secret);
  expect((await call("search", { query: "Fridays" })).hits).toMatchObject([{ id, scope: { repo: "shop" } }]);
  expect((await call("context", { query: "deploy" })).text).toMatch(/laptop.*Fridays/s);
  const search = ingat("search", "Fridays", "--store", store, "--no-embedder", "--scope", "repo=shop", "--json");
  expect(JSON.parse((await promisify(execFile)(process.execPath, search)).stdout)).toMatchObject([{ id }]);

  expect(await call("forget", { ids: [id] })).toEqual({ events: 1, memories: 0 });
  expect(await place.dump()).not.toContain("Fridays");
});

it("shakes hands and saves while the embedder never answers", async () => {
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => silent.close().closeAllConnections());
  const embedder = ["--embedder-url", `http://127.0.0.1:${silent.address().port}/v1`, "--embedder-name", "slow"];
  const { call } = await start(mcp(freshStore("sqlite").location.store, ...embedder));
  const { id } = await call("remember", { text: "We deploy on Fridays" });
  expect((await call("search", { query: "Fridays" })).hits).toMatchObject([{ id }]);
});

it("shakes hands with a store that will not open, says why, and tries again", async () => {
  const store = join(scratchFolder(), "ingat.db");
  mkdirSync(store);
  const { call, tools } = await start(mcp(store, "--no-embedder", "--read-only"));
  expect(tools).toHaveLength(4);
  await expect(call("context")).rejects.toThrow(/ingat\.db/);
  rmdirSync(store);
  expect(await call("context")).toEqual({ text: "" });
});

it("exits when its input ends, having written nothing", async () => {
  const child = spawn(process.execPath, mcp(freshStore("sqlite").location.store, "--no-embedder"));
  onTestFinished(() => child.kill());
  const output = child.stdout.toArray();
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await output).toEqual([]);
});
