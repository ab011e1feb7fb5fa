import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** Starts Node with these arguments, and stops it when this process ends. */
export function start(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, args, { stdio: "inherit", env: { ...process.env, ...env } });
  process.once("exit", () => child.kill());
  return child;
}

export async function run(args: string[], env?: Record<string, string>): Promise<void> {
  const [code] = await once(start(args, env), "exit");
  assert.equal(code, 0, `${args.join(" ")} failed`);
}

export async function freePort(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

export async function until(what: string, check: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    if (await check().catch(() => false)) return;
  }
  assert.fail(`Gave up waiting until ${what}.`);
}
