// How long the built command takes, as a multiple of Node's own start-up.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { fillAgentStore, knownError, knownQuestion } from "./agent-store.ts";

const { values } = parseArgs({
  options: { rounds: { type: "string", default: "30" }, events: { type: "string", default: "20000" } },
});
const bin = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "ingat-bench-"));
const env = { ...process.env, XDG_DATA_HOME: folder };
const emptyScript = join(folder, "empty.js");
writeFileSync(emptyScript, "");
const agents = join(folder, "agents.db");
await fillAgentStore(agents, folder, Number(values.events));

// The default embedder is on, so the hooks are timed while the background process embeds the whole store.
const hook = [bin, "hook", "--store", agents];
const event = (hook_event_name, fields) => (round) =>
  JSON.stringify({ hook_event_name, session_id: `now-${round}`, cwd: folder, ...fields });
const call = { tool_name: "Bash", tool_input: { command: "npm run migrate" } };
const succeeded = event("PostToolUse", { ...call, tool_response: { stdout: "Done" } });

const ana = ["--scope", "user_id=ana", "--store", join(folder, "ingat.db")];
const cases = [
  { name: "node empty.js", args: [emptyScript] },
  { name: "ingat --help", args: [bin, "--help"], limit: 2 },
  { name: "ingat search --help", args: [bin, "search", "--help"], limit: 2 },
  { name: "ingat record", args: [bin, "record", "I own a kayak", ...ana] },
  { name: "ingat search --no-embedder", args: [bin, "search", "kayak", "--no-embedder", ...ana] },
  { name: "hook: a tool call", args: hook, input: succeeded, limit: 3 },
  { name: "hook: a session's start", args: hook, input: event("SessionStart"), says: "ingat-context", limit: 5 },
  {
    name: "hook: a prompt",
    args: hook,
    input: event("UserPromptSubmit", { prompt: knownQuestion }),
    says: "Redis",
    limit: 5,
  },
  {
    name: "hook: a failure",
    args: hook,
    input: event("PostToolUseFailure", { ...call, error: knownError }),
    says: "docker compose",
    limit: 5,
  },
  { name: "hook --no-background", args: [...hook, "--no-background"], input: succeeded },
].map((each) => ({ ...each, times: [] }));

function time({ name, args, input, says = "" }, round) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    encoding: "utf8",
    env,
    input: input?.(round),
  });
  if (status !== 0 || (input && stderr) || !stdout.includes(says)) throw new Error(`${name} failed: ${stderr}`);
  return performance.now() - started;
}

const first = { name: "hook: the first (once)", args: hook, input: event("SessionStart") };
try {
  first.times = [time(first, "first")];
  // The cases take turns, so that a busy moment slows them all alike.
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const each of cases) each.times.push(time(each, round));
  }
} finally {
  // The background process ends with its store.
  rmSync(folder, { recursive: true });
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, median of ${values.rounds}`);
for (const { name, times, limit } of [...cases, first]) {
  const ratio = median(times) / median(cases[0].times);
  console.log(`${name.padEnd(28)} ${median(times).toFixed(0).padStart(5)} ms ${ratio.toFixed(2).padStart(6)}×`);
  if (ratio >= limit) process.exitCode = 1;
}
