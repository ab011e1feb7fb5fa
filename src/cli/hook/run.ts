import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { homedir } from "node:os";
import { isAbsolute, parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { channelPath, dial, receive, send } from "../../hooks/channel.ts";
import { commonFlags, readVariables, variableOf } from "../flags.ts";
import type { Host } from "../host.ts";
import { mainScript } from "../script.ts";
import type { HookInvocation } from "./arguments.ts";

// This file runs on every tool call of an agent, so it loads nothing that it does not need.

const startMs = 5000;
const answerMs = 15_000;

/** Never rejects: any exit code but 0 disturbs the agent, and 2 blocks the user's prompt. */
export async function runHook(hook: HookInvocation, argv: string[], host: Host, signal: AbortSignal): Promise<void> {
  const inProcess = () => import("./in-process.ts");
  const report = async (error: unknown) => (await import("./report.ts")).reportFailure(host, error);
  try {
    if (hook.channel) return await (await inProcess()).serve(hook, hook.channel, host, signal);
    if (hook.args.length > 0) throw new Error(`The hook does not understand ${hook.args[0]}.`);
    const input = await readInput(host);
    const answered = wantsBackground(hook, host)
      ? await askBackground(hook, argv, host, input).catch(report)
      : undefined;
    host.stdout.write(answered ?? (await (await inProcess()).handle(hook, input, host, signal)));
  } catch (error) {
    await report(error);
  }
}

async function readInput({ stdin }: Host): Promise<string> {
  const chunks: Buffer[] = [];
  if (!stdin.isTTY) for await (const chunk of stdin) chunks.push(chunk);
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function wantsBackground({ command, given }: HookInvocation, { env }: Host): boolean {
  return !given.has("noBackground") && !readVariables(command.flags ?? {}, given, env).noBackground;
}

/** Undefined when the background process could not be started, or ended before it answered. */
async function askBackground(hook: HookInvocation, argv: string[], host: Host, input: string) {
  const { folder, identity } = describeSettings(hook, host);
  const path = channelPath(identity);
  const socket = (await dial(path)) ?? (await startBackground([...argv, "--channel", path], path, folder, host));
  if (!socket) return undefined;
  let late = false;
  socket.setTimeout(answerMs, () => {
    late = true;
    socket.destroy();
  });
  send(socket, input);
  const answer = await receive(socket);
  socket.destroy();
  if (!late) return answer;
  // It still has the event, and records it once the store is free.
  (await import("./report.ts")).reportFailure(host, `The store gave no answer in ${answerMs / 1000} seconds.`);
  return "";
}

/** Hooks share a background process only if they would have opened the same store and models with the same code. */
function describeSettings({ given }: HookInvocation, { env }: Host) {
  const settingOf = (name: keyof typeof commonFlags) =>
    given.get(name)?.[0] ?? env[variableOf(name, commonFlags[name])];
  const paths = [
    ...(["store", "config", "model", "embedder", "reranker"] as const).map(settingOf),
    env.INGAT_CACHE_DIR,
  ];
  const isRelative = (path = "") => !isAbsolute(path) && !/^(local$|$|~[/\\]|\w+:\/\/)/.test(path);
  // Otherwise it works from the root, so as not to hold on to a folder that the user may delete.
  const folder = paths.some(isRelative) ? process.cwd() : parse(mainScript).root;
  const files = [mainScript, settingOf("config")?.replace(/^~/, () => homedir())];
  const changes = files.map((file) => file && statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  const variables = Object.entries(env).filter(([name]) => /^(INGAT_|XDG_(DATA|CACHE)_HOME$)/.test(name));
  return { folder, identity: [mainScript, homedir(), folder, changes, [...given], variables.sort()] };
}

async function startBackground(argv: string[], path: string, cwd: string, { env }: Host): Promise<Socket | undefined> {
  const { spawn } = await import("node:child_process");
  const options = { cwd, env, detached: true, stdio: "ignore", windowsHide: true } as const;
  const child = spawn(process.execPath, [...process.execArgv, mainScript, ...argv], options);
  let ended = false;
  for (const event of ["error", "exit"]) child.on(event, () => (ended = true));
  child.unref();
  for (const deadline = performance.now() + startMs; !ended && performance.now() < deadline; ) {
    await sleep(10);
    const socket = await dial(path);
    if (socket) return socket;
  }
  // It ends at once when another hook's process got there first.
  return dial(path);
}
