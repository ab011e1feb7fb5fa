import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { z } from "zod";
import { connectMemory, IngatError } from "../../src/client/index.ts";
import { listen, testApp, testRuntime } from "./support.ts";
import { ana, bob } from "./world.ts";

const profiles = { user: z.object({ city: z.string() }) };
const url = "http://localhost";

it("starts while the server is down, and stores its schemas when it is back", async () => {
  const runtime = await testRuntime();
  const server = await listen(runtime);
  await server.close();
  const errors = [];
  const memory = await connectMemory({
    url: server.url,
    bank: "shop",
    profiles,
    onError: (error) => errors.push(error),
  });
  expect(errors).toMatchObject([{ code: "server_unavailable", retryable: true }]);
  await expect(memory.scope(ana).profile("user")).rejects.toThrow("ECONNREFUSED");
  await listen(runtime, { port: Number(new URL(server.url).port) });
  expect(await memory.scope(ana).setProfile("user", { city: "Lyon" })).toEqual({ city: "Lyon" });
});

it("works with a limited key, and reports schemas that the key may not store", async () => {
  const { app, keyFor } = await testApp();
  const errors = [];
  const connect = (options) =>
    connectMemory({ url, fetch: app.request, onError: (error) => errors.push(error), ...options });
  await connect({ apiKey: await keyFor(), profiles });
  const apiKey = await keyFor({ bank: "default", scope: ana });

  const memory = await connect({ apiKey, profiles });
  expect(await memory.scope(ana).setProfile("user", { city: "Lyon" })).toEqual({ city: "Lyon" });
  await expect(memory.scope(bob).profile("user")).rejects.toMatchObject({ code: "forbidden" });
  expect(errors).toEqual([]);

  const drifted = await connect({ apiKey, profiles: { user: z.object({ town: z.string() }) } });
  expect(errors).toMatchObject([{ code: "forbidden", message: expect.stringContaining('"user"') }]);
  expect(await drifted.scope(ana).profile("user")).toEqual({ city: "Lyon" });

  await expect(connect({ apiKey, bank: "other" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(connect({ apiKey: "wrong" })).rejects.toMatchObject({ code: "unauthenticated" });
});

it("gives up at its timeout or its signal, and never sends a call twice", async () => {
  const sent = [];
  const fetch = async (address) => {
    sent.push(address);
    return address.endsWith("/open") ? Response.json({}) : new Promise(() => {});
  };
  const hasty = await connectMemory({ url: `${url}/memory/`, fetch, timeoutMs: 200 });
  await expect(hasty.scope(ana).record("hi")).rejects.toThrow("no answer in 200 ms");
  expect(sent.filter((address) => address === `${url}/memory/api/v1/banks/default/record`)).toHaveLength(1);
  const patient = await connectMemory({ url, fetch });
  await expect(patient.scopes({ signal: AbortSignal.timeout(5) })).rejects.toMatchObject({ code: "aborted" });
});

it("tells a proxy's answers from the server's", async () => {
  const errors = [];
  const behind = (status) =>
    connectMemory({
      url,
      fetch: async () => new Response("<html>", { status }),
      onError: (error) => errors.push(error),
    });
  await behind(502);
  expect(errors).toMatchObject([{ code: "server_unavailable", retryable: true }]);
  for (const status of [200, 307, 404]) await expect(behind(status)).rejects.toThrow("not from an Ingat server");
});

it("refuses bad options and input before sending them", async () => {
  const { app } = await testApp();
  const connect = (options) => connectMemory({ url, fetch: app.request, ...options });
  for (const options of [{ url: "localhost:7464" }, { url: "http://a:b@localhost" }, { bank: ".." }, { key: "k" }]) {
    await expect(connect(options)).rejects.toMatchObject({ code: "invalid_input" });
  }
  const memory = await connect({});
  await expect(memory.scope(ana).record("hi", { scope: bob })).rejects.toThrow('"scope"');
  await expect(memory.scope(ana).record({ payload: 1n })).rejects.toBeInstanceOf(IngatError);
  await memory.close();
  await expect(memory.scopes()).rejects.toMatchObject({ code: "closed" });
});

it("loads no engine, store, driver or tokenizer", () => {
  const packages = new Set();
  const files = new Set([new URL("../../src/client/index.ts", import.meta.url).href]);
  for (const file of files) {
    for (const [, name] of readFileSync(new URL(file), "utf8").matchAll(
      /^(?:import|export) (?!type )[^;]*? from "(.+)";/gm,
    )) {
      if (name.startsWith(".")) files.add(new URL(name, file).href);
      else packages.add(name);
    }
  }
  expect([...files].filter((file) => !/\/src\/(client|core|api\/handles|api\/transport)/.test(file))).toEqual([]);
  expect([...packages]).toEqual(["zod"]);
});
