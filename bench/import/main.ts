// Whether import and export scale: ten times the rows should take about ten times as long, in the same memory.
// npm run bench:import -- [--rows 10000] [--data DIR]
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { checkSamples } from "./samples.ts";

const { values } = parseArgs({ options: { rows: { type: "string", default: "10000" }, data: { type: "string" } } });
const sizes = [Number(values.rows), 10 * Number(values.rows)];
const folder = mkdtempSync(join(tmpdir(), "ingat-bench-"));

const rowOf = (i) => ({
  session_id: `s${Math.floor(i / 20)}`,
  user_id: `u${Math.floor(i / 20) % 10}`,
  role: i % 2 ? "assistant" : "user",
  content: `Order ${i} of ${i % 97} parcels left depot ${i % 13} and should arrive within the week`,
  created_at: new Date(1.7e12 + i * 60_000).toISOString(),
});
const formats = {
  csv: { head: `${Object.keys(rowOf(0))}\n`, line: (i) => `${Object.values(rowOf(i))}\n`, tail: "" },
  json: { head: "[", line: (i) => `${i ? "," : ""}${JSON.stringify(rowOf(i))}`, tail: "]" },
};

function write(path, { head, line, tail }, rows) {
  writeFileSync(path, head);
  for (let from = 0; from < rows; from += 1000) {
    appendFileSync(path, Array.from({ length: Math.min(1000, rows - from) }, (_, i) => line(from + i)).join(""));
  }
  appendFileSync(path, tail);
}

/** In a process of its own, so that the memory is that step's alone. */
function measure(step, store, file, rows) {
  const script = fileURLToPath(new URL("step.ts", import.meta.url));
  const argv = [...process.execArgv, "--expose-gc", script, step, join(folder, `${store}-${rows}.db`), file];
  const result = JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8" }));
  if (result.events !== rows) throw new Error(`${step} moved ${result.events} of ${rows} events.`);
  return result;
}

try {
  await checkSamples(folder, values.data);
  const steps = {
    ...Object.fromEntries(
      Object.entries(formats).map(([name, format]) => [
        `import ${name}`,
        (rows) => {
          write(join(folder, name), format, rows);
          return measure("import", name, join(folder, name), rows);
        },
      ]),
    ),
    export: (rows) => measure("export", "csv", join(folder, `export-${rows}`), rows),
    restore: (rows) => measure("import", "restored", join(folder, `export-${rows}`), rows),
  };
  console.log(`\n${sizes.join(" and ")} rows, SQLite, no embedder, ${cpus().length} cores, Node ${process.version}`);
  const table = Object.entries(steps).map(([step, run]) => {
    const [small, large] = sizes.map(run);
    const both = (field, digits) => `${small[field].toFixed(digits)} to ${large[field].toFixed(digits)}`;
    const ratio = (field) => Number((large[field] / small[field]).toFixed(1));
    return {
      step,
      seconds: both("seconds", 1),
      ratio: ratio("seconds"),
      "CPU ratio": ratio("cpu"),
      "live heap, MB": both("heap", 0),
      "peak RSS, MB": both("rss", 0),
    };
  });
  console.table(table);
} finally {
  rmSync(folder, { recursive: true });
}
