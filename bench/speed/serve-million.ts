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
console.log(JSON.stringify({ peakMb: (process.resourceUsage().maxRSS * 1024) / 1e6, times }));
