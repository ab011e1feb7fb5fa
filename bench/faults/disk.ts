import { execFileSync } from "node:child_process";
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
      const { bavail, bsize } = statfsSync(folder);
      execFileSync("fallocate", ["--length", String(bavail * bsize - leavingBytes), ballast]);
    },
    free: () => rmSync(ballast, { force: true }),
    remove() {
      if (mounted) execFileSync("umount", ["--lazy", folder]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
