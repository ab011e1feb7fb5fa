import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Workplace } from "./fixtures.ts";
import { million } from "./search.ts";
import { median, ms, type Row } from "./timing.ts";

export async function footprint(place: Workplace): Promise<Row[]> {
  const { store } = await million(place);
  const script = fileURLToPath(new URL("serve-million.ts", import.meta.url));
  const output = execFileSync(process.execPath, [...process.execArgv, script, store], { encoding: "utf8" });
  const { peakMb, times } = JSON.parse(output);
  return [
    {
      measure: "Peak memory, 1,000,000 events in 1,000 scopes",
      ingat: `${Math.round(peakMb)} MB`,
      target: "< 500 MB",
      met: peakMb < 500,
    },
    { measure: "  a context in an uncached scope of 1,000", ingat: ms(median(times)) },
  ];
}
