import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { scratchFolder } from "../support/stores.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Builds the package for this file's tests, away from `dist`, which other tests may be using. Returns the script. */
export function builtCommand() {
  const folder = join(realpathSync(mkdtempSync(join(tmpdir(), "ingat-"))), "it's here");
  beforeAll(() => {
    const options = ["--noCheck", "--declaration", "false", "--outDir", join(folder, "dist")];
    execFileSync(join(root, "node_modules/.bin/tsc"), options, { cwd: root });
    copyFileSync(join(root, "package.json"), join(folder, "package.json"));
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  });
  afterAll(() => rmSync(join(folder, ".."), { recursive: true }));
  return join(folder, "dist/cli/main.js");
}

/** A home folder of its own, with no model and no embedder, in which the built command runs. */
export function machine(script, variables = {}) {
  const temporary = scratchFolder();
  const home = realpathSync(scratchFolder());
  const data = join(home, ".local/share/ingat");
  const env = { HOME: home, TMPDIR: temporary, PATH: process.env.PATH, INGAT_NO_EMBEDDER: "1", ...variables };
  const sockets = () => readdirSync(temporary, { recursive: true }).filter((name) => name.includes("/"));
  // The background process ends when its store is gone.
  onTestFinished(async () => {
    rmSync(data, { recursive: true, force: true });
    await expect.poll(sockets, { timeout: 60_000 }).toEqual([]);
  });

  const exec = (file, args, { stdin = "", cwd = home } = {}) =>
    new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
      execFile(file, args, { env, cwd }, done)
        .stdin.on("error", () => {})
        .end(stdin);
    });
  const ingat = (args, options) => exec(process.execPath, [script, ...args], options);
  return {
    home,
    data,
    sockets,
    exec,
    ingat,
    json: async (args, options) => JSON.parse((await ingat([...args, "--json"], options)).stdout),
    repository(name) {
      mkdirSync(join(home, name, ".git"), { recursive: true });
      return join(home, name);
    },
    session: (id, cwd, flags = []) =>
      hookSession(id, cwd, async (event) => {
        const { code, stdout, stderr } = await ingat(["hook", ...flags], { stdin: JSON.stringify(event) });
        expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
        return stdout;
      }),
  };
}

/** Plays a host's events through `hook`. Each resolves to the context that the agent is given. */
export function hookSession(session_id, cwd, hook) {
  let calls = 0;
  async function send(hook_event_name, fields) {
    const output = await hook({ hook_event_name, session_id, cwd, transcript_path: null, ...fields });
    if (output === "") return "";
    const { hookEventName, additionalContext } = JSON.parse(output).hookSpecificOutput;
    expect(hookEventName).toBe(hook_event_name);
    return additionalContext;
  }
  const call = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: `toolu_${calls++}` });
  return {
    send,
    start: (source = "startup") => send("SessionStart", { source }),
    prompt: (prompt) => send("UserPromptSubmit", { prompt }),
    tool: (name, input, tool_response) => send("PostToolUse", { ...call(name, input), tool_response }),
    ran: (command, stdout = "") =>
      send("PostToolUse", { ...call("Bash", { command }), tool_response: { stdout, stderr: "", interrupted: false } }),
    failed: (command, error) =>
      send("PostToolUseFailure", { ...call("Bash", { command }), error, is_interrupt: false }),
    reply: (last_assistant_message) => send("Stop", { last_assistant_message }),
    end: () => send("SessionEnd", { reason: "other" }),
  };
}
