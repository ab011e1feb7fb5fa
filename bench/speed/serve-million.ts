import { readFileSync } from "node:fs";
import { questions } from "./corpus.ts";
import { open } from "./fixtures.ts";

// A process of its own, so that its peak is that of serving alone. Twice round, so that every scope is evicted too.
const memory = await open({ store: process.argv[2] });
const scopes = await memory.scopes({ limit: 1000 });
const times = [];
for (const [n, scope] of [...scopes, ...scopes].entries()) {
  const start = performance.now();
  await memory.scope(scope).context(questions[n % questions.length]);
  times.push(performance.now() - start);
}
await memory.close();

// On Linux maxRSS starts at the size of the parent process, which has held every other measure's data.
const peakKb =
  process.platform === "linux"
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1])
    : process.resourceUsage().maxRSS;
console.log(JSON.stringify({ peakMb: (peakKb * 1024) / 1e6, times }));
