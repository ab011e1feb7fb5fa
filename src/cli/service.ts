import type { Call } from "./call.ts";
import { flag } from "./flags.ts";

export const serviceFlags = {
  concurrency: flag.count("How many scopes learn at once (default: 4)"),
  logLevel: flag.choice("level", ["debug", "info", "warn", "error", "silent"], "What to log (default: info)"),
};

/** Opens the store for a process that stays up, works for every bank and logs JSON lines to standard error. */
export async function openService(call: Call<typeof serviceFlags>, works: boolean) {
  const { createLog, logFailure } = await import("../server/log.ts");
  const { concurrency, logLevel } = call.flags;
  const log = createLog(logLevel, call.host.stderr);
  const opened = await call.open({
    ifMissing: "create",
    uses: ["model", "embedder"],
    worker: works && { concurrency, allBanks: true },
    onError: (error) => logFailure(log, error),
  });
  return { ...opened, log };
}
