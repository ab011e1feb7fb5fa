import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A small file system of its own, which can really run out of space. Mounting one needs root. */
export function mountDisk() {
  const folder = mkdtempSync(join(tmpdir(), "ingat-faults-"));
  const mounted = process.getuid?.() === 0;
  if (mounted) execFileSync("mount", ["-t", "tmpfs", "-o", "size=600m", "tmpfs", folder]);
  chmodSync(folder, 0o777);
  const ballast = join(folder, "ballast");
  return {
    folder,
    canFill: mounted,
    fill(leavingBytes: number) {
      // The store is writing meanwhile, so the free space is taken in steps.
      for (let taken = 0; ; ) {
        const { bavail, bsize } = statfsSync(folder);
        const step = Math.floor((bavail * bsize) / 2);
        if (step < leavingBytes) return;
        if (spawnSync("fallocate", ["--length", String(taken + step), ballast]).status === 0) taken += step;
      }
    },
    free: () => rmSync(ballast, { force: true }),
    remove() {
      if (mounted) execFileSync("umount", ["--lazy", folder]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
