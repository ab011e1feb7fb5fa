import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The public evaluation sets are not ours to ship, so they live outside the repository. */
export function dataFolder(flag?: string): string {
  return flag ?? process.env.INGAT_BENCH_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));
}

export function readDataSet(name: string, flag?: string) {
  const file = join(dataFolder(flag), name, "data.json");
  if (!existsSync(file)) throw new Error(`${file} is missing. Name the data folder with --data or INGAT_BENCH_DATA.`);
  return JSON.parse(readFileSync(file, "utf8"));
}
