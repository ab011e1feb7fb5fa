import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { asIngatError, throwIfAborted } from "../../core/errors.ts";

export function cacheFolder(): string {
  return resolve(process.env.INGAT_CACHE_DIR || envPaths("ingat", { suffix: "" }).cache, "models");
}

/**
 * Has one process at a time make `path`, unless it exists. `make` must put the file there by a
 * rename, so that a file that exists is whole. Its signal fires if the lock is lost.
 */
export async function makeOnce(
  path: string,
  signal: AbortSignal | undefined,
  make: (signal: AbortSignal) => Promise<void>,
): Promise<string> {
  try {
    while (!existsSync(path)) {
      throwIfAborted(signal);
      const lost = new AbortController();
      const release = await tryLock(path, (error) => lost.abort(error));
      if (!release) {
        await sleep(200);
        continue;
      }
      try {
        if (!existsSync(path)) await make(signal ? AbortSignal.any([signal, lost.signal]) : lost.signal);
      } finally {
        if (!lost.signal.aborted) await release();
      }
    }
    return path;
  } catch (error) {
    throwIfAborted(signal);
    throw asIngatError(error, "download_failed", `Could not write ${path} (INGAT_CACHE_DIR moves the cache): `);
  }
}

async function tryLock(path: string, onCompromised: (error: Error) => void) {
  const { default: lockfile } = await import("proper-lockfile");
  await mkdir(dirname(path), { recursive: true });
  try {
    return await lockfile.lock(path, { realpath: false, stale: 30_000, update: 3000, onCompromised });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}
