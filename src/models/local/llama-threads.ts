import { availableParallelism, cpus } from "node:os";

function sample() {
  const { user, system } = process.cpuUsage();
  const busyMs = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
  return { at: performance.now(), othersMs: busyMs - (user + system) / 1000 };
}

/**
 * llama.cpp's threads spin while they wait for each other, so one more thread than there are free
 * cores is many times slower than one fewer. Each call gives the cores that other processes left
 * idle since the call before.
 */
export function threadBudget(): (mathCores: number) => number {
  let last = sample();
  let taken = 0;
  return (mathCores) => {
    const now = sample();
    if (now.at - last.at >= 500) {
      taken = (now.othersMs - last.othersMs) / (now.at - last.at);
      last = now;
    }
    const idle = Math.floor(cpus().length - taken + 0.25);
    return Math.max(1, Math.min(mathCores, availableParallelism(), idle || 1));
  };
}
