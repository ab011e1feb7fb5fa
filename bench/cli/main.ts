// How long the built command takes, as a multiple of Node's own start-up. Run `npm run build` first.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { rounds: { type: "string", default: "30" } } });
const bin = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "ingat-bench-"));
const emptyScript = join(folder, "empty.js");
writeFileSync(emptyScript, "");

const ana = ["--scope", "user_id=ana", "--store", join(folder, "ingat.db")];
const cases = [
  { name: "node empty.js", args: [emptyScript] },
  { name: "ingat --help", args: [bin, "--help"], limit: 2 },
  { name: "ingat search --help", args: [bin, "search", "--help"], limit: 2 },
  { name: "ingat record", args: [bin, "record", "I own a kayak", ...ana] },
  { name: "ingat search --no-embedder", args: [bin, "search", "kayak", "--no-embedder", ...ana] },
].map((each) => ({ ...each, times: [] }));

// The cases take turns, so that a busy moment slows them all alike.
for (let round = 0; round < Number(values.rounds); round++) {
  for (const { name, args, times } of cases) {
    const started = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
    if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
    times.push(performance.now() - started);
  }
}
rmSync(folder, { recursive: true });

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, median of ${values.rounds}`);
for (const { name, times, limit } of cases) {
  const ratio = median(times) / median(cases[0].times);
  console.log(`${name.padEnd(28)} ${median(times).toFixed(0).padStart(5)} ms ${ratio.toFixed(2).padStart(6)}×`);
  if (ratio >= limit) process.exitCode = 1;
}
